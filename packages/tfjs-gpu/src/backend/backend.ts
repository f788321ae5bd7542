import { countElements, sum } from '@mi/core';
import type { Recorder, Recording, RecordingBackend, Trace } from '@mi/tfjs-common';
import * as tf from '@tensorflow/tfjs';
import type { PooledBuffer } from '../device/buffer-pool';
import { type DispatchProfile, Profiler } from '../device/profiler';
import { reshapingKernels } from '../kernels/layout';
import type { CompilerTarget } from '../program/builder';
import type { Slot } from '../program/operand';
import { compileKernel, compileTrace, type Executable } from './compile';
import { type KernelInputs, mapInputs } from './kernel-inputs';
import { createUnsupportedKernelError, isGpuType, type StockKernels, type TensorType } from './stock-kernels';
import { TensorData } from './storage';

type DataId = tf.TensorInfo['dataId'];
type Values = tf.backend_util.BackendValues;

/** `'mixed'` multiplies large matrices in float16 with float32 sums. Everything else is always float32. */
export type Precision = 'float32' | 'mixed';

/** The device and the options that the backend computes with. */
export interface BackendConfiguration extends CompilerTarget {
  precision: Precision;
  stockKernels: StockKernels;
}

/** What `tf.memory()` also reports on this backend. */
export interface GpuMemoryReport {
  /** The bytes of GPU memory that tensors use. */
  gpuUsedBytes: number;
  /** The bytes of GPU memory that are allocated, including free buffers that are kept for reuse. */
  gpuReservedBytes: number;
}

const MAX_CACHED_KERNEL_COUNT = 4096;

/** A TensorFlow.js backend in which every kernel call, or a whole recorded step, runs as a cached program. */
export class GpuBackend extends tf.KernelBackend implements RecordingBackend {
  #configuration: BackendConfiguration;
  readonly #data = new tf.DataStorage<TensorData>(this, tf.engine());
  readonly #compiledKernels = new Map<string, ReturnType<typeof compileKernel>>();
  #stockHostReadCount = 0;

  constructor(configuration: BackendConfiguration) {
    super();
    this.#configuration = configuration;
  }

  get configuration(): BackendConfiguration {
    return this.#configuration;
  }

  /** Changes the precision or the device. Tensors stay valid, except those that only a failed device holds. */
  configure(configuration: BackendConfiguration): void {
    this.#configuration = configuration;
    this.#compiledKernels.clear();
  }

  /** Queues one kernel call, and returns its outputs. */
  runKernel(
    name: string,
    inputs: KernelInputs<tf.TensorInfo | undefined>,
    attributes?: tf.NamedAttrMap,
  ): tf.TensorInfo | tf.TensorInfo[] {
    if (name in reshapingKernels) {
      const { dataId, shape, dtype } = (inputs as { x: tf.TensorInfo }).x;
      const output = { dataId, shape: reshapingKernels[name](shape, attributes as never), dtype };
      this.incRef(dataId);
      return output;
    }
    this.#configuration.runtime.device.assertUsable();
    let signature =
      name + JSON.stringify(attributes, (_, value) => (Math.abs(value) === Infinity ? `${value}` : value));
    const tensors = mapInputs(inputs, (tensor, key) => {
      if (!isGpuType(tensor.dtype)) throw createUnsupportedKernelError(name);
      signature += `${key}:${tensor.dtype}[${tensor.shape}]`;
      return tensor;
    });
    if (!this.#compiledKernels.has(signature)) {
      if (this.#compiledKernels.size === MAX_CACHED_KERNEL_COUNT) this.#compiledKernels.clear();
      this.#compiledKernels.set(signature, compileKernel(this.#configuration, name, tensors, attributes));
    }
    const executable = this.#compiledKernels.get(signature);
    if (!executable) return this.#runStockKernel(name, tensors, attributes);
    const outputs = this.#execute(
      executable,
      Object.values(tensors).map(({ dataId }) => dataId),
    );
    return executable.returnsList ? outputs : outputs[0];
  }

  beginRecording(): Recorder {
    const initialHostReadCount = this.#stockHostReadCount;
    return {
      finish: (trace) =>
        this.#stockHostReadCount === initialHostReadCount ? this.#createRecording(trace) : undefined,
      abort() {},
    };
  }

  /** Runs `execute`, waits for it, and resolves to the cost of each of its dispatches. */
  async profileDispatches(execute: () => unknown): Promise<DispatchProfile[]> {
    const { runtime } = this.#configuration;
    const profiler = new Profiler(runtime.device);
    runtime.profiler = profiler;
    try {
      const result = execute();
      if (result instanceof Promise) await result;
    } finally {
      runtime.profiler = undefined;
    }
    return profiler.readProfiles(runtime.queue);
  }

  override async time(execute: () => void): Promise<tf.BackendTimingInfo> {
    const profiles = await this.profileDispatches(execute);
    return { kernelMs: sum(profiles.map(({ milliseconds }) => milliseconds)) };
  }

