import { addToF64, loadF64, loadI32, storeF64, toF64Bytes } from '../../gmm/assembly/memory';
import {
  Chain,
  computeLogPredictedProbability,
  convertRowToLogs,
  getEdgeProbability,
  getEdgeRow,
  getPaddedRowBytes,
  Trellis,
} from './chain';
import { addMaskedOuterProducts, multiplyByPanels } from './panel-matrix';

// The frames whose expected transitions are summed in registers.
const TILE_FRAMES = 32;

/** Returns the scratch size of every recursion on a chain. */
export function getRecursionScratchBytes(chainAddress: usize): usize {
  return (4 + 2 * TILE_FRAMES) * getPaddedRowBytes(changetype<Chain>(chainAddress));
}

/**
 * Runs the backward pass over frames `beginFrame` to `endFrame` - 1 of a trellis that `runForwardPass` filled. It
 * distributes each node's posterior among its predecessors, so it needs neither the likelihoods nor scaling.
 *
 * It replaces `logLikelihoods` by the state posteriors and `edgeProbabilities` by the edge posteriors, both times
 * `weight`. Unless `edgeCounts` is 0, it adds the edge posteriors to it, in the layout of the chain's `incoming`.
 */
export function runBackwardPass(
  trellisAddress: usize,
  beginFrame: i32,
  endFrame: i32,
  weight: f64,
  edgeCounts: usize,
): void {
  const trellis = changetype<Trellis>(trellisAddress);
  const chain = trellis.chain;
  const rowBytes = toF64Bytes(chain.rowLength);
  const paddedBytes = getPaddedRowBytes(chain);
  const zero = f64x2.splat(0);
  let posterior = trellis.scratch;
  let earlierPosterior = posterior + paddedBytes;
  const logScratch = earlierPosterior + paddedBytes;
  const linearTile = logScratch + 2 * paddedBytes;
  const ratioTile = linearTile + TILE_FRAMES * paddedBytes;
  const lastRow = trellis.filtered + rowBytes * (endFrame - 1);
  for (let offset: usize = 0; offset < rowBytes; offset += 16)
    v128.store(
      posterior + offset,
      f64x2.mul(f64x2.pmax(v128.load(lastRow + offset), zero), f64x2.splat(weight)),
    );

  for (let frame = endFrame - 1, tileRow = 0; frame > beginFrame; frame--) {
    storeStatePosteriors(trellis, frame, posterior);
    const predicted = trellis.predicted + rowBytes * frame;
    const earlierFiltered = trellis.filtered + rowBytes * (frame - 1);
    const linearRow = linearTile + paddedBytes * tileRow;
    const ratios = ratioTile + paddedBytes * tileRow;
    let needsLogs = zero;
    for (let offset: usize = 0; offset < rowBytes; offset += 16) {
      const posteriors = v128.load(posterior + offset);
      const predictions = v128.load(predicted + offset);
      const isLinear = f64x2.gt(predictions, zero);
      v128.store(ratios + offset, v128.and(f64x2.div(posteriors, predictions), isLinear));
      v128.store(linearRow + offset, f64x2.pmax(v128.load(earlierFiltered + offset), zero));
      needsLogs = v128.or(needsLogs, v128.andnot(f64x2.gt(posteriors, zero), isLinear));
    }
    for (let offset = rowBytes; offset < paddedBytes; offset += 16) v128.store(ratios + offset, zero);

    const edgeRow = getEdgeRow(trellis, frame);
    if (edgeRow) {
      for (let offset: usize = 0; offset < rowBytes; offset += 16)
        v128.store(earlierPosterior + offset, zero);
    } else {
      multiplyByPanels(ratios, chain.outgoing, chain.outgoing.values, false, earlierPosterior);
      for (let offset: usize = 0; offset < rowBytes; offset += 16)
        v128.store(
          earlierPosterior + offset,
          f64x2.mul(v128.load(earlierPosterior + offset), v128.load(linearRow + offset)),
        );
      if (edgeCounts && (++tileRow === TILE_FRAMES || frame === beginFrame + 1)) {
        addMaskedOuterProducts(chain.incoming, linearTile, ratioTile, tileRow, edgeCounts);
        tileRow = 0;
      }
    }
    if (v128.any_true(needsLogs))
      addUnderflowedFlows(
        chain,
        edgeRow,
        earlierFiltered,
        predicted,
        posterior,
        earlierPosterior,
        edgeCounts,
        logScratch,
      );
    for (let edge = 0; edgeRow && edge < chain.edgeCount; edge++) {
      const target = loadI32(chain.edgeTargets, edge);
      if (loadF64(predicted, target) < 0 && loadF64(posterior, target) > 0) continue;
      const source = loadI32(chain.edgeSources, edge);
      const flow =
        loadF64(linearRow, source) * getEdgeProbability(chain, edgeRow, edge) * loadF64(ratios, target);
      addFlow(chain, edgeRow, edge, flow, earlierPosterior, edgeCounts);
    }
    const laterPosterior = posterior;
    posterior = earlierPosterior;
    earlierPosterior = laterPosterior;
  }
  storeStatePosteriors(trellis, beginFrame, posterior);
  if (trellis.edgeProbabilities)
    memory.fill(getEdgeRow(trellis, beginFrame), 0, toF64Bytes(chain.variableEdgeCount));
}

