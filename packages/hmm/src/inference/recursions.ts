// The recursions on a validated chain and validated evidence.
import { logSumExp, type NdArray, range, toNdArray } from '@mi/core';
import { Lattice } from '../chain/lattice';
import { PackedChain, toLogProbability } from '../chain/packed-chain';
import { type HmmWorkspace, workspaces } from '../kernels';
import type { Evidence } from './evidence';
import { allocateTrellis, createImpossibleFrameError, sumStateNodes } from './trellis';

/** The result of the forward algorithm. */
export interface ForwardResult {
  /** -Infinity if the sequence is impossible. */
  logLikelihood: number;
  /** ln P(frames up to t, state at t), [frames, states]. */
  logAlpha: NdArray;
}

/** The result of the backward algorithm. */
export interface BackwardResult {
  /** ln P(frames after t | state at t), [frames, states]. With minimum durations, it is also given the frames up to t. */
  logBeta: NdArray;
}

/** The result of filtering. */
export interface FilterResult {
  logLikelihood: number;
  /** P(state at t | frames up to t), [frames, states]. */
  probabilities: NdArray;
  /** P(state at the frame after the last | all frames). Transition inputs keep their last values. */
  next: number[];
}

/** The result of smoothing. */
export interface SmoothResult {
  logLikelihood: number;
  /** P(state at t | all frames), [frames, states]. */
  probabilities: NdArray;
  /** The expected number of each transition, [states, states], without the frames that a minimum duration forces. */
  transitionCounts: NdArray;
}

/** The result of the Viterbi algorithm. */
export interface ViterbiResult {
  /** The most probable state sequence. */
  path: number[];
  /** ln P(path, frames). */
  logProbability: number;
}

function loadTrellis(
  workspace: HmmWorkspace,
  chain: PackedChain,
  { logLikelihoods, edgeProbabilities }: Evidence,
) {
  const frameCount = logLikelihoods.length / chain.lattice.stateCount;
  const tableAddresses = {
    logLikelihoods: workspace.copyF64(logLikelihoods),
    edgeProbabilities: edgeProbabilities ? workspace.copyF64(edgeProbabilities) : 0,
  };
  return allocateTrellis(workspace, chain.lattice, chain.load(workspace), tableAddresses, frameCount);
}

/** Runs the forward kernel. The views in the result are valid until the workspace's next allocation. */
function runForwardPass(workspace: HmmWorkspace, chain: PackedChain, evidence: Evidence) {
  const addresses = loadTrellis(workspace, chain, evidence);
  const { frameCount, trellis: trellisAddress } = addresses;
  const valueCount = frameCount * chain.lattice.rowLength;
  const cumulativeLogLikelihoods = workspace
    .viewF64(addresses.cumulativeLogLikelihoods, frameCount)
    .fill(-Infinity);
  return {
    addresses,
    frameCount,
    logLikelihood: workspace.exports.runForwardPass(trellisAddress, frameCount, 0, 0),
    predicted: workspace.viewF64(addresses.predicted, valueCount),
    filtered: workspace.viewF64(addresses.filtered, valueCount),
    cumulativeLogLikelihoods,
  };
}

function runForwardPassOrThrow(
  functionName: string,
  workspace: HmmWorkspace,
  chain: PackedChain,
  evidence: Evidence,
) {
  const pass = runForwardPass(workspace, chain, evidence);
  if (pass.logLikelihood > -Infinity) return pass;
  throw createImpossibleFrameError(functionName, pass.cumulativeLogLikelihoods.indexOf(-Infinity));
}

/** Builds a table with a loop, since a typed array's `map` is several times slower. */
function createTable(
  rowCount: number,
  columnCount: number,
  getEntry: (row: number, column: number) => number,
): NdArray {
  const table = new Float64Array(rowCount * columnCount);
  for (let row = 0, index = 0; row < rowCount; row++) {
    for (let column = 0; column < columnCount; column++) table[index++] = getEntry(row, column);
  }
  return toNdArray(table, [rowCount, columnCount]);
}

