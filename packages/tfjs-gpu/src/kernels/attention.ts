import { type AttentionInfo, assertShapes, computeAttentionInfo } from '@mi/tfjs-common';
import { emitTranspose } from '../compute/layout';
import { emitMatrixProduct } from '../compute/matrix-product';
import { emitSoftmax, emitSoftmaxGradient } from '../compute/softmax';
import type { ProgramBuilder } from '../program/builder';
import { type Operand, reshapeOperand } from '../program/operand';
import type { FusedKernelTable } from './kernel';

const STEP_HEAD_PERMUTATION = [0, 2, 1, 3];

/** Rearranges `[batch, steps, features]` to `[batch, heads, steps, headSize]`. */
function splitHeads(
  builder: ProgramBuilder,
  x: Operand,
  { batchSize, headCount, headSize }: AttentionInfo,
): Operand {
  return emitTranspose(
    builder,
    reshapeOperand(x, [batchSize, x.shape[1], headCount, headSize]),
    STEP_HEAD_PERMUTATION,
  );
}

function mergeHeads(builder: ProgramBuilder, x: Operand): Operand {
  const [batchSize, headCount, stepCount, headSize] = x.shape;
  return reshapeOperand(emitTranspose(builder, x, STEP_HEAD_PERMUTATION), [
    batchSize,
    stepCount,
    headCount * headSize,
  ]);
}

/** Emits the inputs by head and the attention weights, `[batch, heads, queries, keys]`. */
function emitAttentionWeights(
  builder: ProgramBuilder,
  inputs: Record<'query' | 'key' | 'value', Operand>,
  info: AttentionInfo,
) {
  const [query, key, value] = [inputs.query, inputs.key, inputs.value].map((x) =>
    splitHeads(builder, x, info),
  );
  const scale = 1 / Math.sqrt(info.headSize);
  const weights = builder.memoize(['attention weights', query, key], () =>
    emitSoftmax(builder, emitMatrixProduct(builder, query, key, { transposeRight: true }), scale),
  );
  return { query, key, value, weights, scale };
}

/** Multi-head attention and its gradient. */
export const attentionKernels: FusedKernelTable<'MiAttention' | 'MiAttentionGrad'> = {
  MiAttention(builder, inputs, { heads }) {
    const { weights, value } = emitAttentionWeights(
      builder,
      inputs,
      computeAttentionInfo('MiAttention', inputs, heads),
    );
    return mergeHeads(builder, emitMatrixProduct(builder, weights, value));
  },

  MiAttentionGrad(builder, inputs, { heads }) {
    const info = computeAttentionInfo('MiAttentionGrad', inputs, heads);
    assertShapes('MiAttentionGrad', { dy: inputs.dy }, inputs.query.shape);
    const { query, key, value, weights, scale } = emitAttentionWeights(builder, inputs, info);
    const dy = splitHeads(builder, inputs.dy, info);
    const dWeights = emitMatrixProduct(builder, dy, value, { transposeRight: true });
    const dScores = emitSoftmaxGradient(builder, dWeights, weights, scale);
    return [
      mergeHeads(builder, emitMatrixProduct(builder, dScores, key)),
      mergeHeads(builder, emitMatrixProduct(builder, dScores, query, { transposeLeft: true })),
      mergeHeads(builder, emitMatrixProduct(builder, weights, dy, { transposeLeft: true })),
    ];
  },
};
