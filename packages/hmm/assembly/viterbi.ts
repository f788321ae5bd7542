import { loadF64, loadI32, storeF64, toF64Bytes } from '../../gmm/assembly/memory';
import { convertRowToLogs, getEdgeLogProbability, getEdgeRow, getPaddedRowBytes, Trellis } from './chain';
import { gatherLogLikelihoods } from './forward';
import { multiplyByPanels } from './panel-matrix';

/**
 * Runs the Viterbi recursion from `beginFrame`, which continues the rows before it, to `endFrame` - 1. The trellis's
 * `filtered` rows receive the score of the best path into each node. Each frame's maximum log-likelihood is subtracted,
 * so that an outlier does not absorb the later differences.
 *
 * @returns The sum of what was subtracted.
 */
export function runViterbiPass(trellisAddress: usize, beginFrame: i32, endFrame: i32): f64 {
  const trellis = changetype<Trellis>(trellisAddress);
  const chain = trellis.chain;
  const rowBytes = toF64Bytes(chain.rowLength);
  const bestScores = trellis.scratch;
  const nodeLogLikelihoods = bestScores + getPaddedRowBytes(chain);
  let totalShift: f64 = 0;
  for (let frame = beginFrame; frame < endFrame; frame++) {
    const row = trellis.filtered + rowBytes * frame;
    const edgeRow = getEdgeRow(trellis, frame);
    if (frame === 0) {
      convertRowToLogs(chain.start, rowBytes, bestScores);
    } else if (!edgeRow) {
      multiplyByPanels(row - rowBytes, chain.incoming, chain.incomingLogValues, true, bestScores);
    } else {
      for (let node = 0; node < chain.rowLength; node++) storeF64(bestScores, node, -Infinity);
      for (let edge = 0; edge < chain.edgeCount; edge++) {
        const target = loadI32(chain.edgeTargets, edge);
        const score =
          loadF64(row - rowBytes, loadI32(chain.edgeSources, edge)) +
          getEdgeLogProbability(chain, edgeRow, edge);
        if (score > loadF64(bestScores, target)) storeF64(bestScores, target, score);
      }
    }
    const logLikelihoods = trellis.logLikelihoods + toF64Bytes(chain.stateCount) * frame;
    const shift = gatherLogLikelihoods(chain, logLikelihoods, 0, nodeLogLikelihoods);
    if (shift === -Infinity) return shift;
    totalShift += shift;
    for (let offset: usize = 0; offset < rowBytes; offset += 16) {
      const logRatios = f64x2.sub(v128.load(nodeLogLikelihoods + offset), f64x2.splat(shift));
      v128.store(row + offset, f64x2.add(v128.load(bestScores + offset), logRatios));
    }
  }
  return totalShift;
}

/**
 * Writes the states of the best path through the rows of `runViterbiPass` to `path` (Int32), preferring the lowest of
 * equal nodes. Finding one predecessor per frame again is cheaper than storing all of them.
 *
 * @returns The path's score, which is -Infinity if no path is possible.
 */
export function backtrackPath(trellisAddress: usize, frameCount: i32, path: usize): f64 {
  const trellis = changetype<Trellis>(trellisAddress);
  const chain = trellis.chain;
  const rowBytes = toF64Bytes(chain.rowLength);
  const lastRow = trellis.filtered + rowBytes * (frameCount - 1);
  let node = 0;
  for (let other = 1; other < chain.nodeCount; other++)
    if (loadF64(lastRow, other) > loadF64(lastRow, node)) node = other;
  const pathScore = loadF64(lastRow, node);
  for (let frame = frameCount - 1; frame >= 0; frame--) {
    store<i32>(path + 4 * (frame as usize), loadI32(chain.nodeStates, node));
    if (frame === 0) break;
    const earlierRow = trellis.filtered + rowBytes * (frame - 1);
    const edgeRow = getEdgeRow(trellis, frame);
    const endIndex = loadI32(chain.targetStarts, node + 1);
    let bestScore = -Infinity;
    for (let index = loadI32(chain.targetStarts, node); index < endIndex; index++) {
      const edge = loadI32(chain.edgesByTarget, index);
      const source = loadI32(chain.edgeSources, edge);
      const score = loadF64(earlierRow, source) + getEdgeLogProbability(chain, edgeRow, edge);
      if (score <= bestScore) continue;
      bestScore = score;
      node = source;
    }
  }
  return pathScore;
}
