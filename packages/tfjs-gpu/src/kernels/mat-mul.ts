import { countElements } from '@mi/core';
import * as tf from '@tensorflow/tfjs';
import { emitMatrixProduct } from '../compute/matrix-product';
import type { ProgramBuilder } from '../program/builder';
import { type Operand, reshapeOperand } from '../program/operand';
import type { Inputs, KernelTable } from './kernel';

function emitBatchMatMul(
  builder: ProgramBuilder,
  { a, b }: Inputs<'a' | 'b'>,
  { transposeA, transposeB }: tf.BatchMatMulAttrs,
): Operand | undefined {
  const batchShapes = [a.shape.slice(0, -2), b.shape.slice(0, -2)];
  const batchShape = tf.backend_util.assertAndGetBroadcastShape(batchShapes[0], batchShapes[1]);
  const isSupported =
    a.dtype === 'float32' &&
    b.dtype === 'float32' &&
    a.shape.at(transposeA ? -2 : -1) === b.shape.at(transposeB ? -1 : -2) &&
    batchShapes.every((shape) => [1, countElements(batchShape)].includes(countElements(shape)));
  if (!isSupported) return undefined;
  const product = emitMatrixProduct(builder, a, b, { transposeLeft: transposeA, transposeRight: transposeB });
  return reshapeOperand(product, [...batchShape, ...product.shape.slice(-2)]);
}

/** The float32 matrix product. Partly broadcast batches are left to the stock backend. */
export const matMulKernels: KernelTable = { BatchMatMul: emitBatchMatMul };
