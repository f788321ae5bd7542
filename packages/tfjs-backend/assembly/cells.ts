// One time step of PyTorch's LSTM and GRU, for `byteCount` bytes of one example's units. Consecutive gates, and the
// rows of a step's cache, are `stride` bytes apart. The cache has six rows: the previous hidden state, four rows of
// gates, and the LSTM's previous cell state.
import { sigmoidF32x4, tanhF32x4 } from '../../kernels/assembly/math-f32';
import { addRow, copyRow } from '../../kernels/assembly/rows-f32';
import { multiplyAddF32x4 } from '../../kernels/assembly/simd';
import {
  loadHigh,
  loadLow,
  storePartial,
  storeWidePartial,
  WIDE_BYTES,
} from '../../kernels/assembly/wide-f32';
import { add, mul, splat, sub } from './vectors';

// @inline
function loadSum(first: usize, second: usize, offset: i32): v128 {
  return add(v128.load(first + offset), v128.load(second + offset));
}

// @inline
function backpropagateSigmoid(gradient: v128, output: v128): v128 {
  return mul(gradient, mul(output, sub(splat(1), output)));
}

// @inline
function backpropagateTanh(gradient: v128, output: v128): v128 {
  return mul(gradient, sub(splat(1), mul(output, output)));
}

/** Writes the logistic function of `first` + `second`. */
function activateGate(byteCount: i32, first: usize, second: usize, target: usize): void {
  let offset = 0;
  do {
    const low = sigmoidF32x4(add(loadLow(first + offset), loadLow(second + offset)));
    const high = sigmoidF32x4(add(loadHigh(first + offset), loadHigh(second + offset)));
    storeWidePartial(target + offset, low, high, byteCount - offset);
    offset += WIDE_BYTES;
  } while (offset < byteCount);
}

/** Writes the tanh of `source`. */
function applyTanh(byteCount: i32, source: usize, target: usize): void {
  let offset = 0;
  do {
    const low = tanhF32x4(loadLow(source + offset));
    const high = tanhF32x4(loadHigh(source + offset));
    storeWidePartial(target + offset, low, high, byteCount - offset);
    offset += WIDE_BYTES;
  } while (offset < byteCount);
}

/**
 * Runs one LSTM step, with gates in the order input, forget, candidate, output. Updates `cell` in place, and
 * overwrites `hiddenGates`.
 */
export function runLstmStep(
  byteCount: i32,
  stride: i32,
  inputGates: usize,
  hiddenGates: usize,
  cell: usize,
  cache: usize,
  y: usize,
): void {
  const input = cache + stride;
  const forget = cache + 2 * stride;
  const candidate = cache + 3 * stride;
  const output = cache + 4 * stride;
  activateGate(byteCount, inputGates, hiddenGates, input);
  activateGate(byteCount, inputGates + stride, hiddenGates + stride, forget);
  activateGate(byteCount, inputGates + 3 * stride, hiddenGates + 3 * stride, output);
  addRow(inputGates + 2 * stride, hiddenGates + 2 * stride, byteCount);
  applyTanh(byteCount, hiddenGates + 2 * stride, candidate);
  copyRow(cell, cache + 5 * stride, byteCount);
  for (let offset = 0; offset < byteCount; offset += WIDE_BYTES) {
    const low = mul(loadLow(input + offset), loadLow(candidate + offset));
    const high = mul(loadHigh(input + offset), loadHigh(candidate + offset));
    storeWidePartial(
      cell + offset,
      multiplyAddF32x4(loadLow(forget + offset), loadLow(cell + offset), low),
      multiplyAddF32x4(loadHigh(forget + offset), loadHigh(cell + offset), high),
      byteCount - offset,
    );
  }
  applyTanh(byteCount, cell, y);
  for (let offset = 0; offset < byteCount; offset += WIDE_BYTES) {
    const low = mul(loadLow(output + offset), loadLow(y + offset));
    const high = mul(loadHigh(output + offset), loadHigh(y + offset));
    storeWidePartial(y + offset, low, high, byteCount - offset);
  }
}

/**
 * Backpropagates one LSTM step. Updates `dCell` in place, and clears `dHidden`, which propagates only through the
 * recurrent weights.
 */
