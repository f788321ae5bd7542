import type * as tf from '@tensorflow/tfjs';
import type { Executor } from './executor';
import type { Address, HostValues, TensorData } from './tensor-data';

const INTEGER_LAYOUT = 'int32';

/** Moves tensor data into and out of an executor's heap, and tells the active tape what the jobs depend on. */
export class TensorHeap {
  readonly #residentData = new Set<TensorData>();

  constructor(readonly executor: Executor) {}

  /** Gives `data` an uninitialized block of `length` values for a job to write. */
  allocate(data: TensorData, length: number): void {
    this.#attach(data, this.executor.allocate(4 * length), length);
  }

  /** Returns the address of `data` as Float32, or as Int32 if `isInteger`. It is uploaded on first use. */
  getAddress(data: TensorData, isInteger = false): Address {
    const tape = this.executor.activeTape;
    const inputIndex = tape?.inputs.indexOf(data) ?? -1;
    if (tape && inputIndex >= 0) {
      const slot = tape.inputSlots.find(
        (slot) => slot.inputIndex === inputIndex && slot.isInteger === isInteger,
      );
      if (slot) return slot.address;
      const address = this.executor.allocateUnrecorded(4 * getLength(data));
      tape.inputSlots.push({ inputIndex, isInteger, address });
      this.copyTo(data, address, isInteger);
      return address;
    }
    if (isInteger) {
      // No tuned kernel computes integers, so a replay could not update this copy.
      if (tape?.ownsBlock(data.address)) tape.isReplayable = false;
      return this.#getDerivedBlock(data, INTEGER_LAYOUT, 4 * getLength(data), (address) =>
        this.copyTo(data, address, true),
      );
    }
    if (data.address === 0) {
      const address = this.executor.allocateUnrecorded(4 * getLength(data));
      this.copyTo(data, address, false);
      this.#attach(data, address, getLength(data));
      // Float32 cannot represent every integer, so arrays of other types are kept.
      if (data.dtype === 'float32') data.array = undefined;
    }
    if (tape && !tape.ownsBlock(data.address) && !tape.dependencies.has(data))
      tape.dependencies.set(data, undefined);
    return data.address;
  }

  /** Returns the address of `data`, which only one tensor holds, for a job that overwrites it. */
  getWritableAddress(data: TensorData): Address {
    const address = this.getAddress(data);
    data.dtype = 'float32';
    data.array = undefined;
    this.discardDerivedBlocks(data);
    this.executor.activeTape?.mutatedData.add(data);
    return address;
  }

  /**
   * Returns a block that `fill` derives from `data` once, and that lives until `data` is disposed or overwritten.
   * @param layout Names the block among those of `data`.
   * @returns Undefined if `data` changes from one replay to the next.
   */
  getCachedBlock(
    data: TensorData,
    layout: string,
    byteCount: number,
    fill: (address: Address) => void,
  ): Address | undefined {
    const tape = this.executor.activeTape;
    if (tape?.ownsBlock(data.address) || tape?.inputs.includes(data)) return undefined;
    return this.#getDerivedBlock(data, layout, byteCount, fill);
  }

  discardDerivedBlocks(data: TensorData): void {
    for (const address of data.derivedBlocks?.values() ?? []) this.executor.free(address);
    data.derivedBlocks = undefined;
  }

  /** Copies `data` to a block, as Int32 if `isInteger` and otherwise as Float32. */
  copyTo(data: TensorData, address: Address, isInteger: boolean): void {
    const { heap } = this.executor.kernels;
    const source =
      (data.array as tf.TypedArray | undefined) ?? heap.view(Float32Array, data.address, data.length);
    (isInteger
      ? heap.view(Int32Array, address, source.length)
      : heap.view(Float32Array, address, source.length)
    ).set(source);
  }

  /** Returns a copy of the Float32 block at `address`, as values of `dtype`. */
  readBlock(address: Address, length: number, dtype: tf.DataType): HostValues {
    const view = this.executor.kernels.heap.view(Float32Array, address, length);
    if (dtype === 'float32') return view.slice();
    return dtype === 'bool' ? new Uint8Array(view) : new Int32Array(view);
  }

  /** Returns the values of `data` for use outside the heap. */
  readHostValues(data: TensorData): HostValues | undefined {
    const tape = this.executor.activeTape;
    tape?.hostReadData.add(data);
    if (tape?.ownsBlock(data.address)) tape.isReplayable = false;
    if (data.array !== undefined || data.address === 0) return data.array;
    return this.readBlock(data.address, data.length, data.dtype);
  }

  /** Frees the blocks of `data`. */
  free(data: TensorData): void {
    if (!this.#residentData.delete(data)) return;
    this.executor.activeTape?.dependencies.delete(data);
    this.discardDerivedBlocks(data);
    if (data.address !== 0) this.executor.free(data.address);
    data.address = 0;
  }

  /** Moves all data that satisfies `predicate` out of the heap, into typed arrays. */
  evict(predicate: (data: TensorData) => boolean): void {
    for (const data of this.#residentData) {
      if (!predicate(data)) continue;
      data.array ??= this.readBlock(data.address, data.length, data.dtype);
      this.free(data);
    }
  }

  #attach(data: TensorData, address: Address, length: number): void {
    data.address = address;
    data.length = length;
    this.#residentData.add(data);
  }

  #getDerivedBlock(
    data: TensorData,
    layout: string,
    byteCount: number,
    fill: (address: Address) => void,
  ): Address {
    let address = data.derivedBlocks?.get(layout);
    if (address === undefined) {
      const block = this.executor.allocateUnrecorded(byteCount);
      try {
        this.executor.runUnrecorded(() => fill(block));
      } catch (error) {
        this.executor.free(block);
        throw error;
      }
      address = block;
      data.derivedBlocks = (data.derivedBlocks ?? new Map()).set(layout, address);
      this.#residentData.add(data);
    }
    const dependencies = this.executor.activeTape?.dependencies;
    dependencies?.set(data, dependencies.get(data) ?? data.derivedBlocks);
    return address;
  }
}

function getLength({ array, length }: TensorData): number {
  return array?.length ?? length;
}
