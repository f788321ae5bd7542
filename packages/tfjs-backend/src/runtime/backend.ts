import type { Recorder, RecordingBackend } from '@mi/tfjs-common';
import * as tf from '@tensorflow/tfjs';
import type { Executor } from './executor';
import { beginRecording } from './recording';
import { type HostValues, InlineDataStorage, TensorData } from './tensor-data';
import { TensorHeap } from './tensor-heap';

type DataId = tf.TensorInfo['dataId'];

/** The fields that `tf.memory()` also reports on this backend. */
export interface HeapReport {
  /** The size of the WebAssembly memory, which is its peak so far. */
  heapBytes: number;
  /** The part of it that tensors and recorded steps occupy now. */
  heapUsedBytes: number;
}

/** The `cpu` backend with a WebAssembly heap added. Kernels that are not tuned run as they do on `cpu`. */
export class SimdBackend extends tf.MathBackendCPU implements RecordingBackend {
  override data: InlineDataStorage = new InlineDataStorage(this);
  tensorHeap: TensorHeap;

  /** @param numericalTier Identifies the rounding behavior: backends with equal values compute identical results. */
  constructor(
    executor: Executor,
    public numericalTier = '',
  ) {
    super();
    this.tensorHeap = new TensorHeap(executor);
  }

  /** Switches to other threads or another tier. Tensors stay valid, and recordings become stale. */
  replaceExecutor(executor: Executor, numericalTier: string): void {
    this.tensorHeap.evict(() => true);
    this.dispose();
    this.tensorHeap = new TensorHeap(executor);
    this.numericalTier = numericalTier;
  }

  /** Creates data of `length` uninitialized values in the heap. */
  allocateData(length: number, dtype: tf.DataType): { dataId: DataId; address: number } {
    const data = new TensorData(this, dtype, 1);
    this.tensorHeap.allocate(data, length);
    return { dataId: this.#registerData({}, data), address: data.address };
  }

  beginRecording(inputs: readonly tf.Tensor[]): Recorder {
    return beginRecording(this, inputs);
  }

  readHostValues(data: TensorData): HostValues | undefined {
    return this.tensorHeap.readHostValues(data);
  }

  override write(values: HostValues, _shape: number[], dtype: tf.DataType): DataId {
    return this.#registerData({}, new TensorData(this, dtype, 1, values));
  }

  override move(
    dataId: DataId,
    values: HostValues,
    shape: number[],
    dtype: tf.DataType,
    refCount: number,
  ): void {
    const data = new TensorData(this, dtype, refCount, values);
    if (dtype === 'complex64') {
      // Complex numbers arrive interleaved, and the `cpu` kernels expect separate parts.
      const { real, imag } = tf.backend_util.splitRealAndImagArrays(values as Float32Array);
      data.array = undefined;
      data.complexTensorInfos = {
        real: this.makeTensorInfo(shape, 'float32', real),
        imag: this.makeTensorInfo(shape, 'float32', imag),
      };
    }
    this.#registerData(dataId, data);
  }

  override readSync(dataId: DataId): HostValues {
    const data = this.data.get(dataId);
    return data.address !== 0 && data.array === undefined
      ? (data.values as HostValues)
      : super.readSync(dataId);
  }

  override disposeData(dataId: DataId, force = false): boolean {
    const data = this.data.has(dataId) ? this.data.get(dataId) : undefined;
    const isReleased = super.disposeData(dataId, force);
    if (isReleased && data) this.tensorHeap.free(data);
    return isReleased;
  }

  override memory() {
    const { kernels, usedBytes } = this.tensorHeap.executor;
    const report: HeapReport = { heapBytes: kernels.heap.reservedBytes, heapUsedBytes: usedBytes };
    return { unreliable: false, reasons: [], ...report };
  }

  override dispose(): void {
    this.tensorHeap.executor.kernels.stopWorkers();
  }

  #registerData(dataId: DataId, data: TensorData): DataId {
    this.data.set(dataId, data);
    return dataId;
  }
}
