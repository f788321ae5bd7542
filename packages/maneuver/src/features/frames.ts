import { clamp, mean, median, quantile } from '@mi/core';
import { type CheckedLog, getSignal, TIME_EPSILON } from '../data/drives';

/** How one signal is standardized: (value - center) / scale. */
export interface SignalScaling {
  name: string;
  /** The median, which is also imputed for a missing value. */
  center: number;
  scale: number;
}

/** Standardized values are clamped to this magnitude. */
export const MAX_Z_SCORE = 16;
/** A dropout up to this long is filled with the last value. */
const MAX_HOLD_SECONDS = 0.5;
const MAX_SCALING_SAMPLES = 200_000;
const WINSORIZED_FRACTION = 0.002;

/** Fits a signal's median and winsorized deviation. Returns `undefined` if the signal is absent or constant. */
export function fitSignalScaling(logs: readonly CheckedLog[], name: string): SignalScaling | undefined {
  const columns = logs.flatMap((log) => [getSignal(log, name) ?? []]);
  const stride = Math.ceil(columns.reduce((count, { length }) => count + length, 0) / MAX_SCALING_SAMPLES);
  const values: number[] = [];
  let [min, max] = [Infinity, -Infinity];
  for (const column of columns) {
    for (let index = 0; index < column.length; index++) {
      const value = column[index];
      if (!Number.isFinite(value)) continue;
      if (index % stride === 0 || values.length === 0) values.push(value);
      min = Math.min(min, value);
      max = Math.max(max, value);
    }
  }
  if (!(max > min)) return undefined;
  const center = median(values);
  const [low, high] = [quantile(values, WINSORIZED_FRACTION), quantile(values, 1 - WINSORIZED_FRACTION)];
  const deviation = Math.sqrt(mean(values.map((value) => (clamp(value, low, high) - center) ** 2)));
  // A flag that is rarely set has no deviation after winsorizing.
  const scale = deviation || (max - min) / MAX_Z_SCORE;
  return Number.isFinite(scale) && scale > 0 ? { name, center, scale } : undefined;
}

/** Converts samples at any rate to standardized frames: the mean of the samples since the previous frame. */
export class FrameResampler {
  /** The input of {@link FrameResampler.advance}, in the order of the scalings. NaN or Infinity is missing. */
  readonly sample: Float64Array;
  /** The latest frame. NaN is missing. */
  readonly frame: Float64Array;
  readonly #centers: Float64Array;
  readonly #gains: Float64Array;
  readonly #sums: Float64Array;
  readonly #counts: Float64Array;
  readonly #lastValidIndices: Float64Array;
  readonly #framesPerSample: number;
  readonly #maxHoldSamples: number;
  #sampleCount = 0;
  #frameCount = 0;

  constructor(scalings: readonly SignalScaling[], sampleRate: number, frameRate: number) {
    this.#centers = Float64Array.from(scalings, ({ center }) => center);
    this.#gains = Float64Array.from(scalings, ({ scale }) => 1 / scale);
    this.sample = new Float64Array(scalings.length);
    this.frame = new Float64Array(scalings.length).fill(Number.NaN);
    this.#sums = new Float64Array(scalings.length);
    this.#counts = new Float64Array(scalings.length);
    this.#lastValidIndices = new Float64Array(scalings.length);
    this.#framesPerSample = frameRate / sampleRate;
    this.#maxHoldSamples = MAX_HOLD_SECONDS * sampleRate + TIME_EPSILON;
  }

  /** Fills `sample` from one index of `columns`, in which an absent signal is `undefined`. */
  loadSample(columns: readonly (Float64Array | undefined)[], index: number): void {
    for (let signal = 0; signal < columns.length; signal++) {
      const column = columns[signal];
      this.sample[signal] = column === undefined ? Number.NaN : column[index];
    }
  }

  /** Consumes `sample`. Returns how many times `frame` is due: 0 or 1, or more if the samples are slower than frames. */
  advance(): number {
    const { sample, frame } = this;
    const sampleIndex = this.#sampleCount++;
    for (let signal = 0; signal < sample.length; signal++) {
      if (!Number.isFinite(sample[signal])) continue;
      const zScore = (sample[signal] - this.#centers[signal]) * this.#gains[signal];
      this.#sums[signal] += clamp(zScore, -MAX_Z_SCORE, MAX_Z_SCORE);
      this.#counts[signal]++;
      this.#lastValidIndices[signal] = sampleIndex;
    }
    const dueCount = Math.floor(sampleIndex * this.#framesPerSample + TIME_EPSILON) + 1 - this.#frameCount;
    if (dueCount === 0) return 0;
    this.#frameCount += dueCount;
    for (let signal = 0; signal < sample.length; signal++) {
      if (this.#counts[signal] > 0) frame[signal] = this.#sums[signal] / this.#counts[signal];
      else if (sampleIndex - this.#lastValidIndices[signal] > this.#maxHoldSamples)
        frame[signal] = Number.NaN;
      this.#sums[signal] = this.#counts[signal] = 0;
    }
    return dueCount;
  }
}

/** Returns whether at least one signal of `frame` is present. */
export function hasSignal(frame: Float64Array): boolean {
  for (let signal = 0; signal < frame.length; signal++) if (!Number.isNaN(frame[signal])) return true;
  return false;
}

/** The frames of a whole log, row-major. */
export class FrameTable {
  readonly frameCount: number;
  readonly #values: Float64Array;
  readonly #signalCount: number;

  constructor(log: CheckedLog, scalings: readonly SignalScaling[], frameRate: number) {
    const resampler = new FrameResampler(scalings, log.sampleRate, frameRate);
    const columns = scalings.map(({ name }) => getSignal(log, name));
    this.#signalCount = scalings.length;
    this.#values = new Float64Array(
      (Math.ceil((log.length * frameRate) / log.sampleRate) + 1) * scalings.length,
    );
    let frameCount = 0;
    for (let index = 0; index < log.length; index++) {
      resampler.loadSample(columns, index);
      for (let dueCount = resampler.advance(); dueCount > 0; dueCount--) {
        this.#values.set(resampler.frame, frameCount++ * scalings.length);
      }
    }
    this.frameCount = frameCount;
  }

  /** Returns a view of one frame. */
  getFrame(index: number): Float64Array {
    return this.#values.subarray(index * this.#signalCount, (index + 1) * this.#signalCount);
  }
}
