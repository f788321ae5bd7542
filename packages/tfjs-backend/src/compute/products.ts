import { GemmMode } from '@mi/kernels';
import type * as tf from '@tensorflow/tfjs';
import {
  type EpilogueFields,
  writeEpilogue,
  writeEpilogueArguments,
  writeSumProductsArguments,
} from '../generated/kernels';
import type { KernelContext } from '../runtime/kernel-context';
import type { Address } from '../runtime/tensor-data';
import { computeSlabSize, computeTargetItemCount, MULTIPLIES_PER_CYCLE, splitResult } from './blocking';
import { MAX_MEMORY_BOUND_ROW_COUNT, prepareWeights } from './packing';
import { sumPartialResults } from './reduce';

/** `relu(product + bias + residual)`. An address of 0 omits its term. */
export type Epilogue = EpilogueFields;

/** One product of a sum, in the layout of `ProductTerm` in assembly/products.ts. */
export type ProductTerm = [a: Address, b: Address, innerCount: number];

/** Several m x n results, each a sum of products. Strides are in bytes. */
export interface ProductSums {
  mode: number;
  m: number;
  n: number;
  /** The terms of each result. */
  sums: ProductTerm[][];
  aStride: number;
  bStride: number;
  c: Address;
  cStride: number;
  /** The distance between consecutive results. */
  resultStride: number;
  epilogue?: Epilogue;
}

/** c = a b for an m x k and a k x n matrix, after the transposes in `mode`. */
export interface Product {
  mode: number;
  m: number;
  n: number;
  k: number;
  a: Address;
  b: Address;
  c: Address;
  /** The row stride of `a` in bytes; dense by default. `b` and `c` are always dense. */
  aStride?: number;
  epilogue?: Epilogue;
  /** The tensor of `b`, if it will be used again unchanged. */
  constantTensor?: tf.TensorInfo;
}

/** The epilogue that leaves a product unchanged. */
export const NO_EPILOGUE: Epilogue = { bias: 0, residual: 0, relu: false };

const MIN_SLAB_INNER_COUNT = 256;

/** Estimates a product's time in multiplications. With few rows, that is the time to read the right operand. */
function estimateCost(m: number, n: number, k: number): number {
  return Math.max(m, MAX_MEMORY_BOUND_ROW_COUNT) * n * k;
}

/** Computes every result of `products` in one job. */
export function sumProducts(context: KernelContext, products: ProductSums): void {
  const { mode, m, n, sums, aStride, bStride, c, cStride, resultStride, epilogue = NO_EPILOGUE } = products;
  const termStarts = [0];
  const terms: number[] = [];
  let totalInnerCount = 0;
  for (const sum of sums) {
    for (const term of sum) {
      if (term[2] > 0) terms.push(...term);
      totalInnerCount += term[2];
    }
    termStarts.push(terms.length / 3);
  }
  // With a short inner axis, the time is dominated by writing the result.
  const cost = estimateCost(m, n, Math.max(totalInnerCount, 16));
  const block = splitResult(m, n, computeTargetItemCount(cost) / sums.length);
  context.runJob(
    context.exports.sumProducts,
    { itemCount: sums.length * block.blockCount, cycleCount: cost / MULTIPLIES_PER_CYCLE },
    writeSumProductsArguments(context.arena, {
      mode,
      m,
      n,
      blockRowCount: block.rowCount,
      blockColumnCount: block.columnCount,
      termStarts: context.writeIntegers(termStarts),
      terms: context.writeIntegers(terms),
      aStride,
      bStride,
      c,
      cStride,
      resultStride,
      epilogue: writeEpilogue(context.arena, epilogue),
    }),
  );
}

/** Computes one product. If its result is too small to split among threads, its inner axis is split. */
export function multiplyMatrices(context: KernelContext, product: Product): void {
  const { m, n, k, a, c, epilogue, constantTensor } = product;
  const aMode = product.mode & GemmMode.transposeA;
  const aStride = product.aStride ?? 4 * (aMode ? m : k);
  const targetItemCount = computeTargetItemCount(estimateCost(m, n, k));
  // Partial results are cheap only if they are small relative to the operands.
  const minInnerCount = Math.max(MIN_SLAB_INNER_COUNT, 8 * Math.min(m, n));
  const slabInnerCount = computeSlabSize(k, targetItemCount / splitResult(m, n, 1).blockCount, minInnerCount);
  const slabCount = Math.max(Math.ceil(k / slabInnerCount), 1);
  const { rowCount } = splitResult(m, n, targetItemCount / slabCount);
  const matrix = {
    address: product.b,
    k,
    n,
    isTransposed: (product.mode & GemmMode.transposeB) !== 0,
    constantTensor,
  };
  const b = prepareWeights(context, matrix, m, m / rowCount);
  const sums = Array.from({ length: slabCount }, (_, slabIndex): ProductTerm[] => {
    const start = slabIndex * slabInnerCount;
    return [
      [
        a + start * (aMode ? aStride : 4),
        b.address + start * b.innerStride,
        Math.min(slabInnerCount, k - start),
      ],
    ];
  });
  sumPartialResults(context, slabCount, m * n, c, (partialSums) =>
    sumProducts(context, {
      mode: aMode | b.mode,
      m,
      n,
      sums,
      aStride,
      bStride: b.stride,
      c: partialSums,
      cStride: 4 * n,
      resultStride: 4 * m * n,
      epilogue: slabCount === 1 ? epilogue : undefined,
    }),
  );
  if (slabCount === 1 || epilogue === undefined) return;
  const args = { epilogue: writeEpilogue(context.arena, epilogue), y: c, columnCount: n };
  context.runJob(
    context.exports.applyEpilogueToRows,
    { itemCount: m, cycleCount: (m * n) / 2 },
    writeEpilogueArguments(context.arena, args),
  );
}