export function backpropagateLstmStep(
  byteCount: i32,
  stride: i32,
  cache: usize,
  dy: usize,
  dHidden: usize,
  dCell: usize,
  dGates: usize,
): void {
  let offset = 0;
  do {
    const remainingBytes = byteCount - offset;
    const input = v128.load(cache + stride + offset);
    const forget = v128.load(cache + 2 * stride + offset);
    const candidate = v128.load(cache + 3 * stride + offset);
    const output = v128.load(cache + 4 * stride + offset);
    const previousCell = v128.load(cache + 5 * stride + offset);
    const cellOutput = tanhF32x4(multiplyAddF32x4(forget, previousCell, mul(input, candidate)));
    const dState = loadSum(dy, dHidden, offset);
    const dNextCell = add(v128.load(dCell + offset), backpropagateTanh(mul(dState, output), cellOutput));
    storePartial(dGates + offset, backpropagateSigmoid(mul(dNextCell, candidate), input), remainingBytes);
    storePartial(
      dGates + stride + offset,
      backpropagateSigmoid(mul(dNextCell, previousCell), forget),
      remainingBytes,
    );
    storePartial(
      dGates + 2 * stride + offset,
      backpropagateTanh(mul(dNextCell, input), candidate),
      remainingBytes,
    );
    storePartial(
      dGates + 3 * stride + offset,
      backpropagateSigmoid(mul(dState, cellOutput), output),
      remainingBytes,
    );
    storePartial(dCell + offset, mul(dNextCell, forget), remainingBytes);
    storePartial(dHidden + offset, splat(0), remainingBytes);
    offset += 16;
  } while (offset < byteCount);
}

/** Runs one GRU step, with gates in the order reset, update, candidate. `hiddenGates` includes its bias. */
export function runGruStep(
  byteCount: i32,
  stride: i32,
  inputGates: usize,
  hiddenGates: usize,
  cache: usize,
  y: usize,
): void {
  let offset = 0;
  do {
    const remainingBytes = byteCount - offset;
    const reset = sigmoidF32x4(loadSum(inputGates, hiddenGates, offset));
    const update = sigmoidF32x4(loadSum(inputGates, hiddenGates, stride + offset));
    const hiddenCandidate = v128.load(hiddenGates + 2 * stride + offset);
    const candidate = tanhF32x4(
      multiplyAddF32x4(reset, hiddenCandidate, v128.load(inputGates + 2 * stride + offset)),
    );
    storePartial(cache + stride + offset, reset, remainingBytes);
    storePartial(cache + 2 * stride + offset, update, remainingBytes);
    storePartial(cache + 3 * stride + offset, candidate, remainingBytes);
    storePartial(cache + 4 * stride + offset, hiddenCandidate, remainingBytes);
    storePartial(cache + 5 * stride + offset, splat(0), remainingBytes);
    storePartial(
      y + offset,
      multiplyAddF32x4(update, sub(v128.load(cache + offset), candidate), candidate),
      remainingBytes,
    );
    offset += 16;
  } while (offset < byteCount);
}

/** Backpropagates one GRU step. Leaves in `dHidden` the part of the gradient that bypasses the recurrent weights. */
export function backpropagateGruStep(
  byteCount: i32,
  stride: i32,
  cache: usize,
  dy: usize,
  dHidden: usize,
  dInputGates: usize,
  dHiddenGates: usize,
): void {
  let offset = 0;
  do {
    const remainingBytes = byteCount - offset;
    const reset = v128.load(cache + stride + offset);
    const update = v128.load(cache + 2 * stride + offset);
    const candidate = v128.load(cache + 3 * stride + offset);
    const dState = loadSum(dy, dHidden, offset);
    const dCandidate = backpropagateTanh(mul(dState, sub(splat(1), update)), candidate);
    const dReset = backpropagateSigmoid(mul(dCandidate, v128.load(cache + 4 * stride + offset)), reset);
    const dUpdate = backpropagateSigmoid(mul(dState, sub(v128.load(cache + offset), candidate)), update);
    storePartial(dInputGates + offset, dReset, remainingBytes);
    storePartial(dInputGates + stride + offset, dUpdate, remainingBytes);
    storePartial(dInputGates + 2 * stride + offset, dCandidate, remainingBytes);
    storePartial(dHiddenGates + offset, dReset, remainingBytes);
    storePartial(dHiddenGates + stride + offset, dUpdate, remainingBytes);
    storePartial(dHiddenGates + 2 * stride + offset, mul(dCandidate, reset), remainingBytes);
    storePartial(dHidden + offset, mul(dState, update), remainingBytes);
    offset += 16;
  } while (offset < byteCount);
}
