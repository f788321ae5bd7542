import { GemmMode } from '@mi/kernels';
import type * as tf from '@tensorflow/tfjs';
import { writePackMatrixArguments } from '../generated/kernels';
import type { KernelContext } from '../runtime/kernel-context';
import type { Address } from '../runtime/tensor-data';
import { PANEL_WIDTH, roundUpToOddCacheLines } from './blocking';

/** A dense k x n right operand, or its transpose. */
export interface WeightMatrix {
  address: Address;
  k: number;
  n: number;
  isTransposed?: boolean;
  /** The matrix's tensor, if it will be used again unchanged. */
  constantTensor?: tf.TensorInfo;
}

/** A right operand as the product reads it. Strides are in bytes. */
export interface RightOperand {
  address: Address;
  /** The operand's bits of `GemmMode`. */
  mode: number;
  /** The product's `bStride`. */
  stride: number;
  /** The distance between consecutive indices of the inner axis. */
  innerStride: number;
}

/** Up to this many rows, a product is bound by reading its right operand, and a BLAS is no faster. */
export const MAX_MEMORY_BOUND_ROW_COUNT = 8;

const BLOCK_INNER_COUNT = 64;
const BLOCK_COLUMN_COUNT = 128;
// With fewer uses, each product packs its own block while that is in the cache.
const MIN_USE_COUNT = 4;

/** Describes `matrix` in place. */
export function describeMatrix({ address, k, n, isTransposed }: WeightMatrix): RightOperand {
  if (isTransposed) return { address, mode: GemmMode.transposeB, stride: 4 * k, innerStride: 4 };
  return { address, mode: 0, stride: 4 * n, innerStride: 4 * n };
}

/** Copies `matrix` into the panels that the product reads. The copy of a constant is cached with its tensor. */
export function packMatrix(context: KernelContext, matrix: WeightMatrix): RightOperand {
  const { k, n, constantTensor } = matrix;
  const source = describeMatrix(matrix);
  const panelStride = roundUpToOddCacheLines(4 * PANEL_WIDTH * k);
  const workload = {
    itemCount: Math.ceil(k / BLOCK_INNER_COUNT) * Math.ceil(n / BLOCK_COLUMN_COUNT),
    cycleCount: (k * n) / 2,
  };
  const address = context.deriveBlock(
    constantTensor,
    `panels ${k} x ${n}`,
    Math.ceil(n / PANEL_WIDTH) * panelStride,
    (panels) =>
      context.runJob(
        context.exports.packMatrix,
        workload,
        writePackMatrixArguments(context.arena, {
          mode: source.mode,
          k,
          n,
          b: source.address,
          bStride: source.stride,
          panels,
          panelStride,
          blockInnerCount: BLOCK_INNER_COUNT,
          blockColumnCount: BLOCK_COLUMN_COUNT,
        }),
      ),
  );
  return { address, mode: GemmMode.packedB, stride: panelStride, innerStride: 4 * PANEL_WIDTH };
}

/**
 * Packs `matrix` if that saves time, and otherwise describes it in place.
 * @param rowCount The rows of the left operand per product.
 * @param useCount The number of products that read each weight.
 */
export function prepareWeights(
  context: KernelContext,
  matrix: WeightMatrix,
  rowCount: number,
  useCount: number,
): RightOperand {
  const prefersBlas = context.usesBlas && rowCount > MAX_MEMORY_BOUND_ROW_COUNT;
  const isReused = matrix.constantTensor !== undefined || useCount >= MIN_USE_COUNT;
  return isReused && !prefersBlas && matrix.n > PANEL_WIDTH
    ? packMatrix(context, matrix)
    : describeMatrix(matrix);
}
