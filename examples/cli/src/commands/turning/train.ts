import { TurnRecognizer } from '@mi/turning';
import type { CommandResult } from '../../shell/command';
import { withProgress } from '../../shell/progress';
import { findLogWithMostEvents } from '../drive/dataset';
import { createMetadata, replaceDriveNames, runWithDriveNames, toReaderOptions } from '../drive/logs';
import { writeModel } from '../drive/results';
import { createClassColors } from '../drive/timeline';
import { crossValidate, getFitOptions, loadDrives, type TurningFitFlags } from './fitting';
import { createDriveSection, createModelSection, describeModel } from './model-report';
import { createScoreSection, createTurnEventSections, formatScoreLines, summarizeScores } from './scores';

/** Runs `mi turning train`. */
export async function runCommand(
  inputs: string[],
  flags: TurningFitFlags & { evaluate: boolean },
): Promise<CommandResult> {
  const dataset = await loadDrives(inputs, flags, ['model.json', 'report.html']);
  const { drives } = dataset;
  const options = { ...getFitOptions(flags), metadata: createMetadata(toReaderOptions(flags), drives) };
  const recognizer = await runWithDriveNames(drives, () =>
    withProgress('Training', (reportProgress) =>
      TurnRecognizer.fit(drives, {
        ...options,
        onProgress: ({ done, total, stage }) => reportProgress(done / total, stage),
      }),
    ),
  );
  const canHoldOut = drives.flatMap(({ turns }) => turns).length > 1;
  const scores = flags.evaluate && canHoldOut ? await crossValidate(drives, flags) : undefined;

  const notes = recognizer.report.notes.map((text) => replaceDriveNames(text, drives));
  const completeDrives = drives.filter(({ log }) => recognizer.signals.every((name) => log.signals[name]));
  const example = findLogWithMostEvents(completeDrives);
  const colors = createClassColors(recognizer.classes);
  const sections = [
    ...(scores
      ? [
          createScoreSection(scores, flags.times),
          ...createTurnEventSections(scores, drives, recognizer.signals, colors),
        ]
      : []),
    createDriveSection(recognizer, example, `A training drive: ${example.path}`),
    createModelSection(recognizer, completeDrives, notes),
  ];
  return writeModel(dataset, recognizer, {
    title: 'A turning recognizer',
    sections,
    json: { fit: { ...recognizer.report, notes }, evaluation: scores && summarizeScores(scores) },
    lines: [
      describeModel(recognizer),
      ...notes.map((text) => `Note: ${text}.`),
      ...(scores ? formatScoreLines(scores, flags.times) : []),
    ],
  });
}
