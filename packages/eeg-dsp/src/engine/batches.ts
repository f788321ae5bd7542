import { clamp } from '@mi/core';
import type { DspWorkspace } from './workspace';

type KernelRunner = DspWorkspace['kernels']['parallel'];

/** A kernel job on items that each occupy a fixed amount of WebAssembly memory. */
export interface BatchJob<Item> {
  items: readonly Item[];
  inputLength: number;
  /** Omitted if the kernel works in place. */
  outputLength?: number;
  /** The minimum number of items per batch. The default is 1. */
  minBatchSize?: number;
  /** The computation per input value, relative to a filter's. Costlier jobs get smaller batches. The default is 1. */
  relativeCost?: number;
  load(item: Item, input: Float64Array): void;
  /** Calls `run` once, for the `itemCount` items that are contiguous at `inputAddress`. */
  launch(run: KernelRunner, itemCount: number, inputAddress: number, outputAddress: number): void;
  store(item: Item, output: Float64Array): void;
}

// A job is split into enough batches to overlap copying, each large enough to amortize waking the workers.
const TARGET_BATCH_COUNT = 16;
const MIN_VALUES_PER_THREAD = 2 ** 16;
const MAX_VALUES_PER_THREAD = 2 ** 18;

/**
 * Runs a job with double buffering: memory does not grow with the job, and the calling thread copies one batch
 * while the workers compute another. A job of one batch starts no worker.
 *
 * @param workspace Allocates the buffers.
 * @param job The items, and the functions that load, compute and store them.
 */
export function runInBatches<Item>(workspace: DspWorkspace, job: BatchJob<Item>): void {
  const { items, inputLength, outputLength = inputLength, minBatchSize = 1, relativeCost = 1 } = job;
  const { threads: threadCount } = workspace.kernels;
  const valuesPerBatch = clamp(
    (items.length * inputLength) / TARGET_BATCH_COUNT,
    (threadCount * MIN_VALUES_PER_THREAD) / relativeCost,
    threadCount * MAX_VALUES_PER_THREAD,
  );
  const itemsPerBatch = Math.floor(valuesPerBatch / inputLength);
  const batchSize = Math.min(Math.max(itemsPerBatch, minBatchSize), items.length);
  if (batchSize === 0) return;
  const batchCount = Math.ceil(items.length / batchSize);
  const buffers = Array.from({ length: Math.min(batchCount, 2) }, () => {
    const inputAddress = workspace.allocateF64(batchSize * inputLength);
    return {
      inputAddress,
      outputAddress:
        job.outputLength === undefined ? inputAddress : workspace.allocateF64(batchSize * outputLength),
    };
  });

  const getItemCount = (batchIndex: number) =>
    batchIndex < 0 ? 0 : Math.min(batchSize, items.length - batchIndex * batchSize);
  const loadBatch = (batchIndex: number) => {
    for (let index = 0; index < getItemCount(batchIndex); index++) {
      job.load(
        items[batchIndex * batchSize + index],
        workspace.viewF64(buffers[batchIndex % 2].inputAddress + 8 * index * inputLength, inputLength),
      );
    }
  };
  const storeBatch = (batchIndex: number) => {
    for (let index = 0; index < getItemCount(batchIndex); index++) {
      job.store(
        items[batchIndex * batchSize + index],
        workspace.viewF64(buffers[batchIndex % 2].outputAddress + 8 * index * outputLength, outputLength),
      );
    }
  };

  loadBatch(0);
  for (let batchIndex = 0; batchIndex < batchCount; batchIndex++) {
    const copyAdjacentBatches = () => {
      storeBatch(batchIndex - 1);
      loadBatch(batchIndex + 1);
    };
    const run: KernelRunner = (kernel, itemCount, ...args) =>
      batchCount === 1
        ? kernel(0, itemCount, 0, ...args)
        : workspace.kernels.runParallelOverlapped(copyAdjacentBatches, kernel, itemCount, ...args);
    job.launch(
      run,
      getItemCount(batchIndex),
      buffers[batchIndex % 2].inputAddress,
      buffers[batchIndex % 2].outputAddress,
    );
  }
  storeBatch(batchCount - 1);
}

/** A sequence of samples and the buffer that receives its result. */
export interface BufferPair {
  input: Float64Array;
  output: Float64Array;
}

/** Groups buffer pairs by input length, since a batch job has one memory layout. */
export function groupByLength(pairs: readonly BufferPair[]): Map<number, BufferPair[]> {
  return Map.groupBy(pairs, ({ input }) => input.length);
}

/**
 * Copies a range of `row` that may extend past its ends. The row is padded by odd reflection, as in MNE and SciPy,
 * and beyond `margin` by the last reflected value.
 *
 * @param target Receives `target.length` samples.
 * @param row The source samples.
 * @param startIndex The index in `row` of `target[0]`; may be negative.
 * @param margin The number of reflected samples at each end.
 */
export function copyWithOddPadding(
  target: Float64Array,
  row: Float64Array,
  startIndex: number,
  margin: number,
): void {
  const lastIndex = row.length - 1;
  const mirroredLength = Math.min(margin, lastIndex);
  const endIndex = startIndex + target.length;
  for (let index = startIndex; index < Math.min(0, endIndex); index++) {
    target[index - startIndex] = 2 * row[0] - row[Math.min(-index, mirroredLength)];
  }
  if (endIndex > 0 && startIndex <= lastIndex)
    target.set(row.subarray(Math.max(startIndex, 0), endIndex), Math.max(-startIndex, 0));
  for (
    let index = Math.max(lastIndex + 1, startIndex);
    index < Math.min(endIndex, lastIndex + mirroredLength);
    index++
  ) {
    target[index - startIndex] = 2 * row[lastIndex] - row[2 * lastIndex - index];
  }
  target.fill(
    2 * row[lastIndex] - row[lastIndex - mirroredLength],
    Math.max(lastIndex + mirroredLength - startIndex, 0),
  );
}
