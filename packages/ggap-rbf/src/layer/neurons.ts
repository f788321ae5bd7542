import type { Workspace } from '@mi/kernels';
import { type KernelExports, writeLayer } from '../generated/kernels';
import { computeStride, type SymmetricMatrix } from './symmetric';
import { getRowWorkspace, workspaces } from './workspace';

interface LayerAddresses {
  layerAddress: number;
  neuronsAddress: number;
  inputsAddress: number;
  tableAddress: number;
}

/** Scaled rows: `inputs` is [rowCount, featureCount] and `targets` is [rowCount, outputCount]. */
export interface Rows {
  rowCount: number;
  featureCount: number;
  outputCount: number;
  inputs: Float64Array;
  targets: Float64Array;
  /** Each row's weight, with a mean of about 1. */
  weights: Float64Array;
}

// Keeps a chunk's activations in the L1 cache. The kernels require a multiple of 4.
const CHUNK_ROWS = 64;
const NO_VALUES = /* @__PURE__ */ new Float64Array(0);

/** The neurons of the latest single-row call. They stay in WebAssembly memory, because copying them would dominate it. */
let loadedLayer: (LayerAddresses & { owner: Neurons; workspace: Workspace<KernelExports> }) | undefined;

/**
 * The network of equation 10, in scaled units. A neuron's parameters are its center, its width and then its
 * weights. Neurons are stored in pairs with their parameters interleaved, one neuron per SIMD lane.
 */
export class Neurons {
  readonly parameterCount: number;
  size = 0;
  #storage = NO_VALUES;
  #values = this.#storage;

  constructor(
    readonly featureCount: number,
    readonly bias: Float64Array,
  ) {
    this.parameterCount = featureCount + 1 + bias.length;
  }

  /** Copies a neuron's parameters. */
  read(neuron: number, output: Float64Array = new Float64Array(this.parameterCount)): Float64Array {
    const values = this.#values;
    const start = this.#getOffset(neuron);
    for (let index = 0; index < output.length; index++) output[index] = values[start + 2 * index];
    return output;
  }

  write(neuron: number, parameters: ArrayLike<number>): void {
    const values = this.#values;
    const start = this.#getOffset(neuron);
    for (let index = 0; index < parameters.length; index++) values[start + 2 * index] = parameters[index];
    if (loadedLayer?.owner !== this) return;
    const memory = loadedLayer.workspace.heap.float64;
    const loadedStart = (loadedLayer.neuronsAddress >>> 3) + start;
    for (let index = 0; index < parameters.length; index++)
      memory[loadedStart + 2 * index] = parameters[index];
  }

  get(neuron: number, parameter: number): number {
    return this.#values[this.#getOffset(neuron) + 2 * parameter];
  }

  set(neuron: number, parameter: number, value: number): void {
    this.#values[this.#getOffset(neuron) + 2 * parameter] = value;
    this.#unload();
  }

  /** A copy with the neurons at `indices`, in that order. */
  select(indices: readonly number[]): Neurons {
    const copy = new Neurons(this.featureCount, this.bias.slice());
    copy.#resize(indices.length);
    for (let neuron = 0; neuron < indices.length; neuron++) {
      for (let index = 0; index < this.parameterCount; index++)
        copy.set(neuron, index, this.get(indices[neuron], index));
    }
    return copy;
  }

  add(parameters: ArrayLike<number>): void {
    this.#resize(this.size + 1);
    this.write(this.size - 1, parameters);
  }

  /** Removes a neuron, and moves the last one to its index. */
  remove(neuron: number): void {
    this.write(neuron, this.read(this.size - 1));
    this.#resize(this.size - 1);
  }

