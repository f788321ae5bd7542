import { Arena, type Heap, type RangeKernel } from '@mi/kernels';
import type { Address, TensorData } from './tensor-data';

/** One call of a WebAssembly kernel. */
export interface Job {
  kernel: RangeKernel<[argsAddress: Address]>;
  itemCount: number;
  isParallel: boolean;
  argsAddress: Address;
}

/** A block from which the recorded jobs read an input. Each replay copies its own input there. */
export interface InputSlot {
  inputIndex: number;
  isInteger: boolean;
  address: Address;
}

const ARGUMENT_CHUNK_BYTES = 2 ** 16;
/** A free block is reused for a request of at least this fraction of its size. */
const MIN_BLOCK_UTILIZATION = 0.5;

/**
 * The jobs of one recorded call, with all the memory that they address. Blocks that the call frees are reused within
 * it, but return to the heap only when the tape is released, so the jobs can run again unchanged.
 */
export class Tape {
  readonly jobs: Job[] = [];
  /** Holds the jobs' arguments. */
  readonly arena: Arena;
  readonly inputSlots: InputSlot[] = [];
  /** The data from outside the tape's blocks that the jobs read, with the derived blocks that they use. */
  readonly dependencies = new Map<TensorData, TensorData['derivedBlocks']>();
  /** The data that the jobs update in place. */
  readonly mutatedData = new Set<TensorData>();
  /** The data that was read on the host, which a replay would not repeat. */
  readonly hostReadData = new Set<TensorData>();
  isReplayable = true;
  byteCount = 0;
  readonly #heap: Heap;
  readonly #blockSizes = new Map<Address, number>();
  readonly #freeBlocks: Address[] = [];
  readonly #retainedBlocks: Address[] = [];

  constructor(
    heap: Heap,
    readonly inputs: readonly TensorData[],
  ) {
    this.#heap = heap;
    this.arena = new Arena(heap, ARGUMENT_CHUNK_BYTES);
  }

  /** Returns whether `address` is a block that recorded jobs compute. */
  ownsBlock(address: Address): boolean {
    return this.#blockSizes.has(address);
  }

  /** Returns the smallest suitable free block, and of equal ones the most recently used, or else a new block. */
  allocate(byteCount: number): Address {
    let bestIndex = -1;
    let bestSize = byteCount / MIN_BLOCK_UTILIZATION;
    for (const [index, address] of this.#freeBlocks.entries()) {
      const size = this.#blockSizes.get(address) as number;
      if (size >= byteCount && size <= bestSize) [bestIndex, bestSize] = [index, size];
    }
    if (bestIndex >= 0) return this.#freeBlocks.splice(bestIndex, 1)[0];
    const address = this.#heap.allocate(byteCount);
    this.#blockSizes.set(address, byteCount);
    this.byteCount += byteCount;
    return address;
  }

  /** Frees a block for reuse within the tape. Any other block, such as a constant, keeps its contents. */
  free(address: Address): void {
    (this.ownsBlock(address) ? this.#freeBlocks : this.#retainedBlocks).push(address);
  }

  /** Returns the free blocks to the heap, and leaves those in use to their tensors. The jobs can no longer run. */
  releaseFreeBlocks(): void {
    this.isReplayable = false;
    for (const address of this.#freeBlocks.splice(0)) this.#heap.free(address);
    this.#blockSizes.clear();
  }

  /** Returns all memory to the heap, except blocks that are in use. It may be called again. */
  release(): void {
    this.releaseFreeBlocks();
    for (const address of this.#retainedBlocks.splice(0)) this.#heap.free(address);
    for (const { address } of this.inputSlots.splice(0)) this.#heap.free(address);
    this.arena.release();
  }
}
