// A recurrent layer. Items are blocks of examples and units. A job runs a range of time steps: all of them if each
// item has all units, and otherwise one, since a step reads every unit of the step before it.
import { ACCUMULATE, gemm, getOffsetInB } from '../../kernels/assembly/gemm-f32';
import { addRow, copyRow, fillRow } from '../../kernels/assembly/rows-f32';
import { backpropagateGruStep, backpropagateLstmStep, runGruStep, runLstmStep } from './cells';
import { RECURRENCE_CACHE_ROW_COUNT } from './operations';
import { getGemmScratch, getKernelScratch } from './scratch';
import { divideRoundingUp } from './vectors';

const LSTM_GATE_COUNT = 4;

@unmanaged
class Recurrence {
  batchSize: i32;
  stepCount: i32;
  unitCount: i32;
  /** 4 for an LSTM, 3 for a GRU. */
  gateCount: i32;
  isReversed: bool;
  blockExampleCount: i32;
  blockUnitCount: i32;
  /** [units, gates * units], and its transpose for the gradient. */
  weights: usize;
  /** PACKED_B or 0. */
  weightMode: i32;
  weightStride: i32;
  cache: usize;
  /** The LSTM's cell state or its gradient, [batch, units]. */
  cell: usize;

  /** Returns the flat index in [batch, steps] of an example's step. `step` counts in the order of computation. */
  // @inline
  getPosition(example: i32, step: i32): i32 {
    return example * this.stepCount + (this.isReversed ? this.stepCount - 1 - step : step);
  }

  // @inline
  getFirstExampleIndex(item: i32): i32 {
    return (item / divideRoundingUp(this.unitCount, this.blockUnitCount)) * this.blockExampleCount;
  }

  // @inline
  getFirstUnitIndex(item: i32): i32 {
    return (item % divideRoundingUp(this.unitCount, this.blockUnitCount)) * this.blockUnitCount;
  }
}

@unmanaged
class RecurrenceArguments {
  recurrence: Recurrence;
  firstStep: i32;
  endStep: i32;
  inputGates: usize;
  /** The GRU's recurrent bias, or 0. */
  bias: usize;
  y: usize;
}

@unmanaged
class RecurrenceGradientArguments {
  recurrence: Recurrence;
  firstStep: i32;
  endStep: i32;
  dy: usize;
  /** [batch, units]. */
  dHidden: usize;
  dInputGates: usize;
  /** The same as `dInputGates` for an LSTM. */
  dHiddenGates: usize;
}

/** Computes the forward pass of a recurrent layer for items `begin` to `end` - 1. */
export function computeRecurrence(begin: i32, end: i32, threadIndex: i32, argsAddress: usize): void {
  const args = changetype<RecurrenceArguments>(argsAddress);
  const recurrence = args.recurrence;
  const stride = 4 * recurrence.unitCount;
  const gatesBytes = recurrence.gateCount * stride;
  // A block with all units computes all gates in one product.
  const productCount = recurrence.blockUnitCount < recurrence.unitCount ? recurrence.gateCount : 1;
  for (let item = begin; item < end; item++) {
    const firstExample = recurrence.getFirstExampleIndex(item);
    const firstUnit = recurrence.getFirstUnitIndex(item);
    const exampleCount = min(recurrence.blockExampleCount, recurrence.batchSize - firstExample);
    const byteCount = 4 * min(recurrence.blockUnitCount, recurrence.unitCount - firstUnit);
    const unitOffset = 4 * firstUnit;
    const hiddenGates = getKernelScratch(threadIndex) + unitOffset;
    for (let step = args.firstStep; step < args.endStep; step++) {
      if (step === 0) fillRow(hiddenGates - unitOffset, exampleCount * gatesBytes, 0);
      for (let gate = 0; step > 0 && gate < productCount; gate++) {
        gemm(
          recurrence.weightMode,
          exampleCount,
          (byteCount / 4) * (recurrence.gateCount / productCount),
          recurrence.unitCount,
          args.y + recurrence.getPosition(firstExample, step - 1) * stride,
          recurrence.stepCount * stride,
          recurrence.weights +
            getOffsetInB(
              recurrence.weightMode,
              0,
              gate * recurrence.unitCount + firstUnit,
              recurrence.weightStride,
            ),
          recurrence.weightStride,
          hiddenGates + gate * stride,
          gatesBytes,
          getGemmScratch(threadIndex),
        );
      }
      for (let index = 0; index < exampleCount; index++) {
        const example = firstExample + index;
        const position = recurrence.getPosition(example, step);
        const inputRow = args.inputGates + position * gatesBytes + unitOffset;
        const hiddenRow = hiddenGates + index * gatesBytes;
        const cache = recurrence.cache + position * RECURRENCE_CACHE_ROW_COUNT * stride + unitOffset;
        const y = args.y + position * stride + unitOffset;
        if (step === 0) fillRow(cache, byteCount, 0);
        else
          copyRow(args.y + recurrence.getPosition(example, step - 1) * stride + unitOffset, cache, byteCount);
        if (recurrence.gateCount === LSTM_GATE_COUNT) {
          const cell = recurrence.cell + example * stride + unitOffset;
          if (step === 0) fillRow(cell, byteCount, 0);
          runLstmStep(byteCount, stride, inputRow, hiddenRow, cell, cache, y);
          continue;
        }
        for (let offset = 0; args.bias && offset < gatesBytes; offset += stride)
          addRow(args.bias + unitOffset + offset, hiddenRow + offset, byteCount);
        runGruStep(byteCount, stride, inputRow, hiddenRow, cache, y);
      }
    }
  }
}

