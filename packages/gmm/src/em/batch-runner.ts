import { sum } from '@mi/core';
import { getThreadCount, type Workspace, type WorkspacePool } from '@mi/kernels';
import { writeBatchJob } from '../generated/kernels';
import type { Sequences } from './sequences';

/** The exports of a package's kernels that a {@link BatchRunner} calls; see assembly/batch.ts. */
export interface BatchKernels {
  runExpectationStep(begin: number, end: number, threadIndex: number, jobAddress: number): void;
  getScratchBytes(modelAddress: number, maxFrameCount: number, isTraining: boolean): number;
}

/** The result of one pass over all sequences. */
export interface BatchResult {
  /** The unweighted log-likelihood of each sequence. */
  logLikelihoods: Float64Array;
  /** The weighted sufficient statistics. */
  sums: Float64Array;
  /** [frameCount, frameOutputCount], in the order of the sequences. */
  frameOutputs: Float64Array;
}

const SHARDS_PER_BATCH = 32;
const MIN_SHARD_FRAMES = 512;
// The time to start the threads and the time to wake them, as numbers of multiply-adds.
const THREAD_START_COST = 2e7;
const THREAD_WAKE_COST = 5e5;
// Scoring may process this many sequences at once, one per SIMD lane.
const SEQUENCES_PER_VECTOR = 4;
// If a batch can fill this many shards of SEQUENCES_PER_VECTOR sequences, its scoring shards hold multiples of that count.
const MIN_VECTOR_SHARDS = 8;
const VALUES_PER_CACHE_LINE = 8;

// The cost of this process's jobs that could have used threads.
let totalParallelCost = 0;

/** Returns whether threads shorten a job. They start once all such jobs together have cost as much as starting them. */
function shouldUseThreads(cost: number): boolean {
  if (cost < THREAD_WAKE_COST) return false;
  totalParallelCost += cost;
  return totalParallelCost >= THREAD_START_COST;
}

/**
 * Returns the bounds of consecutive groups. Each but the last has a total length of at least `minTotal`, and a multiple
 * of `granularity` entries.
 */
function partitionByLength(lengths: readonly number[], minTotal: number, granularity = 1): number[] {
  const bounds = [0];
  for (let index = 0, total = 0; index < lengths.length; index++) {
    total += lengths[index];
    if ((total < minTotal || (index + 1) % granularity > 0) && index + 1 < lengths.length) continue;
    bounds.push(index + 1);
    total = 0;
  }
  return bounds;
}

function roundUpToCacheLine(valueCount: number): number {
  return VALUES_PER_CACHE_LINE * Math.ceil(valueCount / VALUES_PER_CACHE_LINE);
}

/** Copies sequences `begin` to `end` - 1 into the workspace. */
function loadBatch<Exports extends object>(
  workspace: Workspace<Exports>,
  sequences: Sequences,
  begin: number,
  end: number,
) {
  const { columnCount } = sequences;
  const lengths = sequences.lengths.slice(begin, end);
  const frameCount = sum(lengths);
  const framesAddress = workspace.allocateF64(frameCount * columnCount);
  const sequenceStarts = [0];
  for (const [index, length] of lengths.entries()) {
    workspace.heap.float64.set(
      sequences.readFrames(begin + index),
      framesAddress / 8 + sequenceStarts[index] * columnCount,
    );
    sequenceStarts.push(sequenceStarts[index] + length);
  }
  const granularity = lengths.length >= MIN_VECTOR_SHARDS * SEQUENCES_PER_VECTOR ? SEQUENCES_PER_VECTOR : 1;
  const loadShards = (sequenceMultiple: number) => {
    const starts = partitionByLength(
      lengths,
      Math.max(MIN_SHARD_FRAMES, frameCount / SHARDS_PER_BATCH),
      sequenceMultiple,
    );
    return { shardCount: starts.length - 1, shardStartsAddress: workspace.copy(Int32Array, starts) };
  };
  return {
    begin,
    frameCount,
    maxLength: lengths.reduce((maxLength, length) => Math.max(maxLength, length)),
    framesAddress,
    sequenceStartsAddress: workspace.copy(Int32Array, sequenceStarts),
    trainingShards: loadShards(1),
    scoringShards: loadShards(granularity),
    weightsAddress: workspace.copyF64(sequences.weights.slice(begin, end)),
    endMark: workspace.getMark(),
  };
}

/**
 * Runs an E-step kernel over sequences, one batch at a time and on several threads. Batches and shards depend only on
 * the data, so results do not depend on the thread count. Data that fit in one batch are copied once.
 */
