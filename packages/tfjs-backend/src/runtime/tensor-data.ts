import * as tf from '@tensorflow/tfjs';

/** A byte offset in the WebAssembly heap. No block has address 0. */
export type Address = number;

export type HostValues = tf.backend_util.BackendValues;

/** The backend that holds a {@link TensorData}. */
export interface TensorDataOwner extends tf.KernelBackend {
  readHostValues(data: TensorData): HostValues | undefined;
}

/**
 * A tensor's data. It stays in `array` until a tuned kernel needs it, and is then stored as Float32 in the heap.
 * Kernels of the `cpu` backend read `values`, which copies, so no view of the heap escapes.
 */
export class TensorData {
  /** 0 if the data is not in the heap. */
  address: Address = 0;
  length = 0;
  /** Cached copies in other layouts, such as a packed filter, by layout name. Writing to the data discards them. */
  derivedBlocks?: Map<string, Address>;
  /** Where the `cpu` kernels keep the parts of complex numbers. */
  complexTensorInfos?: { real: tf.TensorInfo; imag: tf.TensorInfo };

  /** @param dtype The type of the stored values. A lossless `cast` shares them with a tensor of another type. */
  constructor(
    readonly owner: TensorDataOwner,
    public dtype: tf.DataType,
    public refCount: number,
    public array?: HostValues,
  ) {}

  get values(): HostValues | undefined {
    return this.owner.readHostValues(this);
  }
}

const DATA_KEY = Symbol('tensorData');

type DataId = { [DATA_KEY]?: TensorData };

/** Stores each tensor's data as a property of its id. The stock WeakMap takes a tenth of a small network's step. */
export class InlineDataStorage extends tf.DataStorage<TensorData> {
  #dataIdCount = 0;

  constructor(readonly owner: TensorDataOwner) {
    super(owner, tf.engine());
  }

  override get(dataId: DataId): TensorData {
    if (!this.has(dataId)) tf.engine().moveData(this.owner, dataId);
    return dataId[DATA_KEY] as TensorData;
  }

  override set(dataId: DataId, data: TensorData): void {
    this.#dataIdCount++;
    dataId[DATA_KEY] = data;
  }

  override has(dataId: DataId): boolean {
    return dataId[DATA_KEY]?.owner === this.owner;
  }

  override delete(dataId: DataId): boolean {
    this.#dataIdCount--;
    dataId[DATA_KEY] = undefined;
    return true;
  }

  override numDataIds(): number {
    return this.#dataIdCount;
  }
}
