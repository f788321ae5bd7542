// The report sections on a fitted recognizer.
import { type LabeledDrive, SIGNAL_UNITS, type SignalName } from '@mi/core';
import { extractTurns, type TurnRecognizer } from '@mi/turning';
import {
  HALF_WIDTH,
  type Html,
  Plot,
  renderChart,
  renderGallery,
  renderLineChart,
  renderParagraph,
  renderTable,
  type Section,
} from '../../report';
import { formatDecimal } from '../../shell/text';
import { extractExcerpt, findIntervalWithMostEvents } from '../drive/excerpt';
import { createClassColors } from '../drive/timeline';
import { renderStageCharts, renderTurnDecisions, STAGE_COLORS } from './timeline';

const MAX_DOT_COUNT = 1500;

/** Summarizes a recognizer's training turns and layers for a report. */
export function describeModel({ report, gate, upper }: TurnRecognizer): string {
  const counts = report.turns.map(({ label, count }) => `${count} ${label}`).join(', ');
  return (
    `Fitted to ${counts} turns. A turn opens at ${formatDecimal(gate.threshold, 1)} ${SIGNAL_UNITS[gate.signal]} of ${gate.signal}; ` +
    `the GHMMs observe ${report.features.join(', ')}; the RBF network has ${upper.network.size} neurons.`
  );
}

/** Renders the clusters that define the turn stages. */
export function renderClusterChart(
  { gate, stages }: TurnRecognizer,
  drives: readonly LabeledDrive[],
  caption: string,
): Html {
  const frames = extractTurns(drives, { gate }).flatMap((turn) => stages.split(turn));
  const stride = Math.ceil(frames.length / MAX_DOT_COUNT);
  const dots = frames.filter((_, index) => index % stride === 0);
  return renderChart(
    {
      width: HALF_WIDTH,
      x: { label: `${gate.signal} over the turn's peak so far` },
      y: { label: 'Its rate (1/s)', grid: true },
      color: { ...STAGE_COLORS, legend: true },
      marks: [
        Plot.dot(dots, {
          x: ({ point }) => point[0],
          y: ({ point }) => point[1],
          fill: 'stage',
          r: 1.6,
          fillOpacity: 0.6,
        }),
        Plot.dot(stages.clusters.means, { symbol: 'times', r: 6, strokeWidth: 2 }),
      ],
    },
    caption,
  );
}

/** Plots the size of each named recognizer's network over its training steps. */
export function renderGrowthChart(recognizers: Record<string, TurnRecognizer>, caption: string): Html {
  const points = Object.entries(recognizers).flatMap(([series, { upper }]) => {
    const { history, steps, size } = upper.network;
    return [{ step: 0, size: 0 }, ...history, { step: steps, size }].map((event) => ({
      x: event.step,
      y: event.size,
      series,
    }));
  });
  return renderLineChart(
    points,
    { width: HALF_WIDTH, x: { label: 'Training step' }, y: { label: 'Neurons' } },
    caption,
  );
}

/** Renders the gate's bounds of straight driving. */
export function renderBoundsTable({ gate }: TurnRecognizer, caption: string): Html {
  const rows = Object.entries(gate.bounds).map(([name, { low, high }]) => [
    name,
    formatDecimal(low),
    formatDecimal(high),
    SIGNAL_UNITS[name as SignalName],
  ]);
  return renderTable({ header: ['Signal', 'Low', 'High', 'Unit'], rows }, caption);
}

/** Creates the report section that describes a fitted recognizer. */
export function createModelSection(
  recognizer: TurnRecognizer,
  drives: readonly LabeledDrive[],
  notes = recognizer.report.notes,
): Section {
  return {
    title: 'The model',
    blocks: [
      renderParagraph(describeModel(recognizer)),
      ...notes.map((text) => renderParagraph(`Note: ${text}.`)),
      renderGallery([
        renderClusterChart(
          recognizer,
          drives,
          "Stage clusters. The crosses are the Gaussian mixture's means.",
        ),
        renderGrowthChart(
          { 'GGAP-RBF': recognizer },
          'Neuron growth and pruning. A last drop is the pruning by least squares.',
        ),
      ]),
      renderBoundsTable(recognizer, "Straight driving by the t-test, about each drive's own center."),
    ],
  };
}

/** Creates a section on the minute of a drive with the most turns, showing stages and decisions. */
export function createDriveSection(
  recognizer: TurnRecognizer,
  { log, turns }: LabeledDrive,
  title: string,
  colors = createClassColors(recognizer.classes),
): Section {
  const options = { signals: recognizer.signals, decisions: recognizer.recognize(log), labels: turns };
  const excerpt = extractExcerpt(log, findIntervalWithMostEvents(log, turns), options);
  return {
    title,
    blocks: [
      ...renderStageCharts(excerpt, 'The signals, shaded by the stage that was recognized live.'),
      renderTurnDecisions(excerpt, colors, 'The decisions, each from past samples only.'),
    ],
  };
}
