import { countElements, MiError } from '@mi/core';
import * as tf from '@tensorflow/tfjs';
import type { PooledBuffer } from '../device/buffer-pool';
import { ERROR_PREFIX } from '../device/device';
import type { Runtime } from '../device/runtime';
import { assertBufferSize } from '../program/builder';

type Values = tf.backend_util.BackendValues;

/** The data of a tensor: on the host, on the GPU, or both. */
export class TensorData {
  readonly dtype: tf.DataType;
  readonly elementCount: number;
  refCount = 1;
  /** Present if the tensor was created on the host or has been read, until it is updated in place. */
  values?: Values;
  buffer?: PooledBuffer;
  /** Counts in-place updates, so that a read that became stale while pending is not cached. */
  #version = 0;

  constructor(
    { shape, dtype }: Pick<tf.TensorInfo, 'shape' | 'dtype'>,
    contents: { values?: Values; buffer?: PooledBuffer },
  ) {
    this.dtype = dtype;
    this.elementCount = countElements(shape);
    this.values = contents.values;
    this.buffer = contents.buffer;
  }

  /**
   * Returns the buffer, after uploading the values if necessary.
   * @throws DEVICE_LOST if the only copy was on an earlier device.
   */
  getBuffer({ pool, queue }: Runtime): PooledBuffer {
    if (this.buffer?.pool === pool) return this.buffer;
    if (!this.values) {
      const message =
        'a tensor was stored on a device that has failed; load the model again from its last checkpoint';
      throw new MiError('DEVICE_LOST', ERROR_PREFIX, message);
    }
    assertBufferSize(pool, [this.elementCount]);
    const ArrayType = this.dtype === 'float32' ? Float32Array : Int32Array;
    this.buffer = pool.acquire(pool.getSizeClass(this.elementCount * ArrayType.BYTES_PER_ELEMENT));
    queue.write(
      this.buffer,
      this.values instanceof ArrayType ? this.values : new ArrayType(this.values as Uint8Array),
    );
    return this.buffer;
  }

  /** Drops the host copy after the buffer has been modified. */
  invalidateValues(): void {
    this.values = undefined;
    this.#version++;
  }

  async read(runtime: Runtime): Promise<Values> {
    if (this.values) return this.values;
    const version = this.#version;
    const bytes = await runtime.queue.read(this.getBuffer(runtime).native, 4 * this.elementCount);
    const values = tf.util.convertBackendValuesAndArrayBuffer(bytes, this.dtype);
    runtime.pool.advanceEpoch();
    if (version === this.#version) this.values = values;
    return values;
  }

  /** @throws UNAVAILABLE if the values are only on the GPU. */
  readSync(): Values {
    if (this.values) return this.values;
    const message =
      'a tensor on the GPU cannot be read synchronously; await tensor.data() first, also before using it on another backend';
    throw new MiError('UNAVAILABLE', ERROR_PREFIX, message);
  }

  releaseBuffer(): void {
    this.buffer?.pool.release(this.buffer);
    this.buffer = undefined;
  }
}
