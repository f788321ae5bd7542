// Charts of a drive over time: its signals and the decisions.
import { getDistinctLabels, SIGNAL_UNITS, type SignalName } from '@mi/core';
import type { LabeledInterval, TimeInterval } from '@mi/maneuver';
import { type Html, Plot, renderChart, renderLineChart } from '../../report';
import type { Excerpt } from './excerpt';

/** A categorical color scale. */
export interface ColorScale {
  domain: string[];
  range: string[];
}

const CLASS_PALETTE = [
  '#4269d0',
  '#e5484d',
  '#3ca951',
  '#efb118',
  '#a463f2',
  '#0e9aa7',
  '#ff8ab7',
  '#9c6b4e',
  '#97bbf5',
  '#6b7a1f',
];
export const BACKGROUND_COLOR = '#9498a0';
const SIGNAL_TITLES: Record<SignalName, string> = {
  steeringAngle: 'Steering angle',
  steeringRate: 'Steering rate',
  steeringTorque: 'Steering torque',
  speed: 'Speed',
  yawRate: 'Yaw rate',
  lateralAcceleration: 'Lateral acceleration',
};
/** Stacked charts share their time axis. */
export const TIMELINE_MARGINS = { marginLeft: 68, marginRight: 20 };
/** A chart shows at most this many signals. */
export const MAX_CHARTED_SIGNALS = 16;

/** Assigns each class the color that it has in every chart. `backgroundLabel`, if given, is gray. */
export function createClassColors(classes: readonly string[], backgroundLabel?: string): ColorScale {
  const labels = getDistinctLabels(classes).filter((label) => label !== backgroundLabel);
  const colors = labels.map((_, index) => CLASS_PALETTE[index] ?? `hsl(${(137 * index) % 360} 55% 45%)`);
  return backgroundLabel === undefined
    ? { domain: labels, range: colors }
    : { domain: [...labels, backgroundLabel], range: [...colors, BACKGROUND_COLOR] };
}

/** Returns a standard signal's name with its unit. */
export const formatStandardSignal = (name: string) =>
  `${SIGNAL_TITLES[name as SignalName]} (${SIGNAL_UNITS[name as SignalName]})`;

/** Creates a chart's time axis for an interval in seconds. */
export const createTimeAxis = ({ start, end }: TimeInterval) => ({ domain: [start, end], label: 'Time (s)' });

/** Returns the intervals in which `getLabel` is constant and not `null`. */
export function findRuns<Decision>(
  { times, decisions, end }: Excerpt<Decision>,
  getLabel: (decision: Decision) => string | null,
): LabeledInterval[] {
  const runs: LabeledInterval[] = [];
  for (const [index, decision] of decisions.entries()) {
    const label = getLabel(decision);
    const lastRun = runs.at(-1);
    const runEnd = times[index + 1] ?? end;
    if (lastRun?.label === label && lastRun.end === times[index]) lastRun.end = runEnd;
    else if (label !== null) runs.push({ start: times[index], end: runEnd, label });
  }
  return runs;
}

/** Returns the excerpt's labels, clipped to it. A label is widened to at least 0.5% of the excerpt, so that it is visible. */
export function clipLabels({ labels = [], start, end }: Excerpt): LabeledInterval[] {
  const minWidth = (end - start) / 200;
  return labels
    .filter((label) => label.end >= start && label.start <= end)
    .map((label) => {
      const clippedEnd = Math.min(label.end, end);
      return {
        start: Math.max(Math.min(label.start, clippedEnd - minWidth), start),
        end: clippedEnd,
        label: label.label,
      };
    });
}

/** Renders a small chart per signal, shaded by `intervals`. The last has the caption. */
export function renderSignalCharts(
  excerpt: Excerpt,
  options: {
    intervals: LabeledInterval[];
    colors: ColorScale;
    caption: string;
    formatName?: (name: string) => string;
  },
): Html[] {
  const { intervals, colors, caption, formatName = String } = options;
  const signals = [...excerpt.signals].slice(0, MAX_CHARTED_SIGNALS);
  return signals.map(([name, values], index) => {
    const isLast = index === signals.length - 1;
    return renderChart(
      {
        height: isLast ? 140 : 108,
        ...TIMELINE_MARGINS,
        marginTop: 22,
        marginBottom: isLast ? 38 : 6,
        x: { ...createTimeAxis(excerpt), axis: isLast ? 'bottom' : null },
        y: { label: formatName(name), ticks: 3, grid: true },
        color: { ...colors, legend: index === 0 && intervals.length > 0 },
        marks: [
          Plot.rect(intervals, { x1: 'start', x2: 'end', fill: 'label', fillOpacity: 0.3 }),
          Plot.line(excerpt.times, {
            x: (time) => time,
            y: (_, timeIndex) => values[timeIndex],
            strokeWidth: 1.4,
          }),
        ],
      },
      isLast ? caption : '',
    );
  });
}

/** Renders each class's probability, under one bar per entry of `bars` and one for the labels. NaN leaves a gap. */
export function renderDecisionChart<Decision>(
  excerpt: Excerpt<Decision>,
  options: {
    colors: ColorScale;
    bars: Record<string, (decision: Decision) => string | null>;
    getProbability: (decision: Decision, label: string) => number | undefined;
    caption: string;
  },
): Html {
  const { colors, getProbability, caption } = options;
  const points = colors.domain.flatMap((series) =>
    excerpt.decisions.map((decision, index) => ({
      x: excerpt.times[index],
      y: getProbability(decision, series) ?? Number.NaN,
      series,
    })),
  );
  const bars = [
    ...Object.entries(options.bars).map(([title, getLabel]) => ({
      title,
      intervals: findRuns(excerpt, getLabel),
    })),
    ...(excerpt.labels?.length ? [{ title: 'Labeled', intervals: clipLabels(excerpt) }] : []),
  ];
  const getBarBottom = (row: number) => 1.1 + 0.16 * row;
  return renderLineChart(
    points,
    {
      ...TIMELINE_MARGINS,
      height: 260,
      x: createTimeAxis(excerpt),
      y: { label: 'Probability', domain: [0, getBarBottom(bars.length)], ticks: [0, 0.5, 1] },
      color: { ...colors, legend: true },
      marks: bars.flatMap(({ title, intervals }, row) => [
        Plot.rect(intervals, {
          x1: 'start',
          x2: 'end',
          y1: getBarBottom(row),
          y2: getBarBottom(row) + 0.12,
          fill: 'label',
        }),
        Plot.text([title], {
          y: getBarBottom(row) + 0.06,
          frameAnchor: 'left',
          textAnchor: 'end',
          dx: -2,
          fontSize: 9.5,
        }),
      ]),
    },
    caption,
  );
}
