/** The layout of the window statistics, in frames. */
export interface WindowLayout {
  /** The lag of the change feature. */
  lag: number;
  /** Ascending window lengths. */
  lengths: number[];
}

const CHANGE_SECONDS = 0.5;
const MIN_LONGEST_WINDOW_SECONDS = 3;
const MAX_LONGEST_WINDOW_SECONDS = 60;
const WINDOW_DIVISORS = [30, 10, 3, 1];
/** Values are rounded to multiples of 1 / this, which makes running sums exact, so they never drift. */
const FIXED_POINT_SCALE = 2 ** 14;
const FEATURES_PER_SIGNAL = 2;
const FEATURES_PER_WINDOW = 7;

/** Chooses geometrically spaced windows, of which the longest spans `maneuverSeconds`. */
export function createWindowLayout(maneuverSeconds: number, frameRate: number): WindowLayout {
  const seconds = Math.min(Math.max(maneuverSeconds, MIN_LONGEST_WINDOW_SECONDS), MAX_LONGEST_WINDOW_SECONDS);
  const lengths = WINDOW_DIVISORS.map((divisor) => Math.round((seconds * frameRate) / divisor));
  return {
    lag: Math.max(1, Math.round(CHANGE_SECONDS * frameRate)),
    lengths: [...new Set(lengths.map((length) => Math.max(2, length)))],
  };
}

/** Returns the number of features of each signal. */
export function countSignalFeatures({ lengths }: WindowLayout): number {
  return FEATURES_PER_SIGNAL + FEATURES_PER_WINDOW * lengths.length;
}

/** Maxima of one series over several trailing windows, by a monotonic deque in amortized constant time. */
class SlidingMaxima {
  readonly #values: Float64Array;
  readonly #frameIndices: Float64Array;
  /** For each window, the position of its maximum in the deque. */
  readonly #heads: Float64Array;
  readonly #lengths: readonly number[];
  readonly #mask: number;
  #tail = 0;

  constructor(lengths: readonly number[], capacity: number) {
    this.#values = new Float64Array(capacity);
    this.#frameIndices = new Float64Array(capacity);
    this.#heads = new Float64Array(lengths.length);
    this.#lengths = lengths;
    this.#mask = capacity - 1;
  }

  push(value: number, frameIndex: number): void {
    const heads = this.#heads;
    const mask = this.#mask;
    const oldest = heads[heads.length - 1];
    let tail = this.#tail;
    while (tail > oldest && this.#values[(tail - 1) & mask] <= value) tail--;
    this.#values[tail & mask] = value;
    this.#frameIndices[tail & mask] = frameIndex;
    this.#tail = tail + 1;
    for (let window = 0; window < heads.length; window++) {
      if (heads[window] >= tail) heads[window] = tail;
      else if (this.#frameIndices[heads[window] & mask] <= frameIndex - this.#lengths[window])
        heads[window]++;
    }
  }

  getMaximum(window: number): number {
    return this.#values[this.#heads[window] & this.#mask];
  }
}

/** The causal statistics of one signal. */
class SignalStatistics {
  readonly #layout: WindowLayout;
  readonly #mask: number;
  readonly #history: Float64Array;
  readonly #sums: Float64Array;
  readonly #squareSums: Float64Array;
  readonly #maxima: SlidingMaxima;
  readonly #negatedMinima: SlidingMaxima;
  readonly #integralMaxima: SlidingMaxima;
  readonly #negatedIntegralMinima: SlidingMaxima;
  #integral = 0;

  constructor(layout: WindowLayout) {
    const { lag, lengths } = layout;
    const capacity = 2 ** Math.ceil(Math.log2(Math.max(lag, ...lengths) + 1));
    this.#layout = layout;
    this.#mask = capacity - 1;
    this.#history = new Float64Array(capacity);
    this.#sums = new Float64Array(lengths.length);
    this.#squareSums = new Float64Array(lengths.length);
    this.#maxima = new SlidingMaxima(lengths, capacity);
    this.#negatedMinima = new SlidingMaxima(lengths, capacity);
    this.#integralMaxima = new SlidingMaxima(lengths, capacity);
    this.#negatedIntegralMinima = new SlidingMaxima(lengths, capacity);
  }

  push(input: number, frameIndex: number, features: Float64Array, offset: number): void {
    const { lag, lengths } = this.#layout;
    const history = this.#history;
    const value = Number.isNaN(input) ? 0 : Math.round(input * FIXED_POINT_SCALE) / FIXED_POINT_SCALE;
    history[frameIndex & this.#mask] = value;
    this.#integral += value;
    this.#maxima.push(value, frameIndex);
    this.#negatedMinima.push(-value, frameIndex);
    this.#integralMaxima.push(this.#integral, frameIndex);
    this.#negatedIntegralMinima.push(-this.#integral, frameIndex);
    features[offset] = value;
    features[offset + 1] = value - history[Math.max(0, frameIndex - lag) & this.#mask];
    for (let window = 0; window < lengths.length; window++) {
      const length = lengths[window];
      const expired = frameIndex >= length ? history[(frameIndex - length) & this.#mask] : 0;
      this.#sums[window] += value - expired;
      this.#squareSums[window] += value * value - expired * expired;
      const count = Math.min(frameIndex + 1, length);
      const mean = this.#sums[window] / count;
      const integralAtStart = this.#integral - this.#sums[window];
      const column = offset + FEATURES_PER_SIGNAL + FEATURES_PER_WINDOW * window;
      features[column] = mean;
      features[column + 1] = value - mean;
      features[column + 2] = Math.sqrt(Math.max(0, this.#squareSums[window] / count - mean * mean));
      features[column + 3] = -this.#negatedMinima.getMaximum(window);
      features[column + 4] = this.#maxima.getMaximum(window);
      // The integral's extremes distinguish a positive-then-negative pulse from its reverse, unlike the other statistics.
      features[column + 5] = (-this.#negatedIntegralMinima.getMaximum(window) - integralAtStart) / length;
      features[column + 6] = (this.#integralMaxima.getMaximum(window) - integralAtStart) / length;
    }
  }
}

/**
 * Causal statistics of standardized frames, in constant time and memory. Each signal gives its value and change, and for
 * each window the mean, the value minus the mean, the deviation, the minimum, the maximum and the two extremes of its
 * integral. A missing value counts as 0, the signal's median. The last feature is the filled fraction of the longest window.
 */
export class WindowStatistics {
  readonly featureCount: number;
  readonly #signals: SignalStatistics[];
  readonly #featuresPerSignal: number;
  readonly #maxWindowLength: number;
  #frameCount = 0;

  constructor(signalCount: number, layout: WindowLayout) {
    this.#signals = Array.from({ length: signalCount }, () => new SignalStatistics(layout));
    this.#featuresPerSignal = countSignalFeatures(layout);
    this.#maxWindowLength = Math.max(...layout.lengths);
    this.featureCount = signalCount * this.#featuresPerSignal + 1;
  }

  /** Consumes one frame, and writes the first `featureCount` entries of `features`. */
  push(frame: Float64Array, features: Float64Array): void {
    const frameIndex = this.#frameCount++;
    for (let signal = 0; signal < frame.length; signal++) {
      this.#signals[signal].push(frame[signal], frameIndex, features, signal * this.#featuresPerSignal);
    }
    features[this.featureCount - 1] = Math.min(1, this.#frameCount / this.#maxWindowLength);
  }
}
