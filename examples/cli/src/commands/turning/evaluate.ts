import { SIGNAL_NAMES } from '@mi/core';
import { readJson } from '@mi/core/node';
import { type Baseline, scoreTurns, TurnRecognizer } from '@mi/turning';
import type { CommandResult } from '../../shell/command';
import { checkSavedModel, findLogWithMostEvents, getLabels } from '../drive/dataset';
import { replaceDriveNames, runWithDriveNames } from '../drive/logs';
import { writeEvaluation } from '../drive/results';
import { createClassColors } from '../drive/timeline';
import { crossValidate, loadDrives, type TurningFitFlags } from './fitting';
import type { NamedDrive } from './labels';
import { createDriveSection } from './model-report';
import { createScoreSection, createTurnEventSections, formatScoreLines, summarizeScores } from './scores';
import { createSvmBaseline } from './svm';

async function crossValidateWithBaselines(drives: NamedDrive[], flags: TurningFitFlags) {
  const svm: Baseline = (training, seconds, onsets) => {
    const logs = [...training, ...onsets].map(({ log }) => log);
    const signals = flags.signals ?? SIGNAL_NAMES.filter((name) => logs.every((log) => log.signals[name]));
    return createSvmBaseline(signals, flags.seed)(training, seconds, onsets);
  };
  const scores = await crossValidate(drives, flags, { unpruned: true, baselines: { svm } });
  const warnings = scores.notes.map((text) => `Note: ${replaceDriveNames(text, drives)}.`);
  return { scores, signals: scores.signals, warnings };
}

async function scoreModel(model: TurnRecognizer, drives: NamedDrive[], { times, seed }: TurningFitFlags) {
  const scores = await runWithDriveNames(drives, () => scoreTurns(model, drives, { times, seed }));
  return { scores, signals: model.signals, ...checkSavedModel(model, drives) };
}

/** Runs `mi turning evaluate`. */
export async function runCommand(inputs: string[], flags: TurningFitFlags): Promise<CommandResult> {
  const model =
    flags.model === undefined ? undefined : TurnRecognizer.fromJSON(await readJson('--model', flags.model));
  const dataset = await loadDrives(inputs, flags, ['evaluation.json', 'evaluation.html'], model);
  const { drives } = dataset;
  const evaluation = await (model
    ? scoreModel(model, drives, flags)
    : crossValidateWithBaselines(drives, flags));
  const { scores, signals } = evaluation;

  const colors = createClassColors([...getLabels(drives), ...(model?.classes ?? [])]);
  const example = findLogWithMostEvents(drives);
  const sections = [
    createScoreSection(scores, flags.times),
    ...createTurnEventSections(scores, drives, signals, colors),
    ...(model ? [createDriveSection(model, example, example.path, colors)] : []),
  ];
  return writeEvaluation(dataset, evaluation, {
    title: 'Turning: evaluation',
    eventName: 'turn',
    sections,
    json: summarizeScores(scores),
    lines: formatScoreLines(scores, flags.times),
  });
}
