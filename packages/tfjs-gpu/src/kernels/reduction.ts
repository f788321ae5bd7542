import { countElements } from '@mi/core';
import * as tf from '@tensorflow/tfjs';
import { emitTranspose } from '../compute/layout';
import { emitTotal, type Reduction } from '../compute/reduction';
import { emitSoftmax } from '../compute/softmax';
import { reshapeOperand } from '../program/operand';
import type { Inputs, Kernel, KernelTable } from './kernel';

type Attributes = Partial<tf.SumAttrs & tf.MaxAttrs>;

function createReductionKernel(label: string, operator: Reduction['operator'], expression?: string): Kernel {
  return (builder, { x }: Inputs<'x'>, { axis, reductionIndices, keepDims }: Attributes) => {
    if (x.dtype !== 'float32') return undefined;
    const allAxes = [...x.shape.keys()];
    const requestedAxes = tf.util.parseAxisParam((axis ?? reductionIndices) as number[], x.shape);
    const reducedAxes = allAxes.filter((index) => requestedAxes.includes(index));
    const keptAxes = allAxes.filter((index) => !requestedAxes.includes(index));
    const getSizes = (axes: number[]) => axes.map((index) => x.shape[index]);
    const outerAxes = keptAxes.filter((index) => index < reducedAxes[reducedAxes.length - 1]);
    const axisGroups = [outerAxes, reducedAxes, keptAxes.slice(outerAxes.length)];
    const shape = axisGroups.map((axes) => countElements(getSizes(axes))) as Reduction['shape'];
    const grouped = reshapeOperand(emitTranspose(builder, x, axisGroups.flat()), shape);
    const reduction = { label, shape, operator, inputs: { x: grouped }, floats: { count: shape[1] } };
    const total = shape[1] === 1 ? grouped : emitTotal(builder, reduction, 'x', expression);
    return reshapeOperand(
      total,
      keepDims ? x.shape.map((size, index) => (keptAxes.includes(index) ? size : 1)) : getSizes(keptAxes),
    );
  };
}

/** The float32 reductions and softmax. */
export const reductionKernels: KernelTable = {
  Max: createReductionKernel('Max', 'max'),
  Mean: createReductionKernel('Mean', 'sum', 'total0 / args.count'),
  Min: createReductionKernel('Min', 'min'),
  Softmax: (builder, { logits }: Inputs<'logits'>) =>
    logits.dtype === 'float32' ? emitSoftmax(builder, logits) : undefined,
  Sum: createReductionKernel('Sum', 'sum'),
};
