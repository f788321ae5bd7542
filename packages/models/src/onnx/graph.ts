import { type Dense, range } from '@mi/core';
import { type Attributes, createNode, createTensor, type Message } from './protobuf';

/**
 * A layer's output in an ONNX graph. ONNX convolutions are channels-first and this package's are channels-last, so a
 * value keeps its layout until an operator requires the other.
 */
export interface GraphValue {
  name: string;
  rank: number;
  channelsFirst: boolean;
}

/** Collects the nodes and constants of an ONNX graph. Each method returns the name of the value that it adds. */
export class GraphBuilder {
  readonly nodes: Message[] = [];
  readonly initializers: Message[] = [];
  /** The prefix of subsequent names, which identifies their layer in a graph viewer. */
  prefix = '';

  addNode(
    opType: string,
    inputs: string[],
    attributes: Attributes = {},
    name = this.#createName(opType),
  ): string {
    this.nodes.push(createNode(opType, inputs, name, attributes));
    return name;
  }

  addArray({ data, shape }: Dense<Float32Array>): string {
    return this.#addConstant(data, shape);
  }

  addVector(values: readonly number[]): string {
    return this.#addConstant(new Float32Array(values), [values.length]);
  }

  addIntegers(values: number[], shape = [values.length]): string {
    return this.#addConstant(BigInt64Array.from(values, BigInt), shape);
  }

  /** In `shape`, 0 copies the input's length on that axis, and -1 is inferred. */
  addReshape(x: string, shape: number[]): string {
    return this.addNode('Reshape', [x, this.addIntegers(shape)]);
  }

  addTranspose(x: string, axes: number[]): string {
    return this.addNode('Transpose', [x], { perm: axes });
  }

  convertLayout({ name, rank, channelsFirst }: GraphValue, toChannelsFirst: boolean): string {
    if (rank === 2 || channelsFirst === toChannelsFirst) return name;
    const spatialAxes = range(rank - 2).map((axis) => axis + (channelsFirst ? 2 : 1));
    return this.addTranspose(name, channelsFirst ? [0, ...spatialAxes, 1] : [0, rank - 1, ...spatialAxes]);
  }

  #addConstant(data: Float32Array | BigInt64Array, shape: number[]): string {
    const name = this.#createName('constant');
    this.initializers.push(createTensor(name, data, shape));
    return name;
  }

  #createName(kind: string): string {
    return `${this.prefix}/${kind}_${this.nodes.length + this.initializers.length}`;
  }
}
