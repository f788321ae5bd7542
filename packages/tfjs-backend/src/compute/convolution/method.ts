import type * as tf from '@tensorflow/tfjs';
import type { KernelContext } from '../../runtime/kernel-context';
import type { Address } from '../../runtime/tensor-data';
import type { Geometry } from '../geometry';
import type { Epilogue } from '../products';

/** The operands of `y = epilogue(conv(x, filter))`. */
export interface ForwardOperands {
  x: Address;
  /** [depth taps, height taps, width taps, input channels, output channels]. */
  filter: Address;
  y: Address;
  epilogue?: Epilogue;
  /** The filter's tensor, if it will be used again unchanged. */
  constantTensor?: tf.TensorInfo;
}

/** The operands of the input gradient, which is written to `dx`. */
export interface InputGradientOperands {
  dy: Address;
  filter: Address;
  dx: Address;
}

/** The operands of the filter gradient, which is written to `dFilter`. */
export interface FilterGradientOperands {
  x: Address;
  dy: Address;
  dFilter: Address;
}

/** One algorithm for convolution. */
export interface ConvolutionMethod {
  /** Estimates its time, in multiplications of a large product. Returns Infinity where it does not apply. */
  estimateCost(geometry: Geometry, isFilterConstant: boolean): number;
  convolve(context: KernelContext, geometry: Geometry, operands: ForwardOperands): void;
  computeFilterGradient(context: KernelContext, geometry: Geometry, operands: FilterGradientOperands): void;
  /** If it is missing or returns false, the gradient is computed by forward convolutions. */
  tryComputeInputGradient?(
    context: KernelContext,
    geometry: Geometry,
    operands: InputGradientOperands,
  ): boolean;
}

/** The cost of reading one weight from memory or packing it, in multiplications. */
export const WEIGHT_COST = 6;
/** The fixed cost of one product, in multiplications. */
export const TERM_COST = 8000;
