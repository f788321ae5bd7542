import type { KernelContext } from '../../runtime/kernel-context';
import { type Geometry, transposeGeometry } from '../geometry';
import type {
  ConvolutionMethod,
  FilterGradientOperands,
  ForwardOperands,
  InputGradientOperands,
} from './method';
import { patchesMethod } from './patches';
import { computeInputGradientByPhases } from './phases';
import { pointwiseMethod } from './pointwise';
import { positionsMethod } from './positions';
import { slidingMethod } from './sliding';
import { winogradMethod } from './winograd';

const METHODS = [pointwiseMethod, patchesMethod, positionsMethod, slidingMethod, winogradMethod];

/** Returns the method with the lowest estimated cost. It measures no time, so that runs are reproducible bit for bit. */
function selectMethod(geometry: Geometry, isFilterConstant = false): ConvolutionMethod {
  const costs = METHODS.map((method) => method.estimateCost(geometry, isFilterConstant));
  return METHODS[costs.indexOf(Math.min(...costs))];
}

/** Writes the convolution of `x` and `filter` to `y`, with the cheapest method. */
export function computeConvolution(
  context: KernelContext,
  geometry: Geometry,
  operands: ForwardOperands,
): void {
  selectMethod(geometry, operands.constantTensor !== undefined).convolve(context, geometry, operands);
}

/** Writes the gradient of a convolution's input to `dx`. */
export function computeInputGradient(
  context: KernelContext,
  geometry: Geometry,
  operands: InputGradientOperands,
): void {
  const isStrided = geometry.axes.some(({ stride }) => stride > 1);
  const method = selectMethod(isStrided ? geometry : transposeGeometry(geometry));
  if (!method.tryComputeInputGradient?.(context, geometry, operands))
    computeInputGradientByPhases(context, geometry, operands, computeConvolution);
}

/** Writes the gradient of a convolution's filter to `dFilter`. */
export function computeFilterGradient(
  context: KernelContext,
  geometry: Geometry,
  operands: FilterGradientOperands,
): void {
  selectMethod(geometry).computeFilterGradient(context, geometry, operands);
}