// @inline
function storeStatePosteriors(trellis: Trellis, frame: i32, posterior: usize): void {
  const chain = trellis.chain;
  const stateCount = chain.stateCount;
  const stateRow = trellis.logLikelihoods + toF64Bytes(stateCount) * frame;
  const hasDurations = chain.nodeCount > stateCount;
  for (let state = 0; state < stateCount; state++)
    storeF64(stateRow, state, hasDurations ? 0 : loadF64(posterior, state));
  for (let node = 0; hasDurations && node < chain.nodeCount; node++)
    addToF64(stateRow, loadI32(chain.nodeStates, node), loadF64(posterior, node));
}

/** Records the posterior probability `flow` of one edge. */
// @inline
function addFlow(
  chain: Chain,
  edgeRow: usize,
  edge: i32,
  flow: f64,
  earlierPosterior: usize,
  edgeCounts: usize,
): void {
  addToF64(earlierPosterior, loadI32(chain.edgeSources, edge), flow);
  if (edgeCounts) addToF64(edgeCounts, loadI32(chain.edgeSlots, edge), flow);
  if (edgeRow && edge < chain.variableEdgeCount) storeF64(edgeRow, edge, flow);
}

/** Records the edges into the nodes that have a positive posterior and whose entry in `predicted` is a logarithm. */
function addUnderflowedFlows(
  chain: Chain,
  edgeRow: usize,
  earlierFiltered: usize,
  predicted: usize,
  posterior: usize,
  earlierPosterior: usize,
  edgeCounts: usize,
  scratch: usize,
): void {
  const logs = scratch;
  const fractions = logs + getPaddedRowBytes(chain);
  convertRowToLogs(earlierFiltered, toF64Bytes(chain.rowLength), logs);
  for (let target = 0; target < chain.nodeCount; target++) {
    const targetPosterior = loadF64(posterior, target);
    if (loadF64(predicted, target) > 0 || targetPosterior === 0) continue;
    computeLogPredictedProbability(chain, edgeRow, logs, target, fractions);
    const firstIndex = loadI32(chain.targetStarts, target);
    for (let index = firstIndex; index < loadI32(chain.targetStarts, target + 1); index++) {
      const flow = loadF64(fractions, index - firstIndex) * targetPosterior;
      addFlow(chain, edgeRow, loadI32(chain.edgesByTarget, index), flow, earlierPosterior, edgeCounts);
    }
  }
}
