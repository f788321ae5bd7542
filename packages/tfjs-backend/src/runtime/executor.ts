import { MiError, sum } from '@mi/core';
import { type Kernels, Workspace } from '@mi/kernels';
import type { KernelExports } from '../generated/kernels';
import type { Job, Tape } from './tape';
import type { Address } from './tensor-data';

// Tapes leave half of the heap to tensors and to calls that are not replayed.
const MAX_TOTAL_TAPE_BYTES = 2 ** 31;

/**
 * Runs jobs on one instance of the kernels and manages its heap. While a call is recorded, its tape logs the jobs and
 * owns the blocks.
 */
export class Executor {
  /** Holds the arguments of jobs that are not recorded. */
  readonly workspace: Workspace<KernelExports>;
  /** The tape that is being recorded. */
  activeTape?: Tape;
  /** Finished tapes, which are released if the heap fills up. */
  readonly tapes = new Set<Tape>();
  readonly #workspaceBytes: number;
  #scratch = { address: 0, kernelBytes: -1, totalBytes: 0 };

  /** @param usesBlas Whether `kernels` was created with a BLAS. */
  constructor(
    readonly kernels: Kernels<KernelExports>,
    readonly usesBlas = false,
  ) {
    this.workspace = new Workspace(kernels);
    this.#workspaceBytes = kernels.heap.usedBytes;
  }

  /** The heap bytes that tensors and tapes occupy. */
  get usedBytes(): number {
    return this.kernels.heap.usedBytes - this.#scratch.totalBytes - this.#workspaceBytes;
  }

  /**
   * Allocates a block for jobs to write.
   * @throws OUT_OF_MEMORY if the heap is full.
   */
  allocate(byteCount: number): Address {
    const tape = this.activeTape;
    if (tape === undefined) return this.allocateUnrecorded(byteCount);
    const finishedBytes = sum(Array.from(this.tapes, (finishedTape) => finishedTape.byteCount));
    if (finishedBytes + tape.byteCount + byteCount <= MAX_TOTAL_TAPE_BYTES)
      return this.#retryWithoutTapes(() => tape.allocate(byteCount), byteCount);
    this.#cancelRecording();
    return this.allocateUnrecorded(byteCount);
  }

  /**
   * Allocates a block that no recorded job writes.
   * @throws OUT_OF_MEMORY if the heap is full.
   */
  allocateUnrecorded(byteCount: number): Address {
    return this.#retryWithoutTapes(() => this.kernels.heap.allocate(byteCount), byteCount);
  }

  free(address: Address): void {
    if (this.activeTape) this.activeTape.free(address);
    else this.kernels.heap.free(address);
  }

  /** Gives each thread at least `kernelBytes` of scratch memory. All kernels share it, so that it stays cached. */
  reserveScratch(kernelBytes: number): void {
    if (kernelBytes <= this.#scratch.kernelBytes) return;
    const { exports, heap, threads } = this.kernels;
    const stride = Math.ceil((exports.getGemmScratchBytes() + kernelBytes) / 64) * 64;
    const address = this.allocateUnrecorded(threads * stride);
    if (this.#scratch.address !== 0) heap.free(this.#scratch.address);
    this.#scratch = { address, kernelBytes, totalBytes: threads * stride };
    exports.setScratch(address, stride);
  }

  /**
   * Runs a job to completion, and appends it to the active tape.
   * @throws WORKER_FAILED if a parallel job traps or times out.
   */
  runJob(job: Job): void {
    this.activeTape?.jobs.push(job);
    if (job.isParallel) this.kernels.parallel(job.kernel, job.itemCount, job.argsAddress);
    else job.kernel(0, job.itemCount, 0, job.argsAddress);
  }

  /** Calls `callback` with recording suspended. */
  runUnrecorded(callback: () => void): void {
    const tape = this.activeTape;
    this.activeTape = undefined;
    try {
      callback();
    } finally {
      this.activeTape = tape;
    }
  }

  /** Returns the memory of a tape to the heap. */
  releaseTape(tape: Tape): void {
    this.tapes.delete(tape);
    tape.release();
  }

  #cancelRecording(): void {
    this.activeTape?.releaseFreeBlocks();
    this.activeTape = undefined;
  }

  #retryWithoutTapes(allocate: () => Address, byteCount: number): Address {
    try {
      return allocate();
    } catch (error) {
      if (!(error instanceof MiError && error.code === 'OUT_OF_MEMORY')) throw error;
      this.#cancelRecording();
      for (const tape of this.tapes) this.releaseTape(tape);
      return this.kernels.heap.allocate(byteCount);
    }
  }
}
