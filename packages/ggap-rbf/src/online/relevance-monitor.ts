// A neuron cannot resolve a feature with a small gain, so a feature that becomes relevant shows only in the errors.
import { clamp } from '@mi/core';
import { type Axis, computeFullGain } from '../data/axes';

/** The sums over the current block of `learn` steps. */
export interface RelevanceSums {
  rowCount: number;
  squaredError: number;
  /** [featureCount, 8 bins, 1 + outputCount]: the row count and the summed errors of each bin of each feature. */
  bins: number[];
}

const BIN_COUNT = 8;
const BLOCK_ROW_COUNT = 200;
// The variance ratio F with 7 and 192 degrees of freedom exceeds this by chance in 1 of 2,500 blocks.
const MIN_VARIANCE_RATIO = 4;
// A small factor per block lets the neurons adapt, and limits the effect of a false positive.
const GAIN_FACTOR = 2;
// The neurons resolve a feature with more than this fraction of its full gain.
const MAX_MONITORED_RELEVANCE = 1 / 3;

/** Returns the length of {@link RelevanceSums.bins}. */
export const countBinValues = (featureCount: number, outputCount: number) =>
  featureCount * BIN_COUNT * (1 + outputCount);

/** Raises the gain of each feature on which the errors of `learn` depend, by an analysis of variance per block of steps. */
export class RelevanceMonitor {
  readonly #axes: Axis[];
  readonly #inputMeans: Float64Array;
  readonly #outputCount: number;
  /** Each feature's gain as a fraction of its full gain. */
  readonly #relevances: Float64Array;
  readonly #bins: Float64Array;
  #rowCount = 0;
  #squaredError = 0;

  /**
   * @param axes Modified in place when a gain is raised.
   * @param inputMeans The mean input along the axes.
   */
  constructor(axes: Axis[], inputMeans: Float64Array, outputCount: number) {
    this.#axes = axes;
    this.#inputMeans = inputMeans;
    this.#outputCount = outputCount;
    this.#relevances = Float64Array.from(axes, ({ gain, tails }) => gain / computeFullGain(tails));
    this.#bins = new Float64Array(countBinValues(axes.length, outputCount));
  }

  getSums(): RelevanceSums {
    return { rowCount: this.#rowCount, squaredError: this.#squaredError, bins: [...this.#bins] };
  }

  setSums({ rowCount, squaredError, bins }: RelevanceSums): void {
    this.#rowCount = rowCount;
    this.#squaredError = squaredError;
    this.#bins.set(bins);
  }

  /** Adds one step's input, along the axes, and its errors before the update. */
  addRow(input: Float64Array, errors: Float64Array): void {
    const bins = this.#bins;
    for (let feature = 0; feature < input.length; feature++) {
      const relevance = this.#relevances[feature];
      if (relevance > MAX_MONITORED_RELEVANCE) continue;
      const normalizedInput = 0.5 + (input[feature] - this.#inputMeans[feature]) / relevance;
      const bin = clamp(Math.floor(normalizedInput * BIN_COUNT), 0, BIN_COUNT - 1);
      const start = (feature * BIN_COUNT + bin) * (1 + errors.length);
      bins[start]++;
      for (let output = 0; output < errors.length; output++) bins[start + 1 + output] += errors[output];
    }
    for (let output = 0; output < errors.length; output++) this.#squaredError += errors[output] ** 2;
    if (++this.#rowCount < BLOCK_ROW_COUNT) return;
    for (let feature = 0; feature < input.length; feature++)
      if (this.#computeVarianceRatio(feature) > MIN_VARIANCE_RATIO) this.#raiseGain(feature);
    this.#rowCount = 0;
    this.#squaredError = 0;
    bins.fill(0);
  }

  /** Returns the variance of the errors between the bins of `feature` over that within them. */
  #computeVarianceRatio(feature: number): number {
    const stride = 1 + this.#outputCount;
    const bins = this.#bins.subarray(feature * BIN_COUNT * stride, (feature + 1) * BIN_COUNT * stride);
    let binMeanSquares = 0;
    let grandMeanSquares = 0;
    for (let output = 1; output < stride; output++) {
      let total = 0;
      for (let start = 0; start < bins.length; start += stride) {
        binMeanSquares += bins[start + output] ** 2 / bins[start] || 0;
        total += bins[start + output];
      }
      grandMeanSquares += total ** 2 / this.#rowCount;
    }
    const betweenVariance = (binMeanSquares - grandMeanSquares) / (BIN_COUNT - 1);
    return betweenVariance / ((this.#squaredError - binMeanSquares) / (this.#rowCount - BIN_COUNT));
  }

  /** Scales `feature` about its mean by `GAIN_FACTOR`. The learner's density is not rescaled. */
  #raiseGain(feature: number): void {
    const axis = this.#axes[feature];
    const inputMean = this.#inputMeans[feature];
    axis.gain *= GAIN_FACTOR;
    axis.offset = inputMean + GAIN_FACTOR * ((axis.offset ?? 0) - inputMean);
    this.#relevances[feature] *= GAIN_FACTOR;
  }
}
