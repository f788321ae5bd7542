import { computeAttentionInfo } from '@mi/tfjs-common';
import { writeAttention } from '../generated/kernels';
import type { Inputs } from '../runtime/define-kernel';
import type { KernelContext, Workload } from '../runtime/kernel-context';
import type { Address } from '../runtime/tensor-data';
import { computeEvenBlockSize } from './blocking';

const MAX_BLOCK_QUERY_COUNT = 96;

/**
 * Writes the `Attention` of assembly/attention.ts, and returns it with the workload of both passes.
 * @throws SHAPE_MISMATCH if the inputs disagree, or `headCount` does not divide their feature count.
 */
export function planAttention(
  context: KernelContext,
  { query, key, value }: Inputs<'query' | 'key' | 'value'>,
  headCount: number,
): { attention: Address; workload: Workload } {
  const info = computeAttentionInfo(context.kernelName, { query, key, value }, headCount);
  const { batchSize, queryCount, keyCount, headSize } = info;
  const blockQueryCount = computeEvenBlockSize(queryCount, MAX_BLOCK_QUERY_COUNT);
  const itemCount = batchSize * headCount;
  return {
    attention: writeAttention(context.arena, {
      ...info,
      blockQueryCount,
      query: context.getAddress(query),
      key: context.getAddress(key),
      value: context.getAddress(value),
    }),
    workload: {
      itemCount,
      cycleCount: (itemCount * queryCount * keyCount * headSize) / 2,
      scratchBytes: 8 * blockQueryCount * keyCount,
    },
  };
}
