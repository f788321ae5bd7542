import { mean } from '@mi/core';
import { formatCsv } from '@mi/io';
import { loadClassifier } from '@mi/models/node';
import { type Intentions, predictVideo } from '@mi/study/node';
import { renderLineChart, renderReport, renderTable } from '../../report';
import type { CommandResult, OutputOptions } from '../../shell/command';
import type { DeviceFlags } from '../../shell/compute-options';
import { startDevice } from '../../shell/device';
import { openOutput } from '../../shell/output';
import { withProgress } from '../../shell/progress';
import { formatCount, formatDecimal, formatPercent, formatTable, type Table } from '../../shell/text';

interface PredictFlags extends OutputOptions, DeviceFlags {
  start?: number;
  duration?: number;
}

const MAX_PRINTED_ROW_COUNT = 30;

/** Creates a table with one row per run of equal labels. */
function createSegmentTable({ classes, decisions }: Intentions): Table {
  const startIndices = decisions.flatMap(({ label }, index) =>
    label === decisions[index - 1]?.label ? [] : [index],
  );
  const rows = startIndices.map((startIndex, index) => {
    const segment = decisions.slice(startIndex, startIndices[index + 1]);
    const probability = mean(
      segment.map(({ label, probabilities }) => probabilities[classes.indexOf(label)]),
    );
    return [
      formatDecimal(segment[0].time),
      formatDecimal(segment[segment.length - 1].time),
      segment[0].label,
      formatPercent(probability),
    ];
  });
  return { header: ['From (s)', 'To (s)', 'Intention', 'Mean probability'], rows };
}

function createProbabilityChart({ classes, decisions }: Intentions) {
  const points = decisions.flatMap(({ time, probabilities }) =>
    classes.map((series, index) => ({ x: time, y: probabilities[index], series })),
  );
  const axes = { x: { label: 'Time (s)' }, y: { label: 'Probability', domain: [0, 1] } };
  return renderLineChart(points, axes, 'Each probability is for the clip that ends at its time.');
}

/** Runs `mi distill predict`. */
export async function runCommand(
  modelPath: string,
  videoPath: string,
  flags: PredictFlags,
): Promise<CommandResult> {
  const output = openOutput(flags, ['intentions.csv', 'report.html'], [modelPath, videoPath]);
  await startDevice(flags);
  const classifier = await loadClassifier(modelPath);
  const { start, duration } = flags;
  const intentions = await withProgress('Predicting', (reportProgress) =>
    predictVideo(classifier, videoPath, {
      start,
      duration,
      onProgress: ({ done, total }) => reportProgress(done / total),
    }),
  );

  const { classes, decisions } = intentions;
  const simulated = classifier.metadata.simulated === true;
  const summary = `${formatCount(decisions.length, 'decision')} on ${videoPath}, by ${modelPath}${simulated ? ', which was trained on simulated clips' : ''}.`;
  const { header, rows } = createSegmentTable(intentions);
  const sections = [
    { title: 'Over time', blocks: [createProbabilityChart(intentions), renderTable({ header, rows })] },
  ];
  const csv = formatCsv(
    ['time', 'label', ...classes.map((name) => `p(${name})`)],
    decisions.map(({ time, label, probabilities }) => [time, label, ...probabilities]),
  );
  const files = {
    intentions: await output.write('intentions.csv', csv),
    report: await output.write('report.html', renderReport({ title: 'Intentions', summary, sections })),
  };
  return {
    json: { ...intentions, simulated, files },
    lines: [
      summary,
      '',
      ...formatTable({ header, rows: rows.slice(0, MAX_PRINTED_ROW_COUNT) }),
      ...(rows.length > MAX_PRINTED_ROW_COUNT ? [`... and ${rows.length - MAX_PRINTED_ROW_COUNT} more`] : []),
      '',
      `Decisions: ${files.intentions}`,
      `Report:    ${files.report}`,
    ],
  };
}
