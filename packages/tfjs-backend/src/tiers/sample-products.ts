import { Random } from '@mi/core';
import { GemmMode } from '@mi/kernels';
import { multiplyMatrices } from '../compute/products';
import { SimdBackend } from '../runtime/backend';
import type { Executor } from '../runtime/executor';
import { KernelContext } from '../runtime/kernel-context';

/** The sizes m, n and k of a product. */
type ProductShape = readonly [m: number, n: number, k: number];

// Implementations have separate code for small products, for partial tiles and for each pair of transposes.
const SAMPLE_SHAPES: ProductShape[] = [
  [7, 141, 99],
  [33, 39, 67],
  [250, 141, 400],
];
const SAMPLE_MODES = [0, GemmMode.transposeA, GemmMode.transposeB, GemmMode.transposeA | GemmMode.transposeB];

/**
 * Creates seeded operands in the heap of `executor`.
 * @param isExact Whether to use small integers, whose products every correct kernel computes exactly.
 * @returns A function that multiplies them in a `GemmMode`, and returns a view of the result.
 */
export function createSampleProduct(
  executor: Executor,
  [m, n, k]: ProductShape,
  isExact: boolean,
): (mode: number) => Float32Array {
  const backend = new SimdBackend(executor);
  const { workspace, kernels } = executor;
  const random = new Random(1);
  const [a, b] = [m * k, k * n].map((length) =>
    workspace.copy(
      Float32Array,
      new Float32Array(length).map(() => (isExact ? random.integer(9) - 4 : random.uniform(-1, 1))),
    ),
  );
  const c = workspace.allocate(4 * m * n);
  return (mode) => {
    const context = new KernelContext(backend, 'useSimdBackend');
    multiplyMatrices(context, { mode, m, n, k, a, b, c });
    context.releaseAllExcept([]);
    return kernels.heap.view(Float32Array, c, m * n);
  };
}

/**
 * Computes a fixed set of products of several shapes in every transposition.
 * @param isExact Whether the operands are small integers.
 */
export function computeSampleProducts(executor: Executor, isExact: boolean): Float32Array[] {
  return SAMPLE_SHAPES.flatMap((shape) => {
    const multiply = createSampleProduct(executor, shape, isExact);
    return SAMPLE_MODES.map((mode) => multiply(mode).slice());
  });
}

/** Returns whether two results of {@link computeSampleProducts} are identical. */
export function areProductsEqual(first: Float32Array[], second: Float32Array[]): boolean {
  return first.every((product, productIndex) =>
    product.every((value, index) => value === second[productIndex][index]),
  );
}
