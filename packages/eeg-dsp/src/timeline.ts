// The time axis of a recording: gaps, annotations, and the conversion of times to sample indices.
import { clamp, type Gap, type RecordingEvent, range, rule } from '@mi/core';

/** The fields that place a recording's samples in time. */
export interface Timeline {
  sampleRate: number;
  sampleCount: number;
  events?: readonly RecordingEvent[];
  gaps?: readonly Gap[];
}

/** The samples from index `start` up to, but not including, `end`. */
export interface SampleRange {
  start: number;
  end: number;
}

/** A range of contiguously recorded samples. `time` is in seconds from the recording's start. */
export interface Segment extends SampleRange {
  time: number;
}

/** Rounds to the nearest integer, and ties to even, as Python does. */
export function roundHalfEven(value: number): number {
  return Math.abs(value % 1) === 0.5 ? 2 * Math.round(value / 2) : Math.round(value);
}

/** Returns whether `label` marks unusable samples: `BAD`, or `bad_…` or `bad …` in any letter case. */
function isBadLabel(label: string): boolean {
  return label === 'BAD' || /^bad[_ ]/i.test(label);
}

/** Returns whether `label` marks a splice, as MNE and EEGLAB write it. */
function isSpliceLabel(label: string): boolean {
  return label === 'EDGE' || /^(edge )?boundary$/i.test(label);
}

/** Returns whether an event with this label is a `BAD_` or splice annotation, which by default starts no trial. */
export function isAnnotationLabel(label: string): boolean {
  return isBadLabel(label) || isSpliceLabel(label);
}

/**
 * Validates and copies a recording's events and gaps.
 *
 * @throws `INVALID_INPUT`, naming the entry.
 */
export function readTimeline(
  functionName: string,
  { events = [], gaps }: Pick<Timeline, 'events' | 'gaps'>,
  sampleCount: number,
): { events: RecordingEvent[]; gaps?: Gap[] } {
  const eventRule = rule.predicate<RecordingEvent>('{ onset, duration, label }', (value) => {
    const { onset, label } = (value ?? {}) as RecordingEvent;
    return Number.isFinite(onset) && typeof label === 'string';
  });
  const gapRule = rule.object({
    sample: rule.integer({ min: 0, max: sampleCount }),
    duration: rule.number(),
  });
  return {
    events: rule
      .array(eventRule)
      .check(functionName, 'events', events)
      .map((event) => ({ ...event })),
    ...(gaps && {
      gaps: rule
        .array(gapRule)
        .check(functionName, 'gaps', gaps)
        .sort((a, b) => a.sample - b.sample),
    }),
  };
}

/** Returns the non-empty ranges between gaps, in order. */
export function getSegments({ sampleRate, sampleCount, gaps = [] }: Timeline): Segment[] {
  let elapsedGapSeconds = 0;
  return range(gaps.length + 1)
    .map((index) => {
      const { sample: start, duration } = gaps[index - 1] ?? { sample: 0, duration: 0 };
      elapsedGapSeconds += duration;
      return { start, end: gaps[index]?.sample ?? sampleCount, time: start / sampleRate + elapsedGapSeconds };
    })
    .filter(({ start, end }) => end > start);
}

/** Returns the index of the last item for which `isAtOrBefore` holds, or 0, by binary search. */
export function findLastSorted<Item>(items: readonly Item[], isAtOrBefore: (item: Item) => boolean): number {
  let [low, high] = [0, items.length - 1];
  while (low < high) {
    const middle = (low + high + 1) >> 1;
    if (isAtOrBefore(items[middle])) low = middle;
    else high = middle - 1;
  }
  return low;
}

/** A range that is contiguous and either wholly inside or wholly outside `BAD_` annotations. */
export interface UniformRange extends SampleRange {
  /** The label of an annotation that covers it, if there is one. */
  badLabel?: string;
}

/** Splits a recording at its gaps, at its splice annotations and at both ends of its `BAD_` annotations. */
export function getUniformRanges(timeline: Timeline): UniformRange[] {
  const segments = getSegments(timeline);
  const toSample = (time: number) => {
    const segment = segments[findLastSorted(segments, (candidate) => candidate.time <= time)];
    const sample = segment.start + roundHalfEven((time - segment.time) * timeline.sampleRate);
    return clamp(sample, segment.start, segment.end);
  };
  const boundaries = new Set([timeline.sampleCount, ...segments.map(({ start }) => start)]);
  const badSpans: Required<UniformRange>[] = [];
  for (const { onset, duration, label } of timeline.events ?? []) {
    // An EEGLAB boundary lies between two samples, and readers report it as a gap.
    if (isSpliceLabel(label) && /^edge/i.test(label)) boundaries.add(toSample(onset));
    if (!isBadLabel(label)) continue;
    badSpans.push({ start: toSample(onset), end: toSample(onset + (duration || 0)), badLabel: label });
  }
  const mergedSpans: typeof badSpans = [];
  for (const span of badSpans.sort((a, b) => a.start - b.start)) {
    const previous = mergedSpans.at(-1);
    if (previous && span.start <= previous.end) previous.end = Math.max(previous.end, span.end);
    else mergedSpans.push(span);
  }
  for (const { start, end } of mergedSpans) boundaries.add(start).add(end);
  const sorted = [...boundaries].sort((a, b) => a - b);
  return sorted.slice(1).map((end, index) => {
    const start = sorted[index];
    const span = mergedSpans[findLastSorted(mergedSpans, (candidate) => candidate.start <= start)];
    return span && span.start <= start && start < span.end
      ? { start, end, badLabel: span.badLabel }
      : { start, end };
  });
}

/** Returns the length of the longest range, or 0 if there is none. */
export function getMaxLength(ranges: readonly SampleRange[]): number {
  return ranges.reduce((maxLength, { start, end }) => Math.max(maxLength, end - start), 0);
}
