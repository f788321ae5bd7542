import { countElements, range } from '@mi/core';
import { GemmMode } from '@mi/kernels';
import * as tf from '@tensorflow/tfjs';
import type { Inputs } from '../runtime/define-kernel';
import type { HeapTensor, KernelContext } from '../runtime/kernel-context';
import type { Address } from '../runtime/tensor-data';
import { multiplyMatrices, type ProductTerm, sumProducts } from './products';
import { createBroadcastView } from './strided';

/** Returns the address of each matrix of `x`, broadcast to `batchShape`. */
function listMatrixAddresses(context: KernelContext, x: tf.TensorInfo, batchShape: number[]): Address[] {
  const { address, strides } = createBroadcastView(context.getAddress(x), x.shape, batchShape.length + 2);
  return batchShape.reduce(
    (starts, size, axis) =>
      starts.flatMap((start) => range(size).map((index) => start + 4 * index * strides[axis])),
    [address],
  );
}

/** Multiplies the matrices of `a` and `b`, with broadcasting. Returns undefined for shapes that `cpu` must reject. */
export function multiplyBatches(
  context: KernelContext,
  { a, b }: Inputs<'a' | 'b'>,
  { transposeA, transposeB }: tf.BatchMatMulAttrs,
): HeapTensor | undefined {
  const [m, k] = transposeA ? a.shape.slice(-2).reverse() : a.shape.slice(-2);
  const [bInnerCount, n] = transposeB ? b.shape.slice(-2).reverse() : b.shape.slice(-2);
  if (k !== bInnerCount || k === undefined || n === undefined) return undefined;
  const mode = (transposeA ? GemmMode.transposeA : 0) | (transposeB ? GemmMode.transposeB : 0);
  const batchShape = tf.broadcast_util.assertAndGetBroadcastShape(a.shape.slice(0, -2), b.shape.slice(0, -2));
  const batchSize = countElements(batchShape);
  const y = context.createOutput([...batchShape, m, n]);
  if (batchSize === 1 || (countElements(b.shape) === k * n && !transposeA)) {
    multiplyMatrices(context, {
      mode,
      m: batchSize * m,
      n,
      k,
      a: context.getAddress(a),
      b: context.getAddress(b),
      c: y.address,
    });
    return y;
  }
  const bAddresses = listMatrixAddresses(context, b, batchShape);
  const sums = listMatrixAddresses(context, a, batchShape).map((aAddress, index): ProductTerm[] => [
    [aAddress, bAddresses[index], k],
  ]);
  sumProducts(context, {
    mode,
    m,
    n,
    sums,
    aStride: 4 * (transposeA ? m : k),
    bStride: 4 * (transposeB ? k : n),
    c: y.address,
    cStride: 4 * n,
    resultStride: 4 * m * n,
  });
  return y;
}
