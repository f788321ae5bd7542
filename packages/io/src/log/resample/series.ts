/** Printed times are rounded, so a measurement within this fraction of a step of a sample is used unchanged. */
export const SNAP_FRACTION = 0.05;

/** Interpolates linearly at `fraction` of a `step`, in seconds. Inside a step over `maxGap`, the result is NaN. */
export function interpolateLinearly(
  before: number,
  after: number,
  fraction: number,
  step: number,
  maxGap: number,
): number {
  const snapFraction = step > maxGap ? (SNAP_FRACTION * maxGap) / (4 * step) : SNAP_FRACTION;
  if (fraction >= 1 - snapFraction) return after;
  if (fraction <= snapFraction) return before;
  return step > maxGap ? Number.NaN : before + fraction * (after - before);
}

export interface SeriesSettings {
  /** The output rate in Hz. */
  sampleRate: number;
  maxGap: number;
  /** How far the first and last values are extended, in seconds, because channels start up to a step apart. */
  edgeMargin: number;
  /** Whether each sample is the mean over its period, which prevents aliasing of a faster series. */
  isAveraged: boolean;
}

/** Resamples one irregular series block by block, keeping only the measurements that are still needed. */
export class SeriesResampler {
  /** Set by the caller after the last measurement. */
  isComplete = false;
  #times = new Float64Array(256);
  #values = new Float64Array(256);
  #start = 0;
  #end = 0;

  constructor(readonly settings: SeriesSettings) {}

  /** The time of the latest measurement, or -Infinity. */
  get lastTime(): number {
    return this.#end > 0 ? this.#times[this.#end - 1] : -Infinity;
  }

  /** Appends a measurement, unless its time is NaN or not later than all earlier ones. */
  append(time: number, value: number): void {
    if (!(time > this.lastTime)) return;
    if (this.#end === this.#times.length) this.#compact();
    this.#times[this.#end] = time;
    this.#values[this.#end++] = value;
  }

  /** Adds `factor` times the samples from index `firstSample` on to `output`. Blocks must be consecutive. */
  accumulate(output: Float64Array, firstSample: number, factor: number): void {
    const { sampleRate, maxGap, isAveraged } = this.settings;
    const times = this.#times;
    const values = this.#values;
    const start = this.#start;
    const end = this.#end;
    let nextIndex = start;
    for (let index = 0; index < output.length; index++) {
      const time = (firstSample + index) / sampleRate;
      while (nextIndex < end && times[nextIndex] < time) nextIndex++;
      let value: number;
      if (nextIndex === start || nextIndex === end) {
        value = this.#extrapolate(time, nextIndex === start ? start : end - 1);
      } else {
        const step = times[nextIndex] - times[nextIndex - 1];
        value = interpolateLinearly(
          values[nextIndex - 1],
          values[nextIndex],
          (time - times[nextIndex - 1]) / step,
          step,
          maxGap,
        );
        if (isAveraged)
          value = this.#averagePeriod(time, times[nextIndex] === time ? nextIndex : nextIndex - 1, value);
      }
      output[index] += factor * value;
    }
    const neededTime = (firstSample + output.length - 1) / sampleRate;
    while (this.#start + 1 < end && times[this.#start + 1] < neededTime) this.#start++;
  }

  /** Returns the value at a `time` outside the buffered measurements, of which `edgeIndex` is the nearest. */
  #extrapolate(time: number, edgeIndex: number): number {
    if (this.#end === 0) return Number.NaN;
    const { edgeMargin, maxGap } = this.settings;
    const distance = time - this.#times[edgeIndex];
    // In an incomplete series, a gap follows the last measurement. The margin equals that of `interpolateLinearly`.
    const margin = distance > 0 && !this.isComplete ? (SNAP_FRACTION * maxGap) / 4 : edgeMargin;
    return Math.abs(distance) <= margin ? this.#values[edgeIndex] : Number.NaN;
  }

  /**
   * Returns the mean of the linear interpolant over the sample period around `time`. Next to a gap, the window
   * shrinks symmetrically to avoid a time shift; if it vanishes, the result is `fallback`.
   */
  #averagePeriod(time: number, latestIndex: number, fallback: number): number {
    const times = this.#times;
    const values = this.#values;
    const halfPeriod = 0.5 / this.settings.sampleRate;
    let firstIndex = latestIndex;
    let lastIndex = latestIndex;
    while (
      firstIndex > this.#start &&
      times[firstIndex] > time - halfPeriod &&
      this.#isContinuous(firstIndex - 1)
    )
      firstIndex--;
    while (lastIndex + 1 < this.#end && times[lastIndex] < time + halfPeriod && this.#isContinuous(lastIndex))
      lastIndex++;
    const radius = Math.min(halfPeriod, time - times[firstIndex], times[lastIndex] - time);
    const windowStart = time - radius;
    const windowEnd = time + radius;
    if (!(windowEnd > windowStart)) return fallback;
    let area = 0;
    for (let index = firstIndex; index < lastIndex; index++) {
      const from = Math.max(times[index], windowStart);
      const to = Math.min(times[index + 1], windowEnd);
      if (to <= from) continue;
      const fraction = ((from + to) / 2 - times[index]) / (times[index + 1] - times[index]);
      area += (to - from) * (values[index] + fraction * (values[index + 1] - values[index]));
    }
    return area / (windowEnd - windowStart);
  }

  #isContinuous(index: number): boolean {
    const step = this.#times[index + 1] - this.#times[index];
    return step <= this.settings.maxGap && !Number.isNaN(this.#values[index] + this.#values[index + 1]);
  }

  /** Discards consumed measurements, and doubles the capacity if the buffer is still over half full. */
  #compact(): void {
    const length = this.#end - this.#start;
    const moveToFront = (array: Float64Array<ArrayBuffer>) => {
      const target = 2 * length > array.length ? new Float64Array(2 * array.length) : array;
      target.set(array.subarray(this.#start, this.#end));
      return target;
    };
    this.#times = moveToFront(this.#times);
    this.#values = moveToFront(this.#values);
    this.#start = 0;
    this.#end = length;
  }
}
