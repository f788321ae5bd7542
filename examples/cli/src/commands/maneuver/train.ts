import { ManeuverRecognizer } from '@mi/maneuver';
import { renderParagraph } from '../../report';
import type { CommandResult } from '../../shell/command';
import { withProgress } from '../../shell/progress';
import { findLogWithMostEvents } from '../drive/dataset';
import { createMetadata, replaceDriveNames, runWithDriveNames, toReaderOptions } from '../drive/logs';
import { writeModel } from '../drive/results';
import { crossValidate, getFitOptions, loadDrives, type ManeuverFitFlags } from './fitting';
import { createScoreSections, formatScoreLines, summarizeScores } from './scores';
import { createDriveSection, createManeuverColors } from './timeline';

function describeModel({ report, signals, horizonSeconds, confidence }: ManeuverRecognizer): string[] {
  const counts = report.maneuvers.map(({ label, count }) => `${count} ${label}`).join(', ');
  return [
    `Fitted to ${counts}, with a horizon of ${horizonSeconds} s. It commits at a confidence of ${confidence}.`,
    `Signals: ${signals.join(', ')}.`,
  ];
}

/** Runs `mi maneuver train`. */
export async function runCommand(
  inputs: string[],
  flags: ManeuverFitFlags & { evaluate: boolean },
): Promise<CommandResult> {
  const dataset = await loadDrives(inputs, flags, ['model.json', 'report.html']);
  const { drives } = dataset;
  const options = {
    ...getFitOptions(flags),
    metadata: createMetadata(toReaderOptions(flags, flags.signals), drives),
  };
  const recognizer = await runWithDriveNames(drives, () =>
    withProgress('Training', (reportProgress) =>
      ManeuverRecognizer.fit(drives, {
        ...options,
        onProgress: ({ done, total, stage }) => reportProgress(done / total, stage),
      }),
    ),
  );
  const canHoldOut = drives.flatMap(({ maneuvers }) => maneuvers).length > 1;
  const scores = flags.evaluate && canHoldOut ? await crossValidate(drives, flags) : undefined;

  const { signals, horizonSeconds, confidence } = recognizer;
  const notes = recognizer.report.notes.map((text) => replaceDriveNames(text, drives));
  const description = [...describeModel(recognizer), ...notes.map((text) => `Note: ${text}.`)];
  const colors = createManeuverColors(recognizer.classes);
  const example = findLogWithMostEvents(
    drives.filter(({ log }) => signals.some((name) => Object.hasOwn(log.signals, name))),
  );
  const sections = [
    { title: 'The model', blocks: description.map(renderParagraph) },
    ...(scores ? createScoreSections(scores, { drives, signals, colors, horizonSeconds }) : []),
    createDriveSection(recognizer, example, `A training drive: ${example.path}`, colors),
  ];
  const fit = { ...recognizer.report, notes, signals, confidence };
  return writeModel(dataset, recognizer, {
    title: 'A maneuver recognizer',
    sections,
    json: { fit, evaluation: scores && summarizeScores(scores) },
    lines: [...description, ...(scores ? formatScoreLines(scores, drives) : [])],
  });
}
