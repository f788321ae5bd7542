import { SIGNAL_UNITS, type SignalName } from '@mi/core';
import type { RecognizedTurn } from '@mi/turning';
import * as Plot from '@observablehq/plot';
import { getLabelColor } from '../page/displays';
import { SIGNAL_LABELS } from './signal-labels';
import type { RecognizedSample } from './worker';

export const HISTORY_SECONDS = 30;

/** The first of these that a drive has is plotted. Each has the minimum extent of its axis, so that noise stays small. */
const PLOTTED_SIGNALS: [signal: SignalName, minExtent: number][] = [
  ['steeringAngle', 20],
  ['yawRate', 10],
  ['lateralAcceleration', 1],
];

type Span = Pick<RecognizedTurn, 'start' | 'end' | 'label'>;

/** Plots a signal over `domain`, in seconds, with each span shaded in the color of its label. */
export function createSignalPlot(
  samples: RecognizedSample[],
  spans: Span[],
  domain: [number, number],
): Plot.PlotOptions {
  const [signal, minExtent] =
    PLOTTED_SIGNALS.find(([name]) => name in samples[0].sample) ?? PLOTTED_SIGNALS[0];
  return {
    height: 190,
    x: { domain, label: 'Time (s)' },
    y: {
      label: `${SIGNAL_LABELS[signal]} (${SIGNAL_UNITS[signal]}), left is up`,
      grid: true,
      nice: true,
      ticks: 4,
    },
    marks: [
      Plot.rectX(spans, {
        x1: 'start',
        x2: 'end',
        fill: ({ label }) => getLabelColor(label),
        fillOpacity: 0.25,
      }),
      Plot.ruleY([-minExtent, minExtent], { strokeOpacity: 0 }),
      Plot.line(samples, {
        x: ({ decision }) => decision.time,
        y: ({ sample }) => sample[signal],
        strokeWidth: 1.2,
      }),
    ],
  };
}

/** Plots the latest samples, shaded by the intention at each time. */
export function createHistoryPlot(samples: RecognizedSample[]): Plot.PlotOptions {
  const decisions = samples.map(({ decision }) => decision);
  const latest = decisions[decisions.length - 1];
  const changes = decisions.filter(({ intention }, index) => intention !== decisions[index - 1]?.intention);
  const spans = changes.flatMap(({ time, intention, direction }, index) =>
    direction ? { start: time, end: (changes[index + 1] ?? latest).time, label: intention } : [],
  );
  const end = Math.max(latest.time, HISTORY_SECONDS);
  return createSignalPlot(samples, spans, [end - HISTORY_SECONDS, end]);
}
