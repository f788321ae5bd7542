// Charts of a maneuver recognizer's decisions over time.
import type { ManeuverDecision, ManeuverRecognizer } from '@mi/maneuver';
import type { Html, Section } from '../../report';
import { type Excerpt, extractExcerpt, findIntervalWithMostEvents } from '../drive/excerpt';
import type { LabeledLog } from '../drive/label-files';
import {
  type ColorScale,
  createClassColors,
  findRuns,
  renderDecisionChart,
  renderSignalCharts,
} from '../drive/timeline';

/** Assigns each class a color, with gray for `none`. */
export const createManeuverColors = (classes: readonly string[]) => createClassColors(classes, 'none');

/** Renders the signals, shaded by commitment, and the decisions. */
export function renderManeuverExcerpt(excerpt: Excerpt<ManeuverDecision>, colors: ColorScale): Html[] {
  const getCommitted = ({ committed }: ManeuverDecision) => committed;
  return [
    ...renderSignalCharts(excerpt, {
      intervals: findRuns(excerpt, getCommitted),
      colors,
      caption: 'The minute with the most events, shaded by commitment.',
    }),
    renderDecisionChart(excerpt, {
      colors,
      bars: { Committed: getCommitted, Predicted: ({ label }) => (label === 'none' ? null : label) },
      getProbability: ({ probabilities }, label) => probabilities[label],
      caption: 'The decisions, each from past samples only.',
    }),
  ];
}

/** Creates a section on the minute of a drive with the most events. */
export function createDriveSection(
  model: ManeuverRecognizer,
  { log, events }: LabeledLog,
  title: string,
  colors: ColorScale,
): Section {
  const interval = findIntervalWithMostEvents(log, events);
  // Decisions are causal, so the samples after the interval are not needed.
  const endIndex = Math.round(interval.end * log.sampleRate);
  const signals = Object.fromEntries(
    Object.entries(log.signals).map(([name, values]) => [name, values.subarray(0, endIndex)]),
  );
  const decisions = model.recognize({ sampleRate: log.sampleRate, signals });
  const excerpt = extractExcerpt(log, interval, { signals: model.signals, decisions, labels: events });
  return { title, blocks: renderManeuverExcerpt(excerpt, colors) };
}
