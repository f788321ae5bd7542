// Log-likelihoods in constant memory.
import { BatchJob } from '../../gmm/assembly/batch';
import { alignToCacheLine, loadF64, loadI32, storeF64, toF64Bytes } from '../../gmm/assembly/memory';
import { getRecursionScratchBytes } from './backward';
import { getPaddedRowBytes, Trellis } from './chain';
import { computeEmissionTable, getEmissionScratchBytes } from './emissions';
import { runForwardPass } from './forward';
import { computeEdgeTable, getEdgeScratchBytes } from './input-transitions';
import { getLockstepRowBytes, LOCKSTEP_SEQUENCES, runLockstepForwardPass } from './lockstep';
import { getEdgeRowBytes, Model } from './model';

// The frames whose likelihoods are stored at a time.
const BLOCK_FRAMES = 32;

/** Returns the scratch size of one thread of `computeEvidence`. */
export function getEvidenceScratchBytes(modelAddress: usize): usize {
  const model = changetype<Model>(modelAddress);
  return alignToCacheLine(max(getEmissionScratchBytes(model), getEdgeScratchBytes(model)));
}

function getKernelScratchBytes(model: Model): usize {
  return max(
    getEvidenceScratchBytes(changetype<usize>(model)),
    getRecursionScratchBytes(changetype<usize>(model.chain)),
  );
}

/** Returns the size of what `createTrellis` places in scratch memory. */
export function getTrellisBytes(model: Model): usize {
  return alignToCacheLine(offsetof<Trellis>()) + getKernelScratchBytes(model);
}

/** Places a trellis at the start of `scratch`, followed by the kernels' scratch memory. */
export function createTrellis(model: Model, scratch: usize): Trellis {
  const trellis = changetype<Trellis>(scratch);
  trellis.chain = model.chain;
  trellis.cumulativeLogLikelihoods = 0;
  trellis.scratch = scratch + alignToCacheLine(offsetof<Trellis>());
  return trellis;
}

// @inline
function getTableBytes(model: Model): usize {
  return toF64Bytes(BLOCK_FRAMES * model.chain.stateCount);
}

/** Returns the scratch size of the functions below. */
export function getScoringScratchBytes(model: Model): usize {
  const rowBytes = 2 * getPaddedRowBytes(model.chain) + getLockstepRowBytes(model.chain);
  return (
    getTrellisBytes(model) +
    rowBytes +
    LOCKSTEP_SEQUENCES * getTableBytes(model) +
    BLOCK_FRAMES * getEdgeRowBytes(model)
  );
}

/** Creates a trellis that keeps only its latest rows. Its table is followed by three more, then by one lockstep row. */
function createScoringTrellis(model: Model, scratch: usize): Trellis {
  const trellis = createTrellis(model, scratch);
  trellis.rowStride = 0;
  trellis.predicted = scratch + getTrellisBytes(model);
  trellis.filtered = trellis.predicted + getPaddedRowBytes(model.chain);
  const edgeTable = trellis.filtered + getPaddedRowBytes(model.chain);
  trellis.edgeProbabilities = model.transitionInputCount > 0 ? edgeTable : 0;
  trellis.logLikelihoods = edgeTable + BLOCK_FRAMES * getEdgeRowBytes(model);
  return trellis;
}

/** Returns `logLikelihood` plus that of frames `beginFrame` to `endFrame` - 1, which continue the trellis's latest row. */
function continueScoring(
  model: Model,
  trellis: Trellis,
  frames: usize,
  beginFrame: i32,
  endFrame: i32,
  logLikelihood: f64,
): f64 {
  for (
    let firstFrame = beginFrame;
    firstFrame < endFrame && logLikelihood > -Infinity;
    firstFrame += BLOCK_FRAMES
  ) {
    const blockLength = min(BLOCK_FRAMES, endFrame - firstFrame);
    const block = frames + model.frameStride * firstFrame;
    computeEmissionTable(model, block, blockLength, trellis.logLikelihoods, 0, trellis.scratch);
    if (trellis.edgeProbabilities)
      computeEdgeTable(model, block, blockLength, trellis.edgeProbabilities, trellis.scratch);
    logLikelihood = runForwardPass(
      changetype<usize>(trellis),
      blockLength,
      firstFrame > 0 ? trellis.filtered : 0,
      logLikelihood,
    );
  }
  return logLikelihood;
}

