import { readJson } from '@mi/core/node';
import { ManeuverRecognizer } from '@mi/maneuver';
import type { CommandResult } from '../../shell/command';
import { checkSavedModel, findLogWithMostEvents, getLabels } from '../drive/dataset';
import { replaceDriveNames, runWithDriveNames } from '../drive/logs';
import { writeEvaluation } from '../drive/results';
import { crossValidate, loadDrives, type ManeuverFitFlags, type NamedDrive } from './fitting';
import { createScoreSections, formatScoreLines, summarizeScores } from './scores';
import { createDriveSection, createManeuverColors } from './timeline';

async function scoreFolds(drives: NamedDrive[], flags: ManeuverFitFlags) {
  const scores = await crossValidate(drives, flags);
  const warnings = scores.notes.map((text) => `Note: ${replaceDriveNames(text, drives)}.`);
  return { scores, signals: scores.signals, warnings };
}

async function scoreModel(model: ManeuverRecognizer, drives: NamedDrive[]) {
  const scores = await runWithDriveNames(drives, () => model.score(drives));
  return { scores, signals: model.signals, ...checkSavedModel(model, drives) };
}

/** Runs `mi maneuver evaluate`. */
export async function runCommand(inputs: string[], flags: ManeuverFitFlags): Promise<CommandResult> {
  const model =
    flags.model === undefined
      ? undefined
      : ManeuverRecognizer.fromJSON(await readJson('--model', flags.model));
  const dataset = await loadDrives(inputs, flags, ['evaluation.json', 'evaluation.html'], model);
  const { drives } = dataset;
  const evaluation = await (model ? scoreModel(model, drives) : scoreFolds(drives, flags));
  const { scores, signals } = evaluation;

  const colors = createManeuverColors([...getLabels(drives), ...(model?.classes ?? [])]);
  const horizonSeconds = model?.horizonSeconds ?? flags.horizonSeconds ?? 0;
  const example = findLogWithMostEvents(drives);
  const sections = [
    ...createScoreSections(scores, { drives, signals, colors, horizonSeconds }),
    ...(model ? [createDriveSection(model, example, example.path, colors)] : []),
  ];
  return writeEvaluation(dataset, evaluation, {
    title: 'Maneuvers: evaluation',
    eventName: 'maneuver',
    sections,
    json: summarizeScores(scores),
    lines: formatScoreLines(scores, drives),
  });
}