/** Computes the backward pass of a recurrent layer, from step `endStep` - 1 down to `firstStep`. */
export function computeRecurrenceGradient(begin: i32, end: i32, threadIndex: i32, argsAddress: usize): void {
  const args = changetype<RecurrenceGradientArguments>(argsAddress);
  const recurrence = args.recurrence;
  const stride = 4 * recurrence.unitCount;
  const gatesBytes = recurrence.gateCount * stride;
  for (let item = begin; item < end; item++) {
    const firstExample = recurrence.getFirstExampleIndex(item);
    const firstUnit = recurrence.getFirstUnitIndex(item);
    const exampleCount = min(recurrence.blockExampleCount, recurrence.batchSize - firstExample);
    const byteCount = 4 * min(recurrence.blockUnitCount, recurrence.unitCount - firstUnit);
    const unitOffset = 4 * firstUnit;
    for (let step = args.endStep - 1; step >= args.firstStep; step--) {
      const isLastStep = step === recurrence.stepCount - 1;
      if (!isLastStep) {
        gemm(
          recurrence.weightMode | ACCUMULATE,
          exampleCount,
          byteCount / 4,
          gatesBytes / 4,
          args.dHiddenGates + recurrence.getPosition(firstExample, step + 1) * gatesBytes,
          recurrence.stepCount * gatesBytes,
          recurrence.weights + getOffsetInB(recurrence.weightMode, 0, firstUnit, recurrence.weightStride),
          recurrence.weightStride,
          args.dHidden + firstExample * stride + unitOffset,
          stride,
          getGemmScratch(threadIndex),
        );
      }
      for (let example = firstExample; example < firstExample + exampleCount; example++) {
        const position = recurrence.getPosition(example, step);
        const cache = recurrence.cache + position * RECURRENCE_CACHE_ROW_COUNT * stride + unitOffset;
        const dy = args.dy + position * stride + unitOffset;
        const dHidden = args.dHidden + example * stride + unitOffset;
        const dCell = recurrence.cell + example * stride + unitOffset;
        const gatesOffset = position * gatesBytes + unitOffset;
        if (isLastStep) {
          fillRow(dHidden, byteCount, 0);
          fillRow(dCell, byteCount, 0);
        }
        if (recurrence.gateCount === LSTM_GATE_COUNT)
          backpropagateLstmStep(byteCount, stride, cache, dy, dHidden, dCell, args.dInputGates + gatesOffset);
        else
          backpropagateGruStep(
            byteCount,
            stride,
            cache,
            dy,
            dHidden,
            args.dInputGates + gatesOffset,
            args.dHiddenGates + gatesOffset,
          );
      }
    }
  }
}
