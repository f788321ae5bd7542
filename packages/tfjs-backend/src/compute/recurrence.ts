import { clamp } from '@mi/core';
import { GemmMode } from '@mi/kernels';
import { computeRecurrenceInfo, LSTM_GATE_COUNT, type RecurrenceInfo } from '@mi/tfjs-common';
import { RECURRENCE_CACHE_ROW_COUNT } from '../../assembly/operations';
import {
  writeRecurrence,
  writeRecurrenceArguments,
  writeRecurrenceGradientArguments,
} from '../generated/kernels';
import type { Inputs } from '../runtime/define-kernel';
import type { HeapTensor, KernelContext } from '../runtime/kernel-context';
import type { Address } from '../runtime/tensor-data';
import { computeEvenBlockSize, MULTIPLIES_PER_CYCLE, PANEL_WIDTH, roundUp } from './blocking';
import { describeMatrix, packMatrix, type RightOperand } from './packing';
import { multiplyMatrices } from './products';
import { sumRows } from './reduce';

// From this size on, the weights exceed a core's level 2 cache, and a time step is long enough to be a job of its own.
const MIN_SPLIT_WEIGHT_COUNT = 2 ** 17;
const MAX_UNIT_BLOCK_COUNT = 32;
const MAX_BLOCK_EXAMPLE_COUNT = 24;

/** Splits a recurrence into items, and into ranges of time steps with one job each. */
function planRecurrence(
  context: KernelContext,
  info: RecurrenceInfo,
  isReversed: boolean,
  weights: RightOperand,
  cache: Address,
) {
  const { batchSize, stepCount, unitCount, gateCount } = info;
  const weightCount = gateCount * unitCount ** 2;
  const splitsUnits = weightCount >= MIN_SPLIT_WEIGHT_COUNT && unitCount % PANEL_WIDTH === 0;
  const blockUnitCount = splitsUnits ? roundUp(unitCount / MAX_UNIT_BLOCK_COUNT, PANEL_WIDTH) : unitCount;
  // Larger blocks of examples read the weights less often, and smaller ones keep more threads busy.
  const blockExampleCount = splitsUnits
    ? computeEvenBlockSize(batchSize, MAX_BLOCK_EXAMPLE_COUNT, 2)
    : clamp(roundUp(batchSize / 2, 2), 2, 8);
  const jobStepCount = splitsUnits ? 1 : stepCount;
  return {
    stepRanges: Array.from({ length: Math.ceil(stepCount / Math.max(jobStepCount, 1)) }, (_, index) => ({
      firstStep: index * jobStepCount,
      endStep: (index + 1) * jobStepCount,
    })),
    workload: {
      itemCount: Math.ceil(batchSize / blockExampleCount) * Math.ceil(unitCount / blockUnitCount),
      cycleCount: (Math.max(batchSize, 4) * jobStepCount * weightCount) / MULTIPLIES_PER_CYCLE,
      scratchBytes: 4 * blockExampleCount * gateCount * unitCount,
    },
    recurrence: writeRecurrence(context.arena, {
      ...info,
      isReversed,
      blockExampleCount,
      blockUnitCount,
      weights: weights.address,
      weightMode: weights.mode,
      weightStride: weights.stride,
      cache,
      cell: context.allocateTemporary(batchSize * unitCount),
    }),
  };
}

/**
 * Computes `MiLstm` or `MiGru` of `@mi/tfjs-common`, selected by `gateCount`.
 * @throws SHAPE_MISMATCH if the inputs disagree in their unit count.
 */
export function computeRecurrence(
  context: KernelContext,
  gateCount: number,
  { gates, recurrent, recurrentBias }: Inputs<'gates' | 'recurrent', 'recurrentBias'>,
  isReversed: boolean,
): [y: HeapTensor, cache: HeapTensor] {
  const info = computeRecurrenceInfo(context.kernelName, gateCount, gates.shape, recurrent.shape);
  const { batchSize, stepCount, unitCount } = info;
  const n = gateCount * unitCount;
  context.assertShapes({ gates }, [batchSize, stepCount, n]);
  context.assertShapes({ recurrentBias }, [n]);
  const matrix = { address: context.getAddress(recurrent), k: unitCount, n };
  const weights = stepCount > 2 ? packMatrix(context, matrix) : describeMatrix(matrix);
  const y = context.createOutput([batchSize, stepCount, unitCount]);
  const cache = context.createOutput([batchSize, stepCount, RECURRENCE_CACHE_ROW_COUNT * unitCount]);
  const { stepRanges, workload, recurrence } = planRecurrence(
    context,
    info,
    isReversed,
    weights,
    cache.address,
  );
  const operands = {
    recurrence,
    inputGates: context.getAddress(gates),
    bias: context.getAddress(recurrentBias),
    y: y.address,
  };
  for (const steps of stepRanges)
    context.runJob(
      context.exports.computeRecurrence,
      workload,
      writeRecurrenceArguments(context.arena, { ...operands, ...steps }),
    );
  return [y, cache];
}

/**
 * Computes `MiLstmGrad` or `MiGruGrad` of `@mi/tfjs-common`, selected by `gateCount`. An LSTM's `dBias` is empty.
 * @throws SHAPE_MISMATCH if the inputs disagree in their unit count.
 */
export function computeRecurrenceGradient(
  context: KernelContext,
  gateCount: number,
  { dy, cache, recurrent }: Inputs<'dy' | 'cache' | 'recurrent'>,
  isReversed: boolean,
): [dGates: HeapTensor, dRecurrent: HeapTensor, dBias: HeapTensor] {
  const info = computeRecurrenceInfo(context.kernelName, gateCount, dy.shape, recurrent.shape);
  const { batchSize, stepCount, unitCount } = info;
  const n = gateCount * unitCount;
  const rowCount = batchSize * stepCount;
  const isLstm = gateCount === LSTM_GATE_COUNT;
  context.assertShapes({ dy }, [batchSize, stepCount, unitCount]);
  context.assertShapes({ cache }, [batchSize, stepCount, RECURRENCE_CACHE_ROW_COUNT * unitCount]);
  const weights = packMatrix(context, {
    address: context.getAddress(recurrent),
    k: n,
    n: unitCount,
    isTransposed: true,
  });
  const dGates = context.createOutput([batchSize, stepCount, n]);
  const dHiddenGates = isLstm ? dGates.address : context.allocateTemporary(rowCount * n);
  const { stepRanges, workload, recurrence } = planRecurrence(
    context,
    info,
    isReversed,
    weights,
    context.getAddress(cache),
  );
  const operands = {
    recurrence,
    dy: context.getAddress(dy),
    dHidden: context.allocateTemporary(batchSize * unitCount),
    dInputGates: dGates.address,
    dHiddenGates,
  };
  for (const steps of stepRanges.toReversed())
    context.runJob(
      context.exports.computeRecurrenceGradient,
      workload,
      writeRecurrenceGradientArguments(context.arena, { ...operands, ...steps }),
    );

  const dRecurrent = context.createOutput(recurrent.shape);
  // The first row of each step's cache is the hidden state that the recurrent weights multiplied.
  multiplyMatrices(context, {
    mode: GemmMode.transposeA,
    m: unitCount,
    n,
    k: rowCount,
    a: context.getAddress(cache),
    aStride: 4 * RECURRENCE_CACHE_ROW_COUNT * unitCount,
    b: dHiddenGates,
    c: dRecurrent.address,
  });
  const dBias = context.createOutput([isLstm ? 0 : n]);
  if (!isLstm) sumRows(context, rowCount, n, dHiddenGates, dBias.address);
  return [dGates, dRecurrent, dBias];
}
