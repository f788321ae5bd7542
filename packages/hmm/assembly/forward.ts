import { addToF64, gatherF64x2, loadF64, loadI32, storeF64, toF64Bytes } from '../../gmm/assembly/memory';
import { expF64x2, logF64x2 } from '../../kernels/assembly/math-f64';
import { sumLanesF64x2 } from '../../kernels/assembly/simd';
import {
  Chain,
  computeLogPredictedProbability,
  convertRowToLogs,
  getEdgeProbability,
  getEdgeRow,
  getPaddedRowBytes,
  Trellis,
} from './chain';
import { multiplyByPanels } from './panel-matrix';

// Filtered entries below their threshold would add at most 1e-50 of a predicted entry that is above its own, so the
// product with the transition matrix omits them.
const PREDICTED_UNDERFLOW_THRESHOLD: f64 = 1e-100;
export const FILTERED_UNDERFLOW_THRESHOLD: f64 = 1e-150;

// The frames of a dense chain whose exponentials are computed together. Their scratch memory is that of backward.ts.
const BLOCK_FRAMES = 16;

/**
 * Runs the forward algorithm, and fills the trellis's `predicted` and `filtered` rows. It stops at an impossible frame.
 *
 * @param previousRow The filtered row before the first frame, or 0 at the start of a sequence.
 * @returns `logLikelihood` plus that of these frames.
 */
export function runForwardPass(
  trellisAddress: usize,
  frameCount: i32,
  previousRow: usize,
  logLikelihood: f64,
): f64 {
  const trellis = changetype<Trellis>(trellisAddress);
  const chain = trellis.chain;
  const rowBytes = toF64Bytes(chain.rowLength);
  const tableStride = toF64Bytes(chain.stateCount);
  const logJoint = trellis.scratch;
  const linearFactors = logJoint + getPaddedRowBytes(chain);
  const shifts = linearFactors + getPaddedRowBytes(chain);
  const likelihoodRows = shifts + toF64Bytes(BLOCK_FRAMES);
  // In a dense chain, no predicted entry is a logarithm, so the exponentials do not depend on the recursion and can precede it.
  const isDense = chain.isDense && !trellis.edgeProbabilities;
  // The padding node has probability 0, which counts as an underflow.
  const paddingCount = chain.rowLength - chain.nodeCount;
  let previousHasLogs = true;
  for (let frame = 0; frame < frameCount; frame++) {
    const predicted = trellis.predicted + trellis.rowStride * frame;
    const filtered = trellis.filtered + trellis.rowStride * frame;
    let predictedHasLogs = !chain.isDense;
    if (previousRow) {
      const edgeRow = getEdgeRow(trellis, frame);
      predictRow(chain, edgeRow, previousRow, previousHasLogs, predicted, trellis.scratch);
      if (!isDense)
        predictedHasLogs = countBelow(predicted, rowBytes, PREDICTED_UNDERFLOW_THRESHOLD) > paddingCount;
      if (predictedHasLogs)
        predictUnderflowedEntries(chain, edgeRow, previousRow, predicted, trellis.scratch);
    } else {
      memory.copy(predicted, chain.start, rowBytes);
    }
    const logFactors = predictedHasLogs ? predicted : 0;
    const factors = predictedHasLogs ? linearFactors : predicted;
    if (predictedHasLogs) replaceLogsByOnes(predicted, rowBytes, linearFactors);

    const logLikelihoods = trellis.logLikelihoods + tableStride * frame;
    const blockRow = isDense ? frame & (BLOCK_FRAMES - 1) : 0;
    if (blockRow === 0) {
      const blockLength = isDense ? min(BLOCK_FRAMES, frameCount - frame) : 1;
      computeScaledLikelihoods(chain, logLikelihoods, blockLength, logFactors, shifts, likelihoodRows);
    }
    const shift = loadF64(shifts, blockRow);
    if (shift === -Infinity) return shift;
    const total = applyBayesRule(factors, likelihoodRows + rowBytes * blockRow, rowBytes, filtered);
    const logTotal = f64x2.extract_lane(logF64x2(f64x2.splat(total)), 0);
    previousHasLogs = countBelow(filtered, rowBytes, FILTERED_UNDERFLOW_THRESHOLD) > paddingCount;
    if (previousHasLogs) {
      gatherLogLikelihoods(chain, logLikelihoods, logFactors, logJoint);
      storeUnderflowedEntriesAsLogs(factors, logJoint, shift, logTotal, rowBytes, filtered);
    }
    logLikelihood += shift + logTotal;
    if (trellis.cumulativeLogLikelihoods) storeF64(trellis.cumulativeLogLikelihoods, frame, logLikelihood);
    previousRow = filtered;
  }
  return logLikelihood;
}

// @inline
function countBelow(row: usize, rowBytes: usize, threshold: f64): i32 {
  let counts = i64x2.splat(0);
  for (let offset: usize = 0; offset < rowBytes; offset += 16)
    counts = i64x2.sub(counts, f64x2.lt(v128.load(row + offset), f64x2.splat(threshold)));
  return i32x4.extract_lane(counts, 0) + i32x4.extract_lane(counts, 2);
}

