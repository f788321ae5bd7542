import { relative } from 'node:path';
import { getDistinctLabels, median } from '@mi/core';
import { formatCsv } from '@mi/io';
import type { LabelTurnsOptions } from '@mi/turning';
import { renderParagraph, renderReport, renderTable } from '../../report';
import type { CommandResult, OutputOptions } from '../../shell/command';
import { openOutput } from '../../shell/output';
import { formatDecimal, formatDuration, formatSimulatedNote, formatTable } from '../../shell/text';
import { extractExcerpt, findIntervalWithMostEvents } from '../drive/excerpt';
import { findInputs, TURN_LABEL_FILE } from '../drive/inputs';
import { getDuration, isAnySimulated, type LogFlags, readLogs, toReaderOptions } from '../drive/logs';
import { clipLabels, createClassColors, formatStandardSignal, renderSignalCharts } from '../drive/timeline';
import { labelByRule, readTurningLog } from './labels';

const MAX_EXCERPT_COUNT = 3;

/** Runs `mi turning label`. */
export async function runCommand(
  inputs: string[],
  options: OutputOptions & LogFlags & LabelTurnsOptions,
): Promise<CommandResult> {
  const { logPaths } = await findInputs(inputs, options);
  const output = openOutput(options, [TURN_LABEL_FILE, 'turns.html'], logPaths);
  const { drives, source } = labelByRule(
    await readLogs(logPaths, readTurningLog, toReaderOptions(options)),
    options,
  );
  const simulated = isAnySimulated(drives);
  const turns = drives.flatMap(({ path, turns }) =>
    turns.map((turn) => ({ file: relative(options.out, path), ...turn })),
  );
  const classes = getDistinctLabels(turns.map(({ label }) => label));
  const counts = {
    header: ['Log', 'Length', 'Turns', ...classes],
    rows: drives.map(({ path, log, turns }) => [
      path,
      formatDuration(getDuration(log)),
      turns.length,
      ...classes.map((name) => turns.filter(({ label }) => label === name).length),
    ]),
  };
  const advice =
    classes.length === 1 && turns.length > 1
      ? [
          `Every turn is ${classes[0]}. --sharp-at ${formatDecimal(median(turns.map(({ severity }) => severity)), 1)}, their median, would give two classes.`,
        ]
      : [];

  const rows = turns.map(({ file, start, end, label, direction, severity }) => [
    file,
    +start.toFixed(4),
    +end.toFixed(4),
    label,
    direction,
    +severity.toFixed(3),
  ]);
  const labels = await output.write(
    TURN_LABEL_FILE,
    formatCsv(['file', 'start', 'end', 'label', 'direction', 'severity'], rows),
  );
  const colors = createClassColors(classes);
  const excerpts = drives.slice(0, MAX_EXCERPT_COUNT).map(({ path, log, turns }) => {
    const excerpt = extractExcerpt(log, findIntervalWithMostEvents(log, turns), {
      signals: Object.keys(log.signals),
      labels: turns,
    });
    const caption = 'The minute with the most turns, shaded by label.';
    return {
      title: path,
      blocks: renderSignalCharts(excerpt, {
        intervals: clipLabels(excerpt),
        colors,
        caption,
        formatName: formatStandardSignal,
      }),
    };
  });
  const sections = [
    { title: 'Turns', blocks: [renderTable(counts), ...advice.map(renderParagraph)] },
    ...excerpts,
  ];
  const report = await output.write(
    'turns.html',
    renderReport({ title: 'Turns labeled by rule', summary: source, simulated, sections }),
  );
  return {
    json: { simulated, source, turns, labels, report },
    lines: [
      ...formatSimulatedNote(simulated),
      source,
      '',
      ...formatTable(counts),
      ...advice,
      '',
      `Labels: ${labels}`,
      `Report: ${report}`,
    ],
  };
}