  /** Writes the outputs for one input, and returns the index of the nearest neuron. */
  computeOutputs(input: Float64Array, outputs: Float64Array): number {
    const { featureCount, bias } = this;
    if (loadedLayer?.owner !== this) {
      const workspace = getRowWorkspace();
      workspace[Symbol.dispose]();
      loadedLayer = { owner: this, workspace, ...this.#load(workspace, 1) };
    }
    const { workspace, layerAddress, inputsAddress, tableAddress } = loadedLayer;
    const memory = workspace.heap.float64;
    for (let index = 0; index < featureCount; index++) memory[(inputsAddress >>> 3) + index] = input[index];
    const nearest = workspace.exports.computeRowOutputs(layerAddress);
    for (let index = 0; index < bias.length; index++)
      outputs[index] = bias[index] + memory[(tableAddress >>> 3) + index];
    return nearest;
  }

  /** Returns the outputs for row-major inputs, as [rowCount, outputCount]. */
  computeBatchOutputs(inputs: Float64Array): Float64Array {
    const { featureCount, bias } = this;
    const stride = this.#stride;
    const outputs = new Float64Array((inputs.length / featureCount) * bias.length);
    using workspace = workspaces.acquire();
    this.#forEachChunk(workspace, inputs, ({ layerAddress, tableAddress }, firstRow, rowCount) => {
      workspace.exports.computeActivations(layerAddress, rowCount);
      workspace.exports.computeOutputs(layerAddress, rowCount);
      const memory = workspace.heap.float64;
      for (
        let row = 0, start = tableAddress >>> 3, offset = firstRow * bias.length;
        row < rowCount;
        row++, start += stride
      ) {
        for (let index = 0; index < bias.length; index++)
          outputs[offset++] = bias[index] + memory[start + index];
      }
    });
    return outputs;
  }

  /**
   * Returns the weighted Gram matrix of the columns [targets, 1, activations], which determines the least-squares fit.
   *
   * @param design From {@link Neurons.allocateDesignMatrix}. It receives those columns, times the square root of the weights.
   */
  computeGram({ inputs, targets, weights, outputCount }: Rows, design?: Float64Array): SymmetricMatrix {
    const size = outputCount + 1 + this.size;
    const stride = this.#stride;
    using workspace = workspaces.acquire();
    const gramAddress = workspace.allocateZerosF64(stride * stride);
    this.#forEachChunk(workspace, inputs, ({ layerAddress, tableAddress }, firstRow, rowCount) => {
      workspace.exports.computeActivations(layerAddress, rowCount);
      const memory = workspace.heap.float64;
      for (
        let row = firstRow, start = tableAddress >>> 3;
        row < firstRow + rowCount;
        row++, start += stride
      ) {
        for (let index = 0; index < outputCount; index++)
          memory[start + index] = targets[row * outputCount + index];
        memory[start + outputCount] = 1;
        if (weights[row] === 1) continue;
        const scale = Math.sqrt(weights[row]);
        for (let index = 0; index < size; index++) memory[start + index] *= scale;
      }
      design?.set(workspace.viewF64(tableAddress, rowCount * stride), firstRow * stride);
      workspace.exports.addGram(gramAddress, tableAddress, rowCount, stride);
    });
    return { size, stride, values: workspace.readF64(gramAddress, size * stride) };
  }

  allocateDesignMatrix({ rowCount }: Rows): Float64Array {
    return new Float64Array(rowCount * this.#stride);
  }

  /**
   * Returns the direction in which each center and width lowers the weighted squared error, [size, featureCount + 1].
   *
   * @param design Filled by {@link Neurons.computeGram} for the same centers and widths.
   */
  computeDescentDirections({ inputs }: Rows, design: Float64Array): Float64Array {
    const { featureCount } = this;
    const stride = this.#stride;
    using workspace = workspaces.acquire();
    const biasAddress = workspace.copyF64(this.bias);
    const sumsAddress = workspace.allocateZerosF64(this.#values.length);
    this.#forEachChunk(workspace, inputs, ({ layerAddress, tableAddress }, firstRow, rowCount) => {
      workspace.heap.float64.set(
        design.subarray(firstRow * stride, (firstRow + rowCount) * stride),
        tableAddress >>> 3,
      );
      workspace.exports.addDescentDirections(layerAddress, rowCount, biasAddress, sumsAddress);
    });
    const memory = workspace.heap.float64;
    const directions = new Float64Array(this.size * (featureCount + 1));
    for (let neuron = 0, offset = 0; neuron < this.size; neuron++) {
      const start = (sumsAddress >>> 3) + this.#getOffset(neuron);
      for (let index = 0; index <= featureCount; index++) directions[offset++] = memory[start + 2 * index];
    }
    return directions;
  }

  /** Returns, per feature, the sum over rows and outputs of the squared gradient, up to a common factor. */
  sumSquaredInputGradients(inputs: Float64Array): Float64Array {
    using workspace = workspaces.acquire();
    const sumsAddress = workspace.allocateZerosF64(this.featureCount);
    const scratchAddress = workspace.allocateF64(this.#stride);
    this.#forEachChunk(workspace, inputs, ({ layerAddress }, _firstRow, rowCount) => {
      workspace.exports.computeActivations(layerAddress, rowCount);
      workspace.exports.addSquaredInputGradients(layerAddress, rowCount, sumsAddress, scratchAddress);
    });
    return workspace.readF64(sumsAddress, this.featureCount);
  }

  get #pairCount(): number {
    return (this.size + 1) >> 1;
  }

  get #stride(): number {
    return computeStride(this.bias.length + 1 + 2 * this.#pairCount);
  }

  #getOffset(neuron: number): number {
    return (neuron & ~1) * this.parameterCount + (neuron & 1);
  }

  #resize(size: number): void {
    const length = (size + (size & 1)) * this.parameterCount;
    if (length > this.#storage.length) {
      this.#storage = new Float64Array(Math.max(length, 2 * this.#storage.length));
      this.#storage.set(this.#values);
    }
    this.#values = this.#storage.subarray(0, length);
    this.size = size;
    this.#unload();
    if (size & 1) {
      // The unused lane holds a neuron that is never the nearest and whose activation is 0.
      for (let index = 0; index < this.parameterCount; index++)
        this.set(
          size,
          index,
          index < this.featureCount ? Number.MAX_VALUE : Number(index === this.featureCount),
        );
    }
  }

  #unload(): void {
    if (loadedLayer?.owner === this) loadedLayer = undefined;
  }

  /** Copies the neurons into the workspace, with space for `rowCount` inputs and table rows. */
  #load(workspace: Workspace<KernelExports>, rowCount: number): LayerAddresses {
    const { featureCount } = this;
    const stride = this.#stride;
    const neuronsAddress = workspace.copyF64(this.#values);
    const inputsAddress = workspace.allocateF64(rowCount * (featureCount + stride));
    const tableAddress = inputsAddress + 8 * rowCount * featureCount;
    const layerAddress = writeLayer(workspace, {
      neuronsAddress,
      pairCount: this.#pairCount,
      featureCount,
      outputCount: this.bias.length,
      inputsAddress,
      tableAddress,
      tableRowBytes: 8 * stride,
    });
    return { layerAddress, neuronsAddress, inputsAddress, tableAddress };
  }

  /** Copies each chunk of `inputs` into the workspace, and calls `processChunk`, which must not allocate. */
  #forEachChunk(
    workspace: Workspace<KernelExports>,
    inputs: Float64Array,
    processChunk: (addresses: LayerAddresses, firstRow: number, rowCount: number) => void,
  ): void {
    const { featureCount } = this;
    const addresses = this.#load(workspace, CHUNK_ROWS);
    const memory = workspace.heap.float64;
    // The kernels also compute on padding, where leftover subnormal values would be slow.
    memory.fill(0, addresses.inputsAddress >>> 3, (addresses.tableAddress >>> 3) + CHUNK_ROWS * this.#stride);
    for (let firstRow = 0; firstRow * featureCount < inputs.length; firstRow += CHUNK_ROWS) {
      const chunk = inputs.subarray(firstRow * featureCount, (firstRow + CHUNK_ROWS) * featureCount);
      memory.set(chunk, addresses.inputsAddress >>> 3);
      processChunk(addresses, firstRow, chunk.length / featureCount);
    }
  }
}