  override write(values: Values, shape: number[], dtype: tf.DataType): DataId {
    return this.#createTensor({ shape, dtype }, { values }).dataId;
  }

  override move(dataId: DataId, values: Values, shape: number[], dtype: tf.DataType, refCount: number): void {
    this.#data.set(dataId, Object.assign(new TensorData({ shape, dtype }, { values }), { refCount }));
  }

  override read(dataId: DataId): Promise<Values> {
    return this.#data.get(dataId).read(this.#configuration.runtime);
  }

  override readSync(dataId: DataId): Values {
    return this.#data.get(dataId).readSync();
  }

  override refCount(dataId: DataId): number {
    return this.#data.has(dataId) ? this.#data.get(dataId).refCount : 0;
  }

  override incRef(dataId: DataId): void {
    this.#data.get(dataId).refCount++;
  }

  override disposeData(dataId: DataId, force = false): boolean {
    if (!this.#data.has(dataId)) return true;
    const data = this.#data.get(dataId);
    if (--data.refCount > 0 && !force) return false;
    data.releaseBuffer();
    return this.#data.delete(dataId);
  }

  override numDataIds(): number {
    return this.#data.numDataIds();
  }

  override memory() {
    const { usedBytes, reservedBytes } = this.#configuration.runtime.pool;
    const report: GpuMemoryReport = { gpuUsedBytes: usedBytes, gpuReservedBytes: reservedBytes };
    return { unreliable: false, ...report };
  }

  override floatPrecision(): 32 {
    return 32;
  }

  override dispose(): void {
    this.#configuration.runtime.device.native.destroy();
  }

  #createTensor(
    { shape, dtype }: TensorType,
    contents: { values?: Values; buffer?: PooledBuffer },
  ): tf.TensorInfo {
    const dataId = {};
    this.#data.set(dataId, new TensorData({ shape, dtype }, contents));
    return { dataId, shape, dtype };
  }

  #execute({ program, inputs, outputs }: Executable, dataIds: DataId[]): tf.TensorInfo[] {
    const { runtime } = this.#configuration;
    program.run(dataIds.map((dataId) => this.#data.get(dataId).getBuffer(runtime)));
    for (const index of program.updatedInputIndices) this.#data.get(dataIds[index]).invalidateValues();
    const createdDataIds = new Map<Slot, DataId>();
    return outputs.map(({ slot, shape, dtype }) => {
      const sharedDataId =
        createdDataIds.get(slot) ?? dataIds[inputs.findIndex((input) => input.slot === slot)];
      if (sharedDataId) this.incRef(sharedDataId);
      const dataId = sharedDataId ?? this.#createTensor({ shape, dtype }, { buffer: slot.buffer }).dataId;
      createdDataIds.set(slot, dataId);
      return { dataId, shape, dtype };
    });
  }

  #runStockKernel(name: string, tensors: KernelInputs<tf.TensorInfo>, attributes?: tf.NamedAttrMap) {
    const { runtime, stockKernels } = this.#configuration;
    const inputs = mapInputs(tensors, ({ dataId, shape, dtype }) => {
      const data = this.#data.get(dataId);
      const readSync = () => {
        this.#stockHostReadCount++;
        return data.readSync();
      };
      return { shape, dtype, buffer: data.getBuffer(runtime), readSync };
    });
    const outputs: tf.TensorInfo[] = [];
    stockKernels.run(name, inputs, attributes, (type) => {
      const buffer = runtime.pool.acquire(runtime.pool.getSizeClass(4 * countElements(type.shape)));
      outputs.push(this.#createTensor(type, { buffer }));
      return buffer;
    });
    return outputs.length === 1 ? outputs[0] : outputs;
  }

  #createRecording(trace: Trace): Recording | undefined {
    if (!trace.values.every(({ dtype }) => isGpuType(dtype))) return undefined;
    const configuration = this.#configuration;
    const executable = compileTrace(configuration, configuration.stockKernels, trace);
    const constantDataIds: DataId[] = [];
    const dataIdResolvers = executable.inputValueIndices.map(
      (valueIndex): ((inputs: readonly tf.Tensor[]) => DataId | undefined) => {
        const { source, shape, dtype } = trace.values[valueIndex];
        if (source.kind === 'input') return (inputs) => inputs[source.inputIndex].dataId;
        if (source.kind === 'variable') return () => source.variable.dataId;
        if (source.kind === 'captured')
          return () => (source.tensor.isDisposed ? undefined : source.tensor.dataId);
        const dataId = this.write((source as { data: Values }).data, shape, dtype);
        constantDataIds.push(dataId);
        return () => dataId;
      },
    );
    return {
      replay: (inputs) => {
        const dataIds = dataIdResolvers.map((resolve) => resolve(inputs));
        if (configuration !== this.#configuration || dataIds.includes(undefined)) return undefined;
        configuration.runtime.device.assertUsable();
        return this.#execute(executable, dataIds as DataId[]);
      },
      dispose: () => {
        for (const dataId of constantDataIds) this.disposeData(dataId);
      },
    };
  }
}
