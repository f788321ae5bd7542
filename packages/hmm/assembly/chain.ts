// The recursions run on nodes: a state has one node per frame of its minimum duration.
//
// They keep a row of probabilities that sums to 1. An entry that is too small to multiply safely is stored as its
// logarithm, which its sign identifies. So they are as fast as the scaled algorithm, yet a node that is e^-1,000,000
// times as likely as another does not underflow.
import { loadF64, loadI32, storeF64, toF64Bytes } from '../../gmm/assembly/memory';
import { expF64, logF64, logF64x2 } from '../../kernels/assembly/math-f64';
import { PanelMatrix } from './panel-matrix';

/** Nodes, edges and probabilities, as src/chain/packed-chain.ts writes them. Index arrays are Int32. */
@unmanaged
export class Chain {
  stateCount: i32;
  nodeCount: i32;
  /** The node count rounded up to an even number. The padding node has no edges. */
  rowLength: i32;
  edgeCount: i32;
  /** The leading edges, whose probabilities may differ per frame. The others have probability 1. */
  variableEdgeCount: i32;
  /** The number of values in `incoming`. */
  slotCount: i32;
  /** Whether there is one node per state, and no predicted probability can underflow. */
  isDense: bool;
  /** The state of each node. */
  nodeStates: usize;
  /** The initial row. */
  start: usize;
  edgeSources: usize;
  edgeTargets: usize;
  /** The index of each edge in the values of `incoming`. */
  edgeSlots: usize;
  /** The edges sorted by target, then by source. */
  edgesByTarget: usize;
  /** The first entry of each node in `edgesByTarget`, then the edge count. */
  targetStarts: usize;
  /** The transition matrix, [source, target]. */
  incoming: PanelMatrix;
  /** The logarithms of the values of `incoming`. */
  incomingLogValues: usize;
  /** The transposed transition matrix. */
  outgoing: PanelMatrix;
}

/** The inputs and outputs of the recursions on one sequence. */
@unmanaged
export class Trellis {
  chain: Chain;
  /** ln P(frame | state), [frameCount, stateCount]. */
  logLikelihoods: usize;
  /** The probabilities of the edges into each frame, [frameCount, variableEdgeCount], or 0 for those of the chain. */
  edgeProbabilities: usize;
  /** One row per frame, given the earlier frames, then 8 values of padding. */
  predicted: usize;
  /** One row per frame, given that frame too. */
  filtered: usize;
  /** The distance between those rows in bytes, or 0 to keep only the latest. */
  rowStride: usize;
  /** Receives the log-likelihood up to each frame, unless it is 0. */
  cumulativeLogLikelihoods: usize;
  scratch: usize;
}

/** Returns the size of a row that is padded to whole panels. */
// @inline
export function getPaddedRowBytes(chain: Chain): usize {
  return toF64Bytes((chain.rowLength + 7) & ~7);
}

/** Returns the address of one frame's edge probabilities, or 0 if they are those of the chain. */
// @inline
export function getEdgeRow(trellis: Trellis, frame: i32): usize {
  const table = trellis.edgeProbabilities;
  return table ? table + toF64Bytes(trellis.chain.variableEdgeCount) * frame : 0;
}

/** Returns an edge's probability from `edgeRow`, or 1 for a fixed edge. */
// @inline
export function getEdgeProbability(chain: Chain, edgeRow: usize, edge: i32): f64 {
  return edge < chain.variableEdgeCount ? loadF64(edgeRow, edge) : 1;
}

/** Returns the logarithm of an edge's probability. */
// @inline
export function getEdgeLogProbability(chain: Chain, edgeRow: usize, edge: i32): f64 {
  if (edgeRow) return logF64(getEdgeProbability(chain, edgeRow, edge));
  return loadF64(chain.incomingLogValues, loadI32(chain.edgeSlots, edge));
}

/** Writes the logarithm of each entry of a row. */
export function convertRowToLogs(row: usize, rowBytes: usize, logs: usize): void {
  for (let offset: usize = 0; offset < rowBytes; offset += 16) {
    const entries = v128.load(row + offset);
    const isLog = f64x2.lt(entries, f64x2.splat(0));
    v128.store(
      logs + offset,
      i64x2.all_true(isLog) ? entries : v128.bitselect(entries, logF64x2(entries), isLog),
    );
  }
}

// A term this far below the largest, in log units, does not change their sum.
const NEGLIGIBLE_LOG_RATIO: f64 = -60;

/**
 * Returns the log-probability of reaching `target` from nodes with the log-probabilities `logs`. `fractions` receives
 * the contribution of each edge into `target`, in the order of `edgesByTarget`.
 */
export function computeLogPredictedProbability(
  chain: Chain,
  edgeRow: usize,
  logs: usize,
  target: i32,
  fractions: usize,
): f64 {
  const firstIndex = loadI32(chain.targetStarts, target);
  const edgeCount = loadI32(chain.targetStarts, target + 1) - firstIndex;
  let maxTerm = -Infinity;
  for (let index = 0; index < edgeCount; index++) {
    const edge = loadI32(chain.edgesByTarget, firstIndex + index);
    const term =
      loadF64(logs, loadI32(chain.edgeSources, edge)) + getEdgeLogProbability(chain, edgeRow, edge);
    storeF64(fractions, index, term);
    if (term > maxTerm) maxTerm = term;
  }
  if (maxTerm === -Infinity) return maxTerm;
  let total: f64 = 0;
  for (let index = 0; index < edgeCount; index++) {
    const logRatio = loadF64(fractions, index) - maxTerm;
    const ratio = logRatio === 0 ? 1.0 : logRatio < NEGLIGIBLE_LOG_RATIO ? 0.0 : expF64(logRatio);
    storeF64(fractions, index, ratio);
    total += ratio;
  }
  if (total === 1) return maxTerm;
  for (let index = 0; index < edgeCount; index++)
    storeF64(fractions, index, loadF64(fractions, index) / total);
  return maxTerm + logF64(total);
}
