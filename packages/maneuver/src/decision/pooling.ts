import { fitLogitScaling } from '@mi/core';

/** A logarithmic opinion pool: probabilities proportional to exp(offset) times the product of (p + floor)^weight. */
export interface Pooling {
  /** One exponent per member. */
  weights: number[];
  /** One per class. */
  offsets: number[];
  /** Added to each probability, which bounds the effect of one member's near-zero probability. */
  floor: number;
}

/** The members' probabilities for one held-out example. */
export interface PoolingRow {
  /** [memberCount][classCount]. */
  memberProbabilities: readonly Float64Array[];
  classIndex: number;
  weight: number;
}

/** The inverse prior variance of the calibration's inverse temperature. */
const PRIOR_PRECISION = 100;

/** Writes the members' normalized geometric mean, which is positive for every class. */
export function computeGeometricMean(
  memberProbabilities: readonly Float64Array[],
  output: Float64Array,
): Float64Array {
  const memberCount = memberProbabilities.length;
  let total = 0;
  for (let classIndex = 0; classIndex < output.length; classIndex++) {
    let product = 1;
    for (let member = 0; member < memberCount; member++) product *= memberProbabilities[member][classIndex];
    output[classIndex] =
      (memberCount === 2 ? Math.sqrt(product) : product ** (1 / memberCount)) + Number.MIN_VALUE;
    total += output[classIndex];
  }
  for (let classIndex = 0; classIndex < output.length; classIndex++) output[classIndex] /= total;
  return output;
}

/** Writes the logits of the pooled class probabilities. */
export function computePooledLogits(
  { weights, offsets, floor }: Pooling,
  memberProbabilities: readonly Float64Array[],
  output: Float64Array,
): Float64Array {
  for (let classIndex = 0; classIndex < output.length; classIndex++) {
    let logit = offsets[classIndex];
    for (let member = 0; member < weights.length; member++) {
      logit += weights[member] * Math.log(memberProbabilities[member][classIndex] + floor);
    }
    output[classIndex] = logit;
  }
  return output;
}

/** Replaces logits by their softmax. */
export function applySoftmax(values: Float64Array): Float64Array {
  let maxLogit = -Infinity;
  for (let index = 0; index < values.length; index++) if (values[index] > maxLogit) maxLogit = values[index];
  let total = 0;
  for (let index = 0; index < values.length; index++) {
    values[index] = values[index] === maxLogit ? 1 : Math.exp(values[index] - maxLogit);
    total += values[index];
  }
  for (let index = 0; index < values.length; index++) values[index] /= total;
  return values;
}

/**
 * Calibrates a pooling on held-out rows, by temperature scaling. The members' relative weights are kept, since
 * fitted ones favor the members that transfer worst to other drivers.
 */
export function calibratePooling(rows: readonly PoolingRow[], pooling: Pooling): Pooling {
  const classCount = pooling.offsets.length;
  const logits = new Float64Array(rows.length * classCount);
  const weightedTargets = new Float64Array(logits.length);
  for (const [index, { memberProbabilities, classIndex, weight }] of rows.entries()) {
    computePooledLogits(
      pooling,
      memberProbabilities,
      logits.subarray(index * classCount, (index + 1) * classCount),
    );
    weightedTargets[index * classCount + classIndex] = weight;
  }
  const { scale } = fitLogitScaling(logits, weightedTargets, classCount, {
    priorPrecision: PRIOR_PRECISION,
  });
  return {
    weights: pooling.weights.map((weight) => scale * weight),
    offsets: pooling.offsets.map((offset) => scale * offset),
    floor: pooling.floor,
  };
}
