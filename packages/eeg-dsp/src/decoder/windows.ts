// Chooses the windows of a recording that a fitted decoder reads.
import { MiError, range } from '@mi/core';
import { type DroppedTrial, locateTrials, toSampleWindow } from '../epochs/locate';
import { findLastSorted, getSegments } from '../timeline';
import type { WindowOptions } from './options';
import type { PipelineReader } from './preprocessing';
import type { DecoderPipeline } from './state';

/** When a window occurs, in seconds from the start of the recording or stream. */
export interface WindowTiming {
  /** The time of the trial's event. For a sliding window, the time at which that event would have been. */
  onset: number;
  /** The end of the window, which is the earliest time at which the decision can be made. */
  time: number;
  /** The label of the trial's event. Sliding windows have none. */
  event?: string;
}

/** A window and the index of its first sample. */
export interface LocatedWindow {
  timing: WindowTiming;
  start: number;
}

const MAX_WINDOW_COUNT = 2 ** 22;

/** Converts the interval of sliding windows to samples. */
export function toStepLength(stepSeconds: number, sampleRate: number): number {
  return Math.max(Math.round(stepSeconds * sampleRate), 1);
}

/** Returns the timing of the window that starts `offset` samples after `originTime`. */
export function getWindowTiming(pipeline: DecoderPipeline, originTime: number, offset: number): WindowTiming {
  const { sampleRate } = pipeline;
  const window = toSampleWindow('EegDecoder', pipeline, sampleRate);
  return {
    onset: originTime + (offset - window.offset) / sampleRate,
    time: originTime + (offset + window.sampleCount) / sampleRate,
  };
}

/**
 * Locates a recording's trials, or its sliding windows outside `BAD_` annotations.
 *
 * @returns The windows in ascending order, and the trials that cannot be read.
 * @throws `INSUFFICIENT_DATA` if no event is selected; `INVALID_OPTION` for both `labels` and `stepSeconds`.
 */
export function locateWindows(
  functionName: string,
  pipeline: DecoderPipeline,
  { timeline, ranges, fields }: PipelineReader,
  { labels, stepSeconds }: WindowOptions,
): { windows: LocatedWindow[]; dropped: DroppedTrial[] } {
  const window = toSampleWindow(functionName, pipeline, pipeline.sampleRate);
  const segments = getSegments(timeline);
  const getTiming = (start: number) => {
    const segment = segments[findLastSorted(segments, (candidate) => candidate.start <= start)];
    return getWindowTiming(pipeline, segment.time, start - segment.start);
  };
  if (stepSeconds === undefined) {
    const { trials, dropped } = locateTrials(
      functionName,
      timeline,
      window,
      new Map((labels ?? pipeline.events).map((label) => [label, label])),
    );
    const windows = trials.map(({ trialId, label, sample }) => {
      const start = sample + window.offset;
      return { start, timing: { ...getTiming(start), onset: fields.events[trialId].onset, event: label } };
    });
    return { windows: windows.sort((a, b) => a.start - b.start), dropped };
  }
  if (labels)
    throw new MiError(
      'INVALID_OPTION',
      functionName,
      'labels selects trials, so it cannot be combined with stepSeconds',
    );
  const stepLength = toStepLength(stepSeconds, pipeline.sampleRate);
  if (timeline.sampleCount / stepLength > MAX_WINDOW_COUNT) {
    throw new MiError(
      'LIMIT_EXCEEDED',
      functionName,
      `stepSeconds (${stepSeconds}) gives more than ${MAX_WINDOW_COUNT} windows; use stream()`,
    );
  }
  const starts = ranges
    .filter(({ badLabel }) => badLabel === undefined)
    .flatMap(({ start, end }) =>
      range(Math.floor((end - start - window.sampleCount) / stepLength) + 1).map(
        (index) => start + index * stepLength,
      ),
    );
  return { windows: starts.map((start) => ({ start, timing: getTiming(start) })), dropped: [] };
}
