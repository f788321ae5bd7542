import { loadI32 } from './memory';

/** Short sequences are processed together until they have this many frames, which keeps the vector lanes full. */
export const MIN_GROUP_FRAMES = 256;

/**
 * A pass over a batch of sequences, as src/em/batch-runner.ts writes it. Each shard has its own sums, so that the
 * order of additions does not depend on the thread that processes it.
 */
@unmanaged
export class BatchJob {
  model: usize;
  frames: usize;
  frameStride: usize;
  /** The first frame of each sequence, then the frame count (Int32). */
  sequenceStarts: usize;
  /** The first sequence of each shard, then the sequence count (Int32). */
  shardStarts: usize;
  shardCount: i32;
  /** The number of shards that threads have claimed. */
  claimedShardCount: i32;
  weights: usize;
  logLikelihoods: usize;
  frameOutputs: usize;
  /** 0 if only log-likelihoods are requested. */
  sums: usize;
  sumsStride: usize;
  scratch: usize;
  scratchStride: usize;
}

/** Writes the log-likelihoods of a range of sequences and, unless `sums` is 0, adds their statistics to it. */
type GroupVisitor = (
  job: BatchJob,
  beginSequence: i32,
  endSequence: i32,
  sums: usize,
  scratch: usize,
) => void;

/**
 * Returns the next unclaimed shard, or at least `shardCount` if there is none. Claiming single shards balances the
 * threads better than fixed ranges do.
 */
// @inline
export function claimShard(job: BatchJob): i32 {
  return atomic.add<i32>(changetype<usize>(job), 1, offsetof<BatchJob>('claimedShardCount'));
}

/** Calls `visitGroup` on consecutive groups of the sequences of each shard that this thread can claim. */
// @inline
export function visitShards(visitGroup: GroupVisitor, job: BatchJob, threadIndex: i32): void {
  const scratch = job.scratch + job.scratchStride * threadIndex;
  for (let shard = claimShard(job); shard < job.shardCount; shard = claimShard(job)) {
    const sums = job.sums + job.sumsStride * shard;
    memory.fill(sums, 0, job.sumsStride);
    const endSequence = loadI32(job.shardStarts, shard + 1);
    for (let sequence = loadI32(job.shardStarts, shard); sequence < endSequence; ) {
      const beginSequence = sequence;
      const minEndFrame = loadI32(job.sequenceStarts, beginSequence) + MIN_GROUP_FRAMES;
      while (sequence < endSequence && loadI32(job.sequenceStarts, sequence) < minEndFrame) sequence++;
      visitGroup(job, beginSequence, sequence, sums, scratch);
    }
  }
}
