import { BatchJob, claimShard, MIN_GROUP_FRAMES, visitShards } from '../../gmm/assembly/batch';
import {
  addToF64,
  alignToCacheLine,
  loadF64,
  loadI32,
  storeF64,
  toF64Bytes,
} from '../../gmm/assembly/memory';
import { runBackwardPass } from './backward';
import { accumulateEmissionSums, computeEmissionTable, getEmissionCacheBytes } from './emissions';
import { runForwardPass } from './forward';
import { computeEdgeTable } from './input-transitions';
import { getEdgeRowBytes, Model } from './model';
import { createTrellis, getScoringScratchBytes, getTrellisBytes, scoreSequences } from './scoring';

export { getRecursionScratchBytes, runBackwardPass } from './backward';
export { runForwardPass } from './forward';
export { computeLogLikelihood, getEvidenceScratchBytes } from './scoring';
export { backtrackPath, runViterbiPass } from './viterbi';

/** A range of one sequence's likelihood tables, for `computeEvidence`. */
@unmanaged
class EvidenceJob {
  model: Model;
  frames: usize;
  frameCount: i32;
  logLikelihoods: usize;
  /** 0 without transition inputs. */
  edgeProbabilities: usize;
  scratch: usize;
  scratchStride: usize;
}

/** Fills the tables of an `EvidenceJob` for a range of groups of eight frames. */
export function computeEvidence(beginGroup: i32, endGroup: i32, threadIndex: i32, jobAddress: usize): void {
  const job = changetype<EvidenceJob>(jobAddress);
  const model = job.model;
  const firstFrame = 8 * beginGroup;
  const frameCount = min(8 * endGroup, job.frameCount) - firstFrame;
  const frames = job.frames + model.frameStride * firstFrame;
  const scratch = job.scratch + job.scratchStride * threadIndex;
  const table = job.logLikelihoods + toF64Bytes(model.chain.stateCount) * firstFrame;
  computeEmissionTable(model, frames, frameCount, table, 0, scratch);
  if (!job.edgeProbabilities) return;
  const edgeTable = job.edgeProbabilities + toF64Bytes(model.chain.variableEdgeCount) * firstFrame;
  computeEdgeTable(model, frames, frameCount, edgeTable, scratch);
}

/**
 * Returns the scratch size of `computeLogLikelihood`, or of `runExpectationStep` for sequences of up to
 * `maxFrameCount` frames. It is a Float64, because it may exceed the address space.
 */
export function getScratchBytes(modelAddress: usize, maxFrameCount: i32, isTraining: bool): f64 {
  const model = changetype<Model>(modelAddress);
  if (!isTraining) return f64(getScoringScratchBytes(model));
  const bytesPerGroupFrame = toF64Bytes(model.chain.stateCount) + getEmissionCacheBytes(model, 8) / 8;
  const groupBytes = f64(bytesPerGroupFrame) * f64(maxFrameCount + MIN_GROUP_FRAMES + 16);
  return (
    f64(getTrellisBytes(model)) +
    groupBytes +
    f64(2 * toF64Bytes(model.chain.rowLength)) * f64(maxFrameCount + 4)
  );
}

/**
 * Runs the E-step on one group of sequences. `sums` holds the start counts, the edge counts, then the emissions' sums.
 * With transition inputs, the frame outputs are the edge posteriors. `sums` is undefined if a sequence is impossible.
 */
function visitSequences(
  job: BatchJob,
  beginSequence: i32,
  endSequence: i32,
  sums: usize,
  scratch: usize,
): void {
  const model = changetype<Model>(job.model);
  const chain = model.chain;
  const firstFrame = loadI32(job.sequenceStarts, beginSequence);
  const frameCount = loadI32(job.sequenceStarts, endSequence) - firstFrame;
  const frames = job.frames + job.frameStride * firstFrame;
  const stateRowBytes = toF64Bytes(chain.stateCount);
  const edgeRowBytes = getEdgeRowBytes(model);
  const edgeCounts = sums + stateRowBytes;
  const trellis = createTrellis(model, scratch);
  const cache = scratch + getTrellisBytes(model);
  const table = cache + getEmissionCacheBytes(model, frameCount);
  trellis.rowStride = toF64Bytes(chain.rowLength);
  trellis.filtered = alignToCacheLine(table + stateRowBytes * frameCount);
  computeEmissionTable(model, frames, frameCount, table, cache, trellis.scratch);
  if (edgeRowBytes)
    computeEdgeTable(
      model,
      frames,
      frameCount,
      job.frameOutputs + edgeRowBytes * firstFrame,
      trellis.scratch,
    );
  for (let sequence = beginSequence; sequence < endSequence; sequence++) {
    const start = loadI32(job.sequenceStarts, sequence);
    const length = loadI32(job.sequenceStarts, sequence + 1) - start;
    trellis.predicted = trellis.filtered + trellis.rowStride * length;
    trellis.logLikelihoods = table + stateRowBytes * (start - firstFrame);
    trellis.edgeProbabilities = edgeRowBytes ? job.frameOutputs + edgeRowBytes * start : 0;
    const logLikelihood = runForwardPass(scratch, length, 0, 0);
    storeF64(job.logLikelihoods, sequence, logLikelihood);
    if (logLikelihood === -Infinity) continue;
    runBackwardPass(scratch, 0, length, loadF64(job.weights, sequence), edgeCounts);
    for (let state = 0; state < chain.stateCount; state++)
      addToF64(sums, state, loadF64(trellis.logLikelihoods, state));
  }
  accumulateEmissionSums(
    model,
    frames,
    frameCount,
    table,
    cache,
    edgeCounts + toF64Bytes(chain.slotCount),
    trellis.scratch,
  );
}

/** Runs the E-step of Baum-Welch (equation 3), or only scoring, on the shards of a `BatchJob` that this thread can claim. */
export function runExpectationStep(_begin: i32, _end: i32, threadIndex: i32, jobAddress: usize): void {
  const job = changetype<BatchJob>(jobAddress);
  if (job.sums) {
    visitShards(visitSequences, job, threadIndex);
    return;
  }
  const scratch = job.scratch + job.scratchStride * threadIndex;
  for (let shard = claimShard(job); shard < job.shardCount; shard = claimShard(job))
    scoreSequences(job, loadI32(job.shardStarts, shard), loadI32(job.shardStarts, shard + 1), scratch);
}

/** Returns the address of a model's `Chain`. */
export function getChain(modelAddress: usize): usize {
  return changetype<usize>(changetype<Model>(modelAddress).chain);
}