/** Multiplies the entries of `previousRow` that are not logarithms by the transition matrix. */
// @inline
function predictRow(
  chain: Chain,
  edgeRow: usize,
  previousRow: usize,
  hasLogs: bool,
  predicted: usize,
  scratch: usize,
): void {
  const rowBytes = toF64Bytes(chain.rowLength);
  const linearRow = hasLogs ? scratch : previousRow;
  for (let offset: usize = 0; hasLogs && offset < rowBytes; offset += 16)
    v128.store(linearRow + offset, f64x2.pmax(v128.load(previousRow + offset), f64x2.splat(0)));
  if (!edgeRow) {
    multiplyByPanels(linearRow, chain.incoming, chain.incoming.values, false, predicted);
    return;
  }
  for (let offset: usize = 0; offset < rowBytes; offset += 16) v128.store(predicted + offset, f64x2.splat(0));
  for (let edge = 0; edge < chain.edgeCount; edge++) {
    const flow =
      loadF64(linearRow, loadI32(chain.edgeSources, edge)) * getEdgeProbability(chain, edgeRow, edge);
    addToF64(predicted, loadI32(chain.edgeTargets, edge), flow);
  }
}

/** Recomputes the entries of `predicted` that are below the threshold, as logarithms. */
function predictUnderflowedEntries(
  chain: Chain,
  edgeRow: usize,
  previousRow: usize,
  predicted: usize,
  scratch: usize,
): void {
  const logs = scratch;
  const fractions = logs + getPaddedRowBytes(chain);
  convertRowToLogs(previousRow, toF64Bytes(chain.rowLength), logs);
  for (let target = 0; target < chain.rowLength; target++) {
    if (loadF64(predicted, target) < PREDICTED_UNDERFLOW_THRESHOLD)
      storeF64(predicted, target, computeLogPredictedProbability(chain, edgeRow, logs, target, fractions));
  }
}

/**
 * Writes each node's log-likelihood to `result`, plus its entry of `predicted` where that is a logarithm, unless
 * `predicted` is 0. Returns the maximum.
 */
// @inline
export function gatherLogLikelihoods(
  chain: Chain,
  logLikelihoods: usize,
  predicted: usize,
  result: usize,
): f64 {
  const nodeStates = chain.nodeStates;
  let maximum = f64x2.splat(-Infinity);
  for (let node = 0; node < chain.rowLength; node += 2) {
    let values = gatherF64x2(
      logLikelihoods + toF64Bytes(loadI32(nodeStates, node)),
      logLikelihoods + toF64Bytes(loadI32(nodeStates, node + 1)),
    );
    if (predicted)
      values = f64x2.add(values, f64x2.pmin(v128.load(predicted + toF64Bytes(node)), f64x2.splat(0)));
    v128.store(result + toF64Bytes(node), values);
    maximum = f64x2.pmax(maximum, values);
  }
  return f64x2.extract_lane(f64x2.pmax(maximum, v128.shuffle<f64>(maximum, maximum, 1, 0)), 0);
}

/** Copies `predicted` with 1 for each logarithm, which is added to the log-likelihood instead. */
function replaceLogsByOnes(predicted: usize, rowBytes: usize, factors: usize): void {
  for (let offset: usize = 0; offset < rowBytes; offset += 16) {
    const entries = v128.load(predicted + offset);
    v128.store(factors + offset, v128.bitselect(f64x2.splat(1), entries, f64x2.lt(entries, f64x2.splat(0))));
  }
}

/** Writes the exponentials of what `gatherLogLikelihoods` gives for each frame, minus that frame's entry in `shifts`. */
// @inline
function computeScaledLikelihoods(
  chain: Chain,
  logLikelihoods: usize,
  frameCount: i32,
  predicted: usize,
  shifts: usize,
  rows: usize,
): void {
  const rowBytes = toF64Bytes(chain.rowLength);
  let rowsEnd = rows;
  for (let frame = 0; frame < frameCount; frame++) {
    const shift = gatherLogLikelihoods(
      chain,
      logLikelihoods + toF64Bytes(chain.stateCount) * frame,
      predicted,
      rowsEnd,
    );
    storeF64(shifts, frame, shift);
    for (const end = rowsEnd + rowBytes; rowsEnd < end; rowsEnd += 16)
      v128.store(rowsEnd, f64x2.sub(v128.load(rowsEnd), f64x2.splat(shift)));
  }
  for (let entry = rows; entry < rowsEnd; entry += 16) v128.store(entry, expF64x2(v128.load(entry)));
}

/** Writes the normalized product of `factors` and `likelihoods` to `filtered`, and returns the normalizer. */
// @inline
function applyBayesRule(factors: usize, likelihoods: usize, rowBytes: usize, filtered: usize): f64 {
  let totals = f64x2.splat(0);
  for (let offset: usize = 0; offset < rowBytes; offset += 16) {
    const joint = f64x2.mul(v128.load(likelihoods + offset), v128.load(factors + offset));
    v128.store(filtered + offset, joint);
    totals = f64x2.add(totals, joint);
  }
  const total = sumLanesF64x2(totals);
  const inverse = f64x2.splat(1 / total);
  for (let offset: usize = 0; offset < rowBytes; offset += 16)
    v128.store(filtered + offset, f64x2.mul(v128.load(filtered + offset), inverse));
  return total;
}

function storeUnderflowedEntriesAsLogs(
  factors: usize,
  logJoint: usize,
  shift: f64,
  logTotal: f64,
  rowBytes: usize,
  filtered: usize,
): void {
  for (let offset: usize = 0; offset < rowBytes; offset += 16) {
    const entries = v128.load(filtered + offset);
    const isUnderflowed = f64x2.lt(entries, f64x2.splat(FILTERED_UNDERFLOW_THRESHOLD));
    if (!v128.any_true(isUnderflowed)) continue;
    const logRatios = f64x2.sub(
      f64x2.sub(v128.load(logJoint + offset), f64x2.splat(shift)),
      f64x2.splat(logTotal),
    );
    const logs = f64x2.add(logRatios, logF64x2(v128.load(factors + offset)));
    v128.store(filtered + offset, v128.bitselect(logs, entries, isUnderflowed));
  }
}
