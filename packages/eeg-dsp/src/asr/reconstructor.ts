import { range, sum } from '@mi/core';
import { CholeskyDecomposition, type Matrix } from 'ml-matrix';
import { mixRows } from '../engine/mix';
import { CausalIirFilter } from '../filters/iir-rows';
import { isAllFinite } from '../finite';
import { decomposeSymmetric, mapEigenvalues } from '../linear-algebra/eigen';
import {
  addScaled,
  computeRowProducts,
  multiplyMatrices,
  toMatrix,
  toRowMajor,
} from '../linear-algebra/matrices';
import { SampleBuffer } from '../stream';
import { type AsrCalibration, designSpectralWeighting, getStepLength, STEPS_PER_WINDOW } from './calibration';

const LOOKAHEAD_STEPS = STEPS_PER_WINDOW / 2;
const MAX_REMOVED_FRACTION = 2 / 3;
const NULL_SPACE_TOLERANCE = 1e-10;

/**
 * Returns whether a window's variance is below the threshold in every direction, so that no component can exceed it.
 * This is true of most windows, and is much faster to test than their eigendecomposition.
 */
function isBelowThresholds(
  thresholdCovariance: Float64Array,
  covariance: Float64Array,
  size: number,
): boolean {
  const margin = thresholdCovariance.slice();
  addScaled(margin, covariance, -1);
  // Both matrices are singular after an average reference.
  const ridge =
    NULL_SPACE_TOLERANCE * Math.max(...range(size).map((index) => covariance[index * (size + 1)]));
  for (let index = 0; index < size; index++) margin[index * (size + 1)] += ridge;
  return isAllFinite(margin) && new CholeskyDecomposition(toMatrix(margin, size)).isPositiveDefinite();
}

/**
 * Returns the matrix that replaces the components of a window that exceed their thresholds by their expectation given
 * the other components, or undefined if there are none.
 */
function computeReconstruction(
  { covariance, thresholds }: AsrCalibration,
  windowCovariance: Matrix,
): Float64Array | undefined {
  const { values, vectors } = decomposeSymmetric(windowCovariance);
  const projections = multiplyMatrices(vectors, thresholds.transpose());
  const keptComponents = range(values.length).filter(
    (component) =>
      component >= Math.round(MAX_REMOVED_FRACTION * values.length) ||
      values[component] <= NULL_SPACE_TOLERANCE * values[0] ||
      values[component] < sum(projections.getRow(component).map((value) => value * value)),
  );
  if (keptComponents.length === values.length) return undefined;
  // With the kept axes K and the clean covariance C, this is C Kᵀ (K C Kᵀ)⁺ K.
  const keptAxes = vectors.subMatrixRow(keptComponents);
  const crossCovariance = multiplyMatrices(covariance, keptAxes.transpose());
  const minVariance = NULL_SPACE_TOLERANCE * covariance.trace();
  const pseudoinverse = mapEigenvalues(multiplyMatrices(keptAxes, crossCovariance), (variances) =>
    variances.map((variance) => (variance > minVariance ? 1 / variance : 0)),
  );
  return toRowMajor(multiplyMatrices(multiplyMatrices(crossCovariance, pseudoinverse), keptAxes));
}

function applyReconstruction(matrix: Float64Array | undefined, inputs: Float64Array[]): Float64Array[] {
  if (!matrix) return inputs;
  const outputs = inputs.map((row) => new Float64Array(row.length));
  mixRows([{ inputs, outputs }], { matrix, offsets: new Float64Array(inputs.length) });
  return outputs;
}

/**
 * Applies ASR to one contiguous signal. After each step it estimates a reconstruction from the last window, and
 * blends from the previous one to it over the step that ends at the window's center.
 */
export class AsrReconstructor {
  readonly #calibration: AsrCalibration;
  /** Tᵀ T for the thresholds T. Its quadratic form is the threshold on the variance in a direction. */
  readonly #thresholdCovariance: Float64Array;
  readonly #stepLength: number;
  readonly #weighting: CausalIirFilter;
  readonly #input: SampleBuffer;
  /** The sums of x xᵀ over each step of the current window. */
  readonly #steps: { products: Float64Array; sampleCount: number }[] = [];
  #analyzedCount = 0;
  #emittedCount = 0;
  #reconstruction: Float64Array | undefined;

  constructor(calibration: AsrCalibration, sampleRate: number) {
    this.#calibration = calibration;
    this.#thresholdCovariance = computeRowProducts(
      calibration.thresholds
        .transpose()
        .to2DArray()
        .map((row) => Float64Array.from(row)),
    );
    this.#stepLength = getStepLength(sampleRate);
    this.#weighting = new CausalIirFilter(designSpectralWeighting(sampleRate));
    this.#input = new SampleBuffer(calibration.covariance.rows);
  }

  /** Takes one row per channel, and appends the samples that are now final to `output`. */
  push(rows: Float64Array[], output: SampleBuffer): void {
    this.#input.append(rows);
    while (this.#analyzedCount + this.#stepLength <= this.#input.end) {
      this.#analyzeStep(
        this.#analyzedCount + this.#stepLength,
        this.#analyzedCount - (LOOKAHEAD_STEPS - 1) * this.#stepLength,
        output,
      );
    }
    this.#input.discardBefore(this.#emittedCount);
  }

  /** Appends the remaining samples to `output`, at the end of the signal. */
  flush(output: SampleBuffer): void {
    const { end } = this.#input;
    if (this.#analyzedCount < end)
      this.#analyzeStep(end, Math.min(this.#emittedCount + this.#stepLength, end), output);
    this.#emitSamples(end, this.#reconstruction, output);
  }

  #analyzeStep(end: number, emitEnd: number, output: SampleBuffer): void {
    const pairs = this.#input
      .getRows(this.#analyzedCount, end)
      .map((input) => ({ input, output: new Float64Array(input.length) }));
    this.#weighting.push(pairs);
    this.#steps.push({
      products: computeRowProducts(pairs.map((pair) => pair.output)),
      sampleCount: end - this.#analyzedCount,
    });
    if (this.#steps.length > STEPS_PER_WINDOW) this.#steps.shift();
    this.#analyzedCount = end;

    const sampleCount = sum(this.#steps.map((step) => step.sampleCount));
    const covariance = new Float64Array(pairs.length ** 2);
    for (const { products } of this.#steps) addScaled(covariance, products, 1 / sampleCount);
    const reconstruction = isBelowThresholds(this.#thresholdCovariance, covariance, pairs.length)
      ? undefined
      : computeReconstruction(this.#calibration, toMatrix(covariance, pairs.length));
    this.#emitSamples(emitEnd, reconstruction, output);
    this.#reconstruction = reconstruction;
  }

  /** Emits up to `end`, blending from the current reconstruction to `next` with a raised cosine. */
  #emitSamples(end: number, next: Float64Array | undefined, output: SampleBuffer): void {
    const length = end - this.#emittedCount;
    if (length <= 0) return;
    const inputs = this.#input.getRows(this.#emittedCount, end);
    const current = applyReconstruction(this.#reconstruction, inputs);
    this.#emittedCount = end;
    if (next === this.#reconstruction) {
      output.append(current);
      return;
    }
    const weights = new Float64Array(length).map(
      (_, index) => (1 - Math.cos((Math.PI * (index + 1)) / length)) / 2,
    );
    const blendRow = (row: Float64Array, channel: number) =>
      row.map((value, index) => current[channel][index] + weights[index] * (value - current[channel][index]));
    output.append(applyReconstruction(next, inputs).map(blendRow));
  }
}
