import { getErrorMessage } from '@mi/core';
import type { PooledBuffer } from './buffer-pool';
import type { Device } from './device';
import { BufferUsage, MAP_MODE_READ } from './flags';
import type { Pipeline } from './pipelines';

/** A shader with its arguments. */
export interface DispatchCommand {
  pipeline: Pipeline;
  bindGroup: GPUBindGroup;
  buffers: readonly PooledBuffer[];
  gridWidth: number;
  gridHeight: number;
}

/** Submitting in chunks lets the GPU work while later commands are encoded. The first chunks are the smallest. */
const MIN_CHUNK_DISPATCH_COUNT = 8;
const MAX_CHUNK_DISPATCH_COUNT = 64;
const REUSED_STAGING_BYTES = 4096;

/**
 * Executes commands in order. While a pipeline compiles, later commands wait in a backlog, so that callers never block
 * and all shaders of a step compile in parallel.
 */
export class CommandQueue {
  readonly #device: Device;
  #backlog: { pipeline?: Pipeline; execute(): void }[] = [];
  #encoder?: GPUCommandEncoder;
  #pass?: GPUComputePassEncoder;
  #submissionIndex = 0;
  #dispatchCount = 0;
  #chunkDispatchCount = MIN_CHUNK_DISPATCH_COUNT;
  readonly #freeStagingBuffers: GPUBuffer[] = [];

  constructor(device: Device) {
    this.#device = device;
  }

  /** Queues a shader. With `timestampWrites`, it starts a new compute pass. */
  dispatch(command: DispatchCommand, timestampWrites?: GPUComputePassTimestampWrites): void {
    this.#enqueue(() => this.#encodeDispatch(command, timestampWrites), command.pipeline);
  }

  /** Queues an upload of `values`, which the caller may modify afterwards. */
  write(buffer: PooledBuffer, values: Float32Array | Int32Array): void {
    const canSkipCopy = this.#backlog.length === 0 && values.buffer instanceof ArrayBuffer;
    const source = (canSkipCopy ? values : values.slice()) as Float32Array<ArrayBuffer>;
    this.#enqueue(() => {
      // `writeBuffer` takes effect before the commands that are not yet submitted.
      if (buffer.submissionIndex === this.#submissionIndex) this.#submit();
      this.#device.native.queue.writeBuffer(
        buffer.native,
        0,
        source.buffer,
        source.byteOffset,
        source.byteLength,
      );
    });
  }

  /** Encodes commands that are not dispatches, and submits them. */
  encode(encodeCommands: (encoder: GPUCommandEncoder) => void): void {
    this.#enqueue(() => {
      this.#endPass();
      encodeCommands(this.#getEncoder());
      this.#submit();
    });
  }

  /** Destroys `buffer` after the commands queued so far. */
  destroyBuffer(buffer: GPUBuffer): void {
    this.#enqueue(() => {
      this.#submit();
      buffer.destroy();
    });
  }

  /**
   * Resolves to the first `byteLength` bytes that `source` holds after the commands queued so far.
   * @throws DEVICE_LOST or OUT_OF_MEMORY if the device has failed.
   */
  async read(source: GPUBuffer, byteLength: number): Promise<ArrayBuffer> {
    this.#device.assertUsable();
    const reusesStagingBuffer = byteLength <= REUSED_STAGING_BYTES;
    const stagingBuffer =
      (reusesStagingBuffer ? this.#freeStagingBuffers.pop() : undefined) ??
      this.#device.createBuffer(
        Math.max(byteLength, REUSED_STAGING_BYTES),
        BufferUsage.MAP_READ | BufferUsage.COPY_DST,
      );
    this.encode((encoder) => encoder.copyBufferToBuffer(source, 0, stagingBuffer, 0, byteLength));
    await new Promise((resolve) => this.#enqueue(() => resolve(stagingBuffer.mapAsync(MAP_MODE_READ)))).catch(
      (error) => this.#reportFailedRead(error),
    );
    this.#chunkDispatchCount = MIN_CHUNK_DISPATCH_COUNT;
    await this.#device.verifyUsable();
    const bytes = stagingBuffer.getMappedRange().slice(0, byteLength);
    stagingBuffer.unmap();
    if (reusesStagingBuffer) this.#freeStagingBuffers.push(stagingBuffer);
    else stagingBuffer.destroy();
    return bytes;
  }

  /** Submits all commands now, compiling pipelines on this thread if necessary. */
  flushSync(): void {
    for (const { pipeline } of this.#backlog)
      if (pipeline) pipeline.native ??= this.#device.native.createComputePipeline(pipeline.descriptor);
    this.#drainBacklog();
    this.#submit();
  }

  /** A mapping is aborted by a lost device, which `GPUDevice.lost` may report slightly later. */
  async #reportFailedRead(error: unknown): Promise<void> {
    await new Promise((resolve) => setTimeout(resolve));
    this.#device.recordFailure(
      'DEVICE_LOST',
      `reading a buffer failed (${getErrorMessage(error)}); call useGpuBackend() again and resume from the last checkpoint`,
    );
  }

  #enqueue(execute: () => void, pipeline?: Pipeline): void {
    if (this.#backlog.length === 0 && (!pipeline || pipeline.native)) execute();
    else if (this.#backlog.push({ pipeline, execute }) === 1) this.#drainBacklog();
  }

  #drainBacklog(): void {
    const blockedIndex = this.#device.failure
      ? -1
      : this.#backlog.findIndex(({ pipeline }) => pipeline && !pipeline.native);
    for (const { execute } of this.#backlog.splice(0, blockedIndex < 0 ? Infinity : blockedIndex)) execute();
    this.#backlog[0]?.pipeline?.compilation.then(() => this.#drainBacklog());
  }

  #encodeDispatch(command: DispatchCommand, timestampWrites?: GPUComputePassTimestampWrites): void {
    if (!command.pipeline.native) return;
    if (timestampWrites) this.#endPass();
    this.#pass ??= this.#getEncoder().beginComputePass(timestampWrites && { timestampWrites });
    this.#pass.setPipeline(command.pipeline.native);
    this.#pass.setBindGroup(0, command.bindGroup);
    this.#pass.dispatchWorkgroups(command.gridWidth, command.gridHeight);
    for (const buffer of command.buffers) buffer.submissionIndex = this.#submissionIndex;
    if (++this.#dispatchCount < this.#chunkDispatchCount) return;
    this.#chunkDispatchCount = Math.min(2 * this.#chunkDispatchCount, MAX_CHUNK_DISPATCH_COUNT);
    this.#submit();
  }

  #getEncoder(): GPUCommandEncoder {
    this.#encoder ??= this.#device.native.createCommandEncoder();
    return this.#encoder;
  }

  #endPass(): void {
    this.#pass?.end();
    this.#pass = undefined;
  }

  #submit(): void {
    if (!this.#encoder) return;
    this.#endPass();
    this.#device.native.queue.submit([this.#encoder.finish()]);
    this.#encoder = undefined;
    this.#dispatchCount = 0;
    this.#submissionIndex++;
  }
}
