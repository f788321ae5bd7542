// Finds the samples of each trial from a recording's events, without reading any.
import { describeValue, MiError, Rule, rule } from '@mi/core';
import {
  findLastSorted,
  getSegments,
  getUniformRanges,
  isAnnotationLabel,
  roundHalfEven,
  type Timeline,
} from '../timeline';

/** Seconds from a trial's event. The sample at `end` is not included. */
export interface TimeWindow {
  start: number;
  end: number;
}

/** The events that start a trial: their labels, or each label with its class, as in `{ T1: 'left' }`. */
export type TrialLabels = readonly string[] | Readonly<Record<string, string>>;

/** A trial that was dropped, and why. */
export interface DroppedTrial {
  /** The index of its event in the recording. */
  trialId: number;
  label: string;
  kind: 'edge' | 'gap' | 'annotation' | 'amplitude';
  reason: string;
}

/** A trial whose samples are all usable. */
export interface LocatedTrial {
  /** The index of its event in the recording. */
  trialId: number;
  /** Its class. */
  label: string;
  /** The sample index of its event. */
  sample: number;
}

/** A {@link TimeWindow} in samples. */
export interface SampleWindow {
  /** The index of the first sample, relative to the event's sample. */
  offset: number;
  sampleCount: number;
}

const MAX_LISTED_LABEL_COUNT = 20;

/** Returns the validation rules of a {@link TimeWindow}. */
export function createWindowRules() {
  return { start: rule.number(), end: rule.number() };
}

/** Returns the rule that converts {@link TrialLabels} to a map from event labels to classes. */
export function createTrialLabelsRule(): Rule<Map<string, string>> {
  return new Rule((value, context) => {
    const isList = typeof value !== 'object' || value === null || Symbol.iterator in value;
    const classes = rule.array(rule.string()).read(isList ? value : Object.values(value), context);
    const eventLabels = isList ? classes : Object.keys(value);
    return new Map(eventLabels.map((label, index) => [label, classes[index]]));
  });
}

/**
 * Converts a window in seconds to samples.
 *
 * @throws `INVALID_OPTION` if it contains no sample.
 */
export function toSampleWindow(
  functionName: string,
  { start, end }: TimeWindow,
  sampleRate: number,
): SampleWindow {
  const sampleCount = Math.round((end - start) * sampleRate);
  if (sampleCount >= 1) return { offset: roundHalfEven(start * sampleRate), sampleCount };
  throw new MiError(
    'INVALID_OPTION',
    functionName,
    `end must be at least one sample after start, got start ${start} and end ${end}`,
  );
}

/**
 * Locates the trial of each selected event, or the reason to drop it.
 *
 * @param timeline The recording's events, gaps and length.
 * @param window The samples that a trial needs, relative to its event.
 * @param labels Classes by event label. By default every event that is not a `BAD_` or splice annotation is a trial.
 * @throws `INSUFFICIENT_DATA` if no event is selected.
 */
export function locateTrials(
  functionName: string,
  timeline: Timeline,
  window: SampleWindow,
  labels?: ReadonlyMap<string, string>,
): { trials: LocatedTrial[]; dropped: DroppedTrial[] } {
  const { sampleRate, events = [] } = timeline;
  const segments = getSegments(timeline);
  // A label that the caller selects names a class, even if it resembles an annotation.
  const ranges = getUniformRanges({ ...timeline, events: events.filter(({ label }) => !labels?.has(label)) });
  const trials: LocatedTrial[] = [];
  const dropped: DroppedTrial[] = [];
  for (const [trialId, event] of events.entries()) {
    const label = labels ? labels.get(event.label) : isAnnotationLabel(event.label) ? undefined : event.label;
    if (label === undefined) continue;
    const startTime = event.onset + (window.offset + 0.5) / sampleRate;
    const segment = segments[findLastSorted(segments, ({ time }) => time <= startTime)];
    const sample = segment.start + roundHalfEven((event.onset - segment.time) * sampleRate);
    const start = sample + window.offset;
    const end = start + window.sampleCount;
    const rangeIndex = findLastSorted(ranges, (candidate) => candidate.start <= start);
    const isSplit = end > ranges[rangeIndex].end;
    const badLabel = ranges[rangeIndex].badLabel ?? (isSplit ? ranges[rangeIndex + 1]?.badLabel : undefined);
    const dropTrial = (kind: DroppedTrial['kind'], reason: string) =>
      dropped.push({ trialId, label, kind, reason });
    if (start < segment.start) dropTrial('edge', 'it starts before the recording');
    else if (end > segment.end && segment === segments.at(-1))
      dropTrial('edge', 'it ends after the recording');
    else if (end <= segment.end && badLabel)
      dropTrial('annotation', `it overlaps the annotation ${describeValue(badLabel)}`);
    else if (isSplit || end > segment.end) dropTrial('gap', 'it spans a gap or a splice');
    else trials.push({ trialId, label, sample });
  }
  if (trials.length + dropped.length > 0) return { trials, dropped };
  const knownLabels = [...new Set(events.map(({ label }) => label))]
    .slice(0, MAX_LISTED_LABEL_COUNT)
    .map(describeValue)
    .join(', ');
  const message = knownLabels
    ? `no event has one of the labels; the recording's are ${knownLabels}`
    : 'the recording has no events';
  throw new MiError('INSUFFICIENT_DATA', functionName, message);
}
