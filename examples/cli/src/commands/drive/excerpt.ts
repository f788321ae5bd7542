// Short, decimated parts of a log, which are all that a chart needs.
import { range } from '@mi/core';
import type { LabeledInterval, TimeInterval } from '@mi/maneuver';
import { getDuration } from './logs';

/** Any log with named signals. */
export interface AnyLog {
  sampleRate: number;
  signals: Partial<Record<string, ArrayLike<number>>>;
}

/** A decimated part of a log. Its arrays have one entry per time. */
export interface Excerpt<Decision = unknown> extends TimeInterval {
  times: number[];
  signals: Map<string, number[]>;
  decisions: Decision[];
  /** The labeled events, if the log has labels. */
  labels?: readonly LabeledInterval[];
}

const EXCERPT_SECONDS = 70;
const MARGIN_SECONDS = 3;
const MAX_POINT_COUNT = 700;

/** Returns the interval of about a minute that holds the most events. */
export function findIntervalWithMostEvents(log: AnyLog, events: readonly TimeInterval[]): TimeInterval {
  let [start, maxCount] = [Math.max(0, (events[0]?.start ?? 0) - MARGIN_SECONDS), 0];
  for (let firstIndex = 0, endIndex = 0; firstIndex < events.length; firstIndex++) {
    const limit = events[firstIndex].start + EXCERPT_SECONDS - 2 * MARGIN_SECONDS;
    while (endIndex < events.length && events[endIndex].end < limit) endIndex++;
    if (endIndex - firstIndex > maxCount)
      [start, maxCount] = [Math.max(0, events[firstIndex].start - MARGIN_SECONDS), endIndex - firstIndex];
  }
  const duration = getDuration(log);
  return {
    start: Math.max(0, Math.min(start, duration - EXCERPT_SECONDS)),
    end: Math.min(start + EXCERPT_SECONDS, duration),
  };
}

/** Cuts an excerpt from a log that is in memory. `decisions` has one entry per sample. */
export function extractExcerpt<Decision>(
  log: AnyLog,
  interval: TimeInterval,
  options: {
    signals: readonly string[];
    decisions?: readonly Decision[];
    labels?: readonly LabeledInterval[];
    maxPointCount?: number;
  },
): Excerpt<Decision> {
  const { decisions, labels, maxPointCount = MAX_POINT_COUNT } = options;
  const [start, end] = [Math.max(0, interval.start), Math.min(interval.end, getDuration(log))];
  const [startIndex, endIndex] = [start, end].map((time) => Math.round(time * log.sampleRate));
  const stride = Math.max(1, Math.floor((endIndex - startIndex) / maxPointCount));
  const indices = range(Math.ceil((endIndex - startIndex) / stride)).map(
    (index) => startIndex + index * stride,
  );
  const columns = new Map(Object.entries(log.signals));
  const signals = options.signals.flatMap((name) => {
    const values = columns.get(name);
    return values ? [[name, indices.map((index) => values[index])] as const] : [];
  });
  return {
    start,
    end,
    times: indices.map((index) => index / log.sampleRate),
    signals: new Map(signals),
    decisions: decisions ? indices.map((index) => decisions[index]) : [],
    labels,
  };
}

/** Divides a stream into excerpts and keeps the one with the most events, in constant memory. */
export class ExcerptRecorder<Decision extends { time: number; events: readonly unknown[] }> {
  readonly #signalNames: readonly string[];
  readonly #stride: number;
  readonly #stepSeconds: number;
  #currentExcerpt: Excerpt<Decision>;
  #currentEventCount = 0;
  #bestExcerpt: Excerpt<Decision> | undefined;
  #bestEventCount = -1;
  #sampleCount = 0;

  constructor(signalNames: readonly string[], sampleRate: number) {
    this.#signalNames = signalNames;
    this.#stride = Math.max(1, Math.floor((EXCERPT_SECONDS * sampleRate) / MAX_POINT_COUNT));
    this.#stepSeconds = this.#stride / sampleRate;
    this.#currentExcerpt = this.#createExcerpt(0);
  }

  push(sample: Readonly<Record<string, number>>, decision: Decision): void {
    this.#currentEventCount += decision.events.length;
    if (this.#sampleCount++ % this.#stride !== 0) return;
    if (decision.time >= this.#currentExcerpt.start + EXCERPT_SECONDS) {
      this.#bestExcerpt = this.getExcerptWithMostEvents();
      this.#bestEventCount = Math.max(this.#bestEventCount, this.#currentEventCount);
      this.#currentExcerpt = this.#createExcerpt(decision.time);
      this.#currentEventCount = 0;
    }
    const current = this.#currentExcerpt;
    current.end = decision.time + this.#stepSeconds;
    current.times.push(decision.time);
    current.decisions.push(decision);
    for (const [name, values] of current.signals) values.push(sample[name]);
  }

  /** Returns the excerpt with the most events so far. A tie goes to the earliest. */
  getExcerptWithMostEvents(): Excerpt<Decision> {
    return this.#bestExcerpt && this.#currentEventCount <= this.#bestEventCount
      ? this.#bestExcerpt
      : this.#currentExcerpt;
  }

  #createExcerpt(start: number): Excerpt<Decision> {
    return {
      start,
      end: start,
      times: [],
      signals: new Map(this.#signalNames.map((name) => [name, []])),
      decisions: [],
    };
  }
}

/** Shortens an interval to the length of an excerpt. */
export function clipExcerptLength({ start, end }: TimeInterval): TimeInterval {
  return { start, end: Math.min(end, start + EXCERPT_SECONDS) };
}