export class BatchRunner<Exports extends BatchKernels> implements Disposable {
  /** The number of values in WebAssembly memory at once, unless one sequence has more. */
  static readonly BATCH_VALUE_COUNT = 2 ** 21;

  readonly #workspace: Workspace<Exports>;
  readonly #sequences: Sequences;
  readonly #batchBounds: number[];
  readonly #baseMark: number;
  #batch?: ReturnType<typeof loadBatch>;

  /**
   * @param options.threads By default, the process-wide count for a large job, and 1 for a small one.
   * @param options.costPerFrame The approximate number of multiply-adds per frame.
   */
  constructor(
    workspaces: WorkspacePool<Exports>,
    sequences: Sequences,
    { threads, costPerFrame }: { threads: number | undefined; costPerFrame: number },
  ) {
    const { lengths, columnCount, frameCount } = sequences;
    const isLarge = lengths.length > 1 && shouldUseThreads(frameCount * costPerFrame);
    this.#sequences = sequences;
    this.#batchBounds = partitionByLength(lengths, BatchRunner.BATCH_VALUE_COUNT / columnCount);
    this.#workspace = workspaces.acquire(threads ?? (isLarge ? getThreadCount() : 1));
    this.#baseMark = this.#workspace.getMark();
  }

  /**
   * Runs one pass over all sequences.
   *
   * @param loadModel Copies the model into the workspace and returns its address.
   * @param sumCount The number of sufficient statistics; 0 computes only log-likelihoods.
   * @param frameOutputCount The number of values that the kernel writes per frame.
   */
  runPass(
    loadModel: (workspace: Workspace<Exports>) => number,
    sumCount = 0,
    frameOutputCount = 0,
  ): BatchResult {
    const workspace = this.#workspace;
    const sequences = this.#sequences;
    const { kernels, exports } = workspace;
    const logLikelihoods = new Float64Array(sequences.lengths.length);
    const sums = new Float64Array(sumCount);
    const frameOutputs = new Float64Array(frameOutputCount && frameOutputCount * sequences.frameCount);
    const shardSumCount = roundUpToCacheLine(sumCount);
    for (let index = 1, outputOffset = 0; index < this.#batchBounds.length; index++) {
      const [begin, end] = [this.#batchBounds[index - 1], this.#batchBounds[index]];
      if (this.#batch?.begin !== begin) {
        workspace.releaseTo(this.#baseMark);
        this.#batch = loadBatch(workspace, sequences, begin, end);
      }
      const batch = this.#batch;
      const { shardCount, shardStartsAddress } = sumCount > 0 ? batch.trainingShards : batch.scoringShards;
      workspace.releaseTo(batch.endMark);
      const modelAddress = loadModel(workspace);
      const scratchValueCount = roundUpToCacheLine(
        exports.getScratchBytes(modelAddress, batch.maxLength, sumCount > 0) / 8,
      );
      const job = {
        model: modelAddress,
        frames: batch.framesAddress,
        frameStride: 8 * sequences.columnCount,
        sequenceStarts: batch.sequenceStartsAddress,
        shardStarts: shardStartsAddress,
        shardCount,
        claimedShardCount: 0,
        weights: batch.weightsAddress,
        logLikelihoods: workspace.allocateF64(end - begin),
        frameOutputs: workspace.allocateF64(batch.frameCount * frameOutputCount),
        sums: sumCount > 0 ? workspace.allocateF64(shardCount * shardSumCount) : 0,
        sumsStride: 8 * shardSumCount,
        scratch: workspace.allocateF64((shardCount > 1 ? kernels.threads : 1) * scratchValueCount),
        scratchStride: 8 * scratchValueCount,
      };
      kernels.parallel(
        exports.runExpectationStep,
        Math.min(shardCount, kernels.threads),
        writeBatchJob(workspace, job),
      );

      logLikelihoods.set(workspace.viewF64(job.logLikelihoods, end - begin), begin);
      frameOutputs.set(
        workspace.viewF64(job.frameOutputs, batch.frameCount * frameOutputCount),
        outputOffset,
      );
      outputOffset += batch.frameCount * frameOutputCount;
      const memory = workspace.heap.float64;
      for (let shard = 0, start = job.sums / 8; shard < shardCount; shard++, start += shardSumCount) {
        for (let entry = 0; entry < sumCount; entry++) sums[entry] += memory[start + entry];
      }
    }
    return { logLikelihoods, sums, frameOutputs };
  }

  [Symbol.dispose](): void {
    this.#workspace[Symbol.dispose]();
  }
}
