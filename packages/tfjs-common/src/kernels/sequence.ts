import { MiError } from '@mi/core';
import { assertShape } from './shape';

/** Gates per unit of an LSTM, in the order input, forget, candidate, output. */
export const LSTM_GATE_COUNT = 4;
/** Gates per unit of a GRU, in the order reset, update, candidate. */
export const GRU_GATE_COUNT = 3;

/** The validated shapes of an LSTM or GRU. */
export interface RecurrenceInfo {
  batchSize: number;
  stepCount: number;
  unitCount: number;
  gateCount: number;
}

/** The validated shapes of multi-head attention. */
export interface AttentionInfo {
  batchSize: number;
  queryCount: number;
  keyCount: number;
  headCount: number;
  /** Features per head. */
  headSize: number;
}

/**
 * Validates the shapes of an LSTM or GRU.
 * @param gateCount {@link LSTM_GATE_COUNT} or {@link GRU_GATE_COUNT}.
 * @param sequenceShape Shape of `gates` or `dy`; only its leading `[batch, steps]` is read.
 * @param recurrentShape `[units, gateCount * units]`.
 * @throws SHAPE_MISMATCH if `recurrentShape` does not match `gateCount`.
 */
export function computeRecurrenceInfo(
  kernelName: string,
  gateCount: number,
  [batchSize, stepCount]: readonly number[],
  recurrentShape: readonly number[],
): RecurrenceInfo {
  const [unitCount] = recurrentShape;
  assertShape(kernelName, 'recurrent', recurrentShape, [unitCount, gateCount * unitCount]);
  return { batchSize, stepCount, unitCount, gateCount };
}

/**
 * Validates the shapes of multi-head attention.
 * @param inputs `query` is `[batch, queries, features]`; `key` and `value` are `[batch, keys, features]`.
 * @throws SHAPE_MISMATCH if the shapes disagree, a sequence is empty, or `headCount` is not a positive integer that
 * divides the feature count.
 */
export function computeAttentionInfo(
  kernelName: string,
  { query, key, value }: Record<'query' | 'key' | 'value', { shape: number[] }>,
  headCount: number,
): AttentionInfo {
  const [batchSize, queryCount, featureCount] = query.shape;
  const keyCount = key.shape[1];
  if (!(Number.isInteger(headCount) && headCount > 0 && featureCount % headCount === 0)) {
    const message = `heads (${headCount}) must be a positive integer that divides the feature count, got query shape [${query.shape}]`;
    throw new MiError('SHAPE_MISMATCH', kernelName, message);
  }
  if (!(queryCount > 0 && keyCount > 0)) {
    const message = `query and key must have at least one step, got shapes [${query.shape}] and [${key.shape}]`;
    throw new MiError('SHAPE_MISMATCH', kernelName, message);
  }
  assertShape(kernelName, 'query', query.shape, [batchSize, queryCount, featureCount]);
  assertShape(kernelName, 'key', key.shape, [batchSize, keyCount, featureCount]);
  assertShape(kernelName, 'value', value.shape, key.shape);
  return { batchSize, queryCount, keyCount, headCount, headSize: featureCount / headCount };
}
