import { computeConvInfo } from '@mi/tfjs-common';
import type * as tf from '@tensorflow/tfjs';
import { BinaryOperation } from '../../../assembly/operations';
import { computeFilterGradient, computeInputGradient } from '../../compute/convolution';
import { applyBinary } from '../../compute/elementwise';
import { createGeometry } from '../../compute/geometry';
import { sumPartialResults, sumRows } from '../../compute/reduce';
import { computeRowLayout } from '../../compute/rows';
import { writeReluGradientArguments } from '../../generated/kernels';
import { defineFusedKernel } from '../../runtime/define-kernel';
import type { HeapTensor, KernelContext } from '../../runtime/kernel-context';
import type { Address } from '../../runtime/tensor-data';

/** Returns the gradient before the ReLU whose output is `y`, if there is one, and writes its sum to `dBias` unless that is 0. */
function backpropagateEpilogue(
  context: KernelContext,
  dy: tf.TensorInfo,
  y: tf.TensorInfo | undefined,
  dBias: Address,
): HeapTensor {
  const { rowCount, columnCount, slabRowCount, slabWorkload } = computeRowLayout(dy);
  if (y === undefined) {
    if (dBias) sumRows(context, rowCount, columnCount, context.getAddress(dy), dBias);
    return context.createAlias(dy);
  }
  if (!dBias) return applyBinary(context, BinaryOperation.WherePositive, dy, y);
  const dx = context.createOutput(dy.shape);
  const operands = { y: context.getAddress(y), dy: context.getAddress(dy), dx: dx.address };
  sumPartialResults(context, slabWorkload.itemCount, columnCount, dBias, (partialSums) =>
    context.runJob(
      context.exports.computeReluGradient,
      { ...slabWorkload, scratchBytes: 4 * columnCount + 32 },
      writeReluGradientArguments(context.arena, {
        ...operands,
        rowCount,
        columnCount,
        slabRowCount,
        partialSums,
      }),
    ),
  );
  return dx;
}

export const convGradKernel = defineFusedKernel('MiConvGrad', (context, { dy, x, filter, y }, attributes) => {
  const { inputGradient, biasGradient = true, filterGradient = true, residual } = attributes;
  const info = computeConvInfo(context.kernelName, x.shape, filter.shape, attributes);
  context.assertShapes({ dy, y }, info.outputShape);
  const geometry = createGeometry(info);
  const dBias = context.createOutput([biasGradient ? info.outputChannelCount : 0]);
  const dProduct = backpropagateEpilogue(context, dy, y, biasGradient ? dBias.address : 0);
  const dFilter = context.createOutput(filterGradient ? filter.shape : [0]);
  if (filterGradient)
    computeFilterGradient(context, geometry, {
      x: context.getAddress(x),
      dy: dProduct.address,
      dFilter: dFilter.address,
    });
  const dx = context.createOutput(inputGradient ? x.shape : [0]);
  if (inputGradient)
    computeInputGradient(context, geometry, {
      dy: dProduct.address,
      filter: context.getAddress(filter),
      dx: dx.address,
    });
  if (residual) return [dFilter, dBias, dx, dProduct];
  return inputGradient ? [dFilter, dBias, dx] : [dFilter, dBias];
});