/** Returns the first frame that is impossible given the frames before it, or -1. */
export function findImpossibleFrame(chain: PackedChain, evidence: Evidence): number {
  using workspace = workspaces.acquire();
  return runForwardPass(workspace, chain, evidence).cumulativeLogLikelihoods.indexOf(-Infinity);
}

/** Returns the forward variables of the nodes, [frameCount, nodeCount]. */
function computeNodeLogAlpha(chain: PackedChain, evidence: Evidence): ForwardResult {
  const { nodeCount, rowLength } = chain.lattice;
  using workspace = workspaces.acquire();
  const { logLikelihood, filtered, cumulativeLogLikelihoods, frameCount } = runForwardPass(
    workspace,
    chain,
    evidence,
  );
  const logAlpha = createTable(frameCount, nodeCount, (frame, node) => {
    const logScale = cumulativeLogLikelihoods[frame];
    return logScale === -Infinity
      ? logScale
      : toLogProbability(filtered[frame * rowLength + node]) + logScale;
  });
  return { logLikelihood, logAlpha };
}

/**
 * Returns the backward variables of the nodes, [frameCount, nodeCount]. They equal the forward recursion's predicted rows
 * for reversed frames and edges, with every start probability set to 1.
 */
function computeNodeLogBeta(
  { lattice, matrix }: PackedChain,
  { logLikelihoods, edgeProbabilities }: Evidence,
): NdArray {
  const { stateCount, nodeCount, rowLength, minDurations, transitionIndices } = lattice;
  const frameCount = logLikelihoods.length / stateCount;
  const lastFrame = frameCount - 1;
  const edgeCount = transitionIndices.length;
  const reversedLattice = new Lattice(minDurations, transitionIndices, true);
  const reversedEvidence = {
    logLikelihoods: createTable(
      frameCount,
      stateCount,
      (frame, state) => logLikelihoods[(lastFrame - frame) * stateCount + state],
    ).data,
    edgeProbabilities:
      edgeProbabilities &&
      createTable(frameCount, edgeCount, (frame, edge) =>
        frame === 0 ? 0 : edgeProbabilities[(frameCount - frame) * edgeCount + edge],
      ).data,
  };
  using workspace = workspaces.acquire();
  const reversedChain = new PackedChain(reversedLattice, new Float64Array(nodeCount).fill(1), matrix);
  const { predicted, cumulativeLogLikelihoods } = runForwardPass(workspace, reversedChain, reversedEvidence);
  return createTable(frameCount, nodeCount, (frame, node) => {
    const logScale = frame === lastFrame ? 0 : cumulativeLogLikelihoods[lastFrame - frame - 1];
    return logScale === -Infinity
      ? logScale
      : toLogProbability(predicted[(lastFrame - frame) * rowLength + node]) + logScale;
  });
}

/** Returns the entries of one state's nodes in a table of [frameCount, nodeCount]. */
function getStateNodes(
  { nodeCount, firstNodes }: Lattice,
  table: NdArray,
  frame: number,
  state: number,
): Float64Array {
  return table.data.subarray(
    frame * nodeCount + firstNodes[state],
    frame * nodeCount + firstNodes[state + 1],
  );
}

/** Runs the forward algorithm. */
export function runForward(chain: PackedChain, evidence: Evidence): ForwardResult {
  const { lattice } = chain;
  const { logLikelihood, logAlpha } = computeNodeLogAlpha(chain, evidence);
  if (lattice.nodeCount === lattice.stateCount) return { logLikelihood, logAlpha };
  return {
    logLikelihood,
    logAlpha: createTable(logAlpha.shape[0], lattice.stateCount, (frame, state) =>
      logSumExp(getStateNodes(lattice, logAlpha, frame, state)),
    ),
  };
}

/** Runs the backward algorithm. */
export function runBackward(chain: PackedChain, evidence: Evidence): BackwardResult {
  const { lattice } = chain;
  const logBeta = computeNodeLogBeta(chain, evidence);
  if (lattice.nodeCount === lattice.stateCount) return { logBeta };
  const { logAlpha } = computeNodeLogAlpha(chain, evidence);
  const averageNodes = (frame: number, state: number) => {
    const [alphas, betas] = [logAlpha, logBeta].map((table) => getStateNodes(lattice, table, frame, state));
    const logTotal = logSumExp(alphas);
    return logTotal === -Infinity
      ? betas[0]
      : logSumExp(alphas.map((alpha, node) => alpha - logTotal + betas[node]));
  };
  return { logBeta: createTable(logBeta.shape[0], lattice.stateCount, averageNodes) };
}

