import { countElements } from '@mi/core';
import { assertShapes, computeConvInfo } from '@mi/tfjs-common';
import { emitConvolution, emitFilterGradient, emitInputGradient } from '../compute/convolution';
import { emitElementwise } from '../compute/elementwise';
import { emitInverseScale, isMixedPrecision } from '../compute/gemm/gradient-scale';
import { emitReduction } from '../compute/reduction';
import type { ProgramBuilder } from '../program/builder';
import { getChannelCount, type Operand, reshapeOperand } from '../program/operand';
import type { FusedKernelTable } from './kernel';

/** Emits the gradient before the ReLU whose output is `y`, and in the same pass the sums for the bias and for scaling. */
function emitOutputGradient(builder: ProgramBuilder, dy: Operand, y: Operand | undefined, hasBias: boolean) {
  if (!hasBias) {
    const operation = {
      label: 'ReLU gradient',
      shape: dy.shape,
      inputs: { dy, y },
      expression: 'select(0.0, dy, y > 0.0)',
    };
    return { gradient: y ? emitElementwise(builder, operation) : dy, dBias: builder.allocate([0]) };
  }
  const matrixShape = [countElements(dy.shape.slice(0, -1)), getChannelCount(dy)];
  const gradient = y ? builder.allocate(dy.shape) : dy;
  const term = y ? 'element' : 'dy';
  const terms = isMixedPrecision(builder) ? [term, `${term} * ${term}`] : [term];
  const totals = terms.map(() => builder.allocate([matrixShape[1]]));
  emitReduction(builder, {
    label: 'Bias gradient',
    shape: [1, matrixShape[0], matrixShape[1]],
    inputs: { dy: reshapeOperand(dy, matrixShape), y: y && reshapeOperand(y, matrixShape) },
    elementOutput: y && {
      destination: reshapeOperand(gradient, matrixShape),
      expression: 'select(Value(), dy, y > Value())',
    },
    terms,
    results: totals.map((destination, index) => ({ destination, expression: `total${index}` })),
  });
  const [dBias, squaredNorms] = totals;
  if (squaredNorms) emitInverseScale(builder, reshapeOperand(gradient, matrixShape), squaredNorms);
  return { gradient, dBias };
}

/** The fused convolution and its gradient. */
export const convolutionKernels: FusedKernelTable<'MiConv' | 'MiConvGrad'> = {
  MiConv(builder, { x, filter, bias, residual }, attributes) {
    const info = computeConvInfo('MiConv', x.shape, filter.shape, attributes);
    assertShapes('MiConv', { bias }, [info.outputChannelCount]);
    assertShapes('MiConv', { residual }, info.outputShape);
    return emitConvolution(builder, info, x, filter, { bias, residual, relu: attributes.relu });
  },

  MiConvGrad(builder, { dy, x, filter, y }, attributes) {
    const { inputGradient, biasGradient = true, filterGradient = true, residual } = attributes;
    const info = computeConvInfo('MiConvGrad', x.shape, filter.shape, attributes);
    assertShapes('MiConvGrad', { dy, y }, info.outputShape);
    const { gradient, dBias } = emitOutputGradient(builder, dy, y, biasGradient);
    const dFilter = filterGradient ? emitFilterGradient(builder, info, x, gradient) : builder.allocate([0]);
    const dx = inputGradient ? emitInputGradient(builder, info, gradient, filter) : builder.allocate([0]);
    if (residual) return [dFilter, dBias, dx, gradient];
    return inputGradient ? [dFilter, dBias, dx] : [dFilter, dBias];
  },
};
