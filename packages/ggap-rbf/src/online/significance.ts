import { type Array1d, readOptions, rule, toDense } from '@mi/core';
import { createDensityRule, createLogOverlap, type Density, type LogOverlap } from './density';

/** One hidden neuron, which adds `weights` times exp(-|x - center|^2 / width^2) to the outputs. */
export interface Neuron<Values extends Array1d = number[]> {
  center: Values;
  width: number;
  weights: Values;
}

/** Options of {@link significance}. */
export interface SignificanceOptions {
  /** The q of the q-norm. The default is 2. */
  norm?: number;
}

/** Creates the rule of the `norm` option. */
export const createNormRule = () => rule.number({ above: 0 });

/** ln of the q-norm of `values` from `start` on. */
export function computeLogNorm(values: Float64Array, start: number, q: number): number {
  let maxMagnitude = 0;
  for (let index = start; index < values.length; index++)
    maxMagnitude = Math.max(maxMagnitude, Math.abs(values[index]));
  if (maxMagnitude === 0 || start === values.length - 1) return Math.log(maxMagnitude);
  let total = 0;
  for (let index = start; index < values.length; index++) {
    const ratio = Math.abs(values[index]) / maxMagnitude;
    total += q === 2 ? ratio * ratio : ratio ** q;
  }
  return Math.log(maxMagnitude) + Math.log(total) / q;
}

/** Equation 15 with q in its exponent, for a neuron given as its center, width and weights in one array. */
export function computeLogSignificance(
  parameters: Float64Array,
  featureCount: number,
  overlap: LogOverlap,
  q: number,
): number {
  const width = parameters[featureCount];
  return computeLogNorm(parameters, featureCount + 1, q) + overlap(parameters, (width * width) / (2 * q)) / q;
}

function validateAndComputeLogSignificance(
  functionName: string,
  neuron: Neuron<Array1d>,
  density: Density,
  options?: SignificanceOptions,
): number {
  const { norm } = readOptions(functionName, options, { norm: createNormRule().default(2) });
  const fields = { center: rule.required(), width: rule.number({ above: 0 }), weights: rule.required() };
  const checked = rule.object(fields).check(functionName, 'neuron', neuron);
  const center = toDense(functionName, 'neuron.center', checked.center, { rank: 1 }).data;
  const weights = toDense(functionName, 'neuron.weights', checked.weights, { rank: 1 }).data;
  const overlap = createLogOverlap(createDensityRule(center.length).check(functionName, 'density', density));
  return computeLogSignificance(
    Float64Array.from([...center, checked.width, ...weights]),
    center.length,
    overlap,
    norm,
  );
}

/**
 * Computes the q-norm, over inputs drawn from `density`, of the error that removing `neuron` would cause.
 *
 * @param neuron Its center is [featureCount], and its weights are [outputCount].
 * @param density Over the same features, in the same units.
 * @returns The significance, in the units of the weights.
 * @throws `INVALID_INPUT` if the density is invalid or has another number of features.
 */
export function significance(
  neuron: Neuron<Array1d>,
  density: Density,
  options?: SignificanceOptions,
): number {
  return Math.exp(validateAndComputeLogSignificance('significance', neuron, density, options));
}

/** ln of {@link significance}, which stays finite in hundreds of dimensions and far from the density. */
export function logSignificance(
  neuron: Neuron<Array1d>,
  density: Density,
  options?: SignificanceOptions,
): number {
  return validateAndComputeLogSignificance('logSignificance', neuron, density, options);
}
