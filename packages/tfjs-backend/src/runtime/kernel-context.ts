import { countElements } from '@mi/core';
import type { Arena } from '@mi/kernels';
import { assertOutputShape, assertShapes } from '@mi/tfjs-common';
import type * as tf from '@tensorflow/tfjs';
import type { KernelExports } from '../generated/kernels';
import type { SimdBackend } from './backend';
import type { Executor } from './executor';
import type { Job } from './tape';
import type { Address } from './tensor-data';

/** A tensor in the heap. */
export interface HeapTensor extends tf.TensorInfo {
  address: Address;
}

/** How a job is split. The order of each sum must depend on shapes alone, or results would vary with the thread count. */
export interface Workload {
  itemCount: number;
  /** An estimate of the processor cycles for all items. */
  cycleCount: number;
  /** Each thread's scratch memory, in addition to that of the matrix product. */
  scratchBytes?: number;
}

// Below this, moving the data to another core costs more than that core saves.
const MIN_PARALLEL_CYCLES = 20_000;

/** One invocation of a kernel: its access to the heap and the threads, and the memory to free afterwards. */
export class KernelContext {
  readonly exports: KernelExports;
  /** Holds the arguments of jobs. */
  readonly arena: Arena;
  readonly #executor: Executor;
  readonly #workspaceMark: number;
  readonly #temporaries: Address[] = [];
  readonly #outputs: HeapTensor[] = [];

  constructor(
    readonly backend: SimdBackend,
    readonly kernelName: string,
  ) {
    this.#executor = backend.tensorHeap.executor;
    const { kernels, workspace, activeTape } = this.#executor;
    this.exports = kernels.exports;
    this.arena = activeTape?.arena ?? workspace;
    this.#workspaceMark = workspace.getMark();
  }

  /** Whether a BLAS computes large products whose right operand is not packed. */
  get usesBlas(): boolean {
    return this.#executor.usesBlas;
  }

  /** The number of threads that share a parallel job. No result may depend on it. */
  get threadCount(): number {
    return this.#executor.kernels.threads;
  }

  /**
   * Returns the address of `tensor` as Float32, or 0 if it is undefined. Jobs do not check bounds, so validate shapes
   * first.
   */
  getAddress(tensor: tf.TensorInfo | undefined): Address {
    return tensor ? this.backend.tensorHeap.getAddress(this.backend.data.get(tensor.dataId)) : 0;
  }

  /** Returns the address of `tensor` as Int32. */
  getIntegerAddress({ dataId }: tf.TensorInfo): Address {
    return this.backend.tensorHeap.getAddress(this.backend.data.get(dataId), true);
  }

  /** Returns the address of `tensor` for an in-place update. */
  getWritableAddress({ dataId }: tf.TensorInfo): Address {
    return this.backend.tensorHeap.getWritableAddress(this.backend.data.get(dataId));
  }

  /**
   * Returns a block that `fill` writes: cached under `layout` with `constantTensor` if there is one, and
   * otherwise a temporary.
   */
  deriveBlock(
    constantTensor: tf.TensorInfo | undefined,
    layout: string,
    byteCount: number,
    fill: (address: Address) => void,
  ): Address {
    const { data, tensorHeap } = this.backend;
    const cached =
      constantTensor && tensorHeap.getCachedBlock(data.get(constantTensor.dataId), layout, byteCount, fill);
    if (cached) return cached;
    const address = this.allocateTemporary(byteCount / 4);
    fill(address);
    return address;
  }

  /** @throws SHAPE_MISMATCH if one of the named `tensors` does not have `shape`. */
  assertShapes(tensors: Record<string, tf.TensorInfo | undefined>, shape: readonly number[]): void {
    assertShapes(this.kernelName, tensors, shape);
  }

  /** Creates an uninitialized tensor, which is disposed unless the kernel returns it. */
  createOutput(shape: number[], dtype: tf.DataType = 'float32'): HeapTensor {
    assertOutputShape(this.kernelName, shape);
    const { dataId, address } = this.backend.allocateData(countElements(shape), dtype);
    const output = { dataId, shape, dtype, address };
    this.#outputs.push(output);
    return output;
  }

  /** Creates an output that shares the data of `tensor`. */
  createAlias(tensor: tf.TensorInfo, shape = tensor.shape): HeapTensor {
    const output = { dataId: tensor.dataId, shape, dtype: tensor.dtype, address: this.getAddress(tensor) };
    this.backend.incRef(tensor.dataId);
    this.#outputs.push(output);
    return output;
  }

  /** Allocates `length` Float32 values until the kernel returns. */
  allocateTemporary(length: number): Address {
    const address = this.#executor.allocate(4 * length);
    this.#temporaries.push(address);
    return address;
  }

  /** Copies integers or addresses into the job arguments. */
  writeIntegers(values: ArrayLike<number>): Address {
    return this.arena.copy(Int32Array, values);
  }

  /** Copies Float32 values into the job arguments. */
  writeFloats(values: ArrayLike<number>): Address {
    return this.arena.copy(Float32Array, values);
  }

  /** Runs one of {@link KernelContext.exports} on all items, in parallel if the workload is large enough. */
  runJob(
    kernel: Job['kernel'],
    { itemCount, cycleCount, scratchBytes = 0 }: Workload,
    argsAddress: Address,
  ): void {
    if (itemCount === 0) return;
    this.#executor.reserveScratch(scratchBytes);
    this.#executor.runJob({ kernel, itemCount, isParallel: cycleCount >= MIN_PARALLEL_CYCLES, argsAddress });
  }

  /** Frees everything but `results`. */
  releaseAllExcept(results: readonly (tf.TensorInfo | undefined)[]): void {
    this.#executor.workspace.releaseTo(this.#workspaceMark);
    for (const address of this.#temporaries) this.#executor.free(address);
    for (const output of this.#outputs)
      if (!results.includes(output)) this.backend.disposeData(output.dataId);
  }
}