/**
 * Computes the state probabilities given the frames so far.
 *
 * @param nextEdgeProbabilities The edge probabilities of the frame after the last, if inputs drive the transitions.
 * @throws `INVALID_INPUT` for an impossible frame.
 */
export function runFilter(
  functionName: string,
  chain: PackedChain,
  evidence: Evidence,
  nextEdgeProbabilities?: Float64Array,
): FilterResult {
  const { lattice } = chain;
  const { stateCount, rowLength } = lattice;
  using workspace = workspaces.acquire();
  const { logLikelihood, filtered, frameCount, addresses } = runForwardPassOrThrow(
    functionName,
    workspace,
    chain,
    evidence,
  );
  const probabilities = createTable(frameCount, stateCount, (frame, state) =>
    sumStateNodes(lattice, filtered, frame * rowLength, state),
  );

  const missingFrameAddresses = {
    logLikelihoods: workspace.allocateZerosF64(stateCount),
    edgeProbabilities: nextEdgeProbabilities ? workspace.copyF64(nextEdgeProbabilities) : 0,
  };
  const { trellis: trellisAddress, predicted: predictedAddress } = allocateTrellis(
    workspace,
    lattice,
    addresses.chain,
    missingFrameAddresses,
    0,
  );
  workspace.exports.runForwardPass(
    trellisAddress,
    1,
    addresses.filtered + 8 * rowLength * (frameCount - 1),
    0,
  );
  const next = range(stateCount).map((state) =>
    sumStateNodes(lattice, workspace.heap.float64, predictedAddress / 8, state),
  );
  return { logLikelihood, probabilities, next };
}

/**
 * Computes the state probabilities given all frames.
 *
 * @throws `INVALID_INPUT` for an impossible frame.
 */
export function runSmooth(functionName: string, chain: PackedChain, evidence: Evidence): SmoothResult {
  const { lattice } = chain;
  const { stateCount, slotCount } = lattice;
  using workspace = workspaces.acquire();
  const { logLikelihood, frameCount, addresses } = runForwardPassOrThrow(
    functionName,
    workspace,
    chain,
    evidence,
  );
  const edgeCountsAddress = workspace.allocateZerosF64(slotCount);
  workspace.exports.runBackwardPass(addresses.trellis, 0, frameCount, 1, edgeCountsAddress);
  return {
    logLikelihood,
    probabilities: toNdArray(workspace.readF64(addresses.logLikelihoods, frameCount * stateCount), [
      frameCount,
      stateCount,
    ]),
    transitionCounts: toNdArray(lattice.toTransitionCounts(workspace.viewF64(edgeCountsAddress, slotCount)), [
      stateCount,
      stateCount,
    ]),
  };
}

/**
 * Runs the Viterbi algorithm.
 *
 * @throws `INVALID_INPUT` for an impossible frame.
 */
export function runViterbi(functionName: string, chain: PackedChain, evidence: Evidence): ViterbiResult {
  using workspace = workspaces.acquire();
  const { runViterbiPass, backtrackPath } = workspace.exports;
  const { trellis: trellisAddress, frameCount } = loadTrellis(workspace, chain, evidence);
  const pathAddress = workspace.allocate(Int32Array.BYTES_PER_ELEMENT * frameCount);
  let logProbability = runViterbiPass(trellisAddress, 0, frameCount);
  if (logProbability > -Infinity) logProbability += backtrackPath(trellisAddress, frameCount, pathAddress);
  if (logProbability === -Infinity)
    throw createImpossibleFrameError(functionName, findImpossibleFrame(chain, evidence));
  const states = workspace.heap.view(Int32Array, pathAddress, frameCount);
  const path = new Array<number>(frameCount);
  for (let frame = 0; frame < frameCount; frame++) path[frame] = states[frame];
  return { path, logProbability };
}
