import { countElements } from '@mi/core';
import type { ProgramBuilder } from '../program/builder';
import { getChannelCount, type Operand, reshapeOperand } from '../program/operand';
import { emitElementwise } from './elementwise';
import { emitTotal, type Reduction } from './reduction';

/** Returns the shape that reduces over the last axis of `x`. */
export function getRowReductionShape(x: Operand): Reduction['shape'] {
  return [countElements(x.shape.slice(0, -1)), getChannelCount(x), 1];
}

/** Emits the softmax of `scale * logits` over the last axis, for a positive `scale`. */
export function emitSoftmax(builder: ProgramBuilder, logits: Operand, scale = 1): Operand {
  const shape = getRowReductionShape(logits);
  const x = reshapeOperand(logits, shape);
  const sharedFields = { label: 'Softmax', shape, floats: { scale } };
  const maximum = emitTotal(builder, { ...sharedFields, operator: 'max', inputs: { x } }, 'x');
  const exponentialExpression = 'exp(args.scale * (x - maximum))';
  const total = emitTotal(builder, { ...sharedFields, inputs: { x, maximum } }, exponentialExpression);
  const probabilities = emitElementwise(builder, {
    ...sharedFields,
    inputs: { x, maximum, total },
    expression: `${exponentialExpression} / total`,
  });
  return reshapeOperand(probabilities, logits.shape);
}

/** Emits the gradient of {@link emitSoftmax} with respect to `logits`, from its result. */
export function emitSoftmaxGradient(
  builder: ProgramBuilder,
  gradient: Operand,
  probabilities: Operand,
  scale: number,
): Operand {
  const shape = getRowReductionShape(gradient);
  const inputs = { dy: reshapeOperand(gradient, shape), y: reshapeOperand(probabilities, shape) };
  const sharedFields = { label: 'Softmax gradient', shape, floats: { scale } };
  const total = emitTotal(builder, { ...sharedFields, inputs }, 'dy * y');
  const dx = emitElementwise(builder, {
    ...sharedFields,
    inputs: { ...inputs, total },
    expression: 'args.scale * y * (dy - total)',
  });
  return reshapeOperand(dx, gradient.shape);
}