/** Returns the log-likelihood of one sequence of encoded frames. */
export function computeLogLikelihood(
  modelAddress: usize,
  frames: usize,
  frameCount: i32,
  scratch: usize,
): f64 {
  const model = changetype<Model>(modelAddress);
  return continueScoring(model, createScoringTrellis(model, scratch), frames, 0, frameCount, 0);
}

// @inline
function getFrames(job: BatchJob, sequence: i32): usize {
  return job.frames + job.frameStride * loadI32(job.sequenceStarts, sequence);
}

// @inline
function getLength(job: BatchJob, sequence: i32): i32 {
  return loadI32(job.sequenceStarts, sequence + 1) - loadI32(job.sequenceStarts, sequence);
}

/** Scores four consecutive sequences together up to the length of the shortest, and the rest of each separately. */
function scoreInLockstep(job: BatchJob, trellis: Trellis, firstSequence: i32): void {
  const model = changetype<Model>(job.model);
  const tableBytes = getTableBytes(model);
  const filtered = trellis.logLikelihoods + LOCKSTEP_SEQUENCES * tableBytes;
  const logLikelihoods = job.logLikelihoods + toF64Bytes(firstSequence);
  let commonLength = i32.MAX_VALUE;
  for (let lane = 0; lane < LOCKSTEP_SEQUENCES; lane++) {
    commonLength = min(commonLength, getLength(job, firstSequence + lane));
    storeF64(logLikelihoods, lane, 0);
  }
  for (let firstFrame = 0; firstFrame < commonLength; firstFrame += BLOCK_FRAMES) {
    const blockLength = min(BLOCK_FRAMES, commonLength - firstFrame);
    for (let lane = 0; lane < LOCKSTEP_SEQUENCES; lane++) {
      const block = getFrames(job, firstSequence + lane) + model.frameStride * firstFrame;
      computeEmissionTable(
        model,
        block,
        blockLength,
        trellis.logLikelihoods + tableBytes * lane,
        0,
        trellis.scratch,
      );
    }
    runLockstepForwardPass(
      model.chain,
      trellis.logLikelihoods,
      tableBytes,
      blockLength,
      firstFrame === 0,
      filtered,
      logLikelihoods,
      trellis.scratch,
    );
  }
  for (let lane = 0; lane < LOCKSTEP_SEQUENCES; lane++) {
    for (let node = 0; node < model.chain.rowLength; node++)
      storeF64(
        trellis.filtered,
        node,
        node < model.chain.nodeCount ? loadF64(filtered, LOCKSTEP_SEQUENCES * node + lane) : 0,
      );
    const sequence = firstSequence + lane;
    const total = continueScoring(
      model,
      trellis,
      getFrames(job, sequence),
      commonLength,
      getLength(job, sequence),
      loadF64(logLikelihoods, lane),
    );
    storeF64(logLikelihoods, lane, total);
  }
}

/** Writes the log-likelihoods of a range of a job's sequences. */
export function scoreSequences(job: BatchJob, beginSequence: i32, endSequence: i32, scratch: usize): void {
  const model = changetype<Model>(job.model);
  const trellis = createScoringTrellis(model, scratch);
  const allowsLockstep = model.chain.isDense && model.transitionInputCount === 0;
  let sequence = beginSequence;
  for (; allowsLockstep && sequence + LOCKSTEP_SEQUENCES <= endSequence; sequence += LOCKSTEP_SEQUENCES)
    scoreInLockstep(job, trellis, sequence);
  for (; sequence < endSequence; sequence++)
    storeF64(
      job.logLikelihoods,
      sequence,
      continueScoring(model, trellis, getFrames(job, sequence), 0, getLength(job, sequence), 0),
    );
}
