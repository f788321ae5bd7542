import {
  computeBalancedClassWeights,
  countElements,
  getShape,
  range,
  readClassIndices,
  readFields,
  rule,
  toDense,
} from '@mi/core';
import * as tf from '@tensorflow/tfjs';
import { assertNotEmpty, type Inputs, readExamples } from './inputs';

/** The class index of an example that has no label. */
export const UNLABELED = -1;

/** The examples of one batch. */
export interface LoadedBatch {
  /** A tensor is disposed after use. */
  inputs: Inputs;
  /** Declares that a tensor in `inputs` is finite, so that prediction does not read it back to check. */
  isValidated?: boolean;
  /** Class indices, if augmentation has changed them. */
  labels?: number[];
  /** Whether each example was flipped horizontally. */
  mirrored?: boolean[];
  /** For clips: the index in its source clip of each frame of each example. */
  frameIndices?: number[][];
}

/** Examples that are loaded one batch at a time, so that they need not fit in memory. */
export interface Dataset {
  /** The class index of every example, or {@link UNLABELED}. */
  readonly labels: ArrayLike<number>;
  /** The class index of every example after a horizontal flip, if augmentation flips half of them. */
  readonly mirroredLabels?: ArrayLike<number>;
  /** Loads the examples at `indices`. Only training passes a `seed`, which should determine any augmentation. */
  load(indices: number[], seed?: number): LoadedBatch | Promise<LoadedBatch>;
}

/** A {@link Dataset}, or examples in memory with their class indices. */
export type TrainingData = Dataset | { inputs: Inputs; labels: ArrayLike<number> };

/** A source of batches. */
export interface BatchLoader {
  exampleCount: number;
  load: Dataset['load'];
}

/** A validated dataset. */
export interface CheckedDataset extends BatchLoader {
  labels: number[];
  mirroredLabels?: number[];
  /** Opens an equivalent of `load` that builds its batches on the backend's device where it can. */
  openDeviceLoader(): DeviceLoader;
}

/** A loader that may hold tensors until it is disposed. */
export type DeviceLoader = Pick<Dataset, 'load'> & Disposable;

// Keyed by `load`, not by the dataset: a dataset that replaces `load` with a wrapper must not use the device loader.
const deviceLoaderFactories = new WeakMap<Dataset['load'], () => DeviceLoader>();

/** Declares that `openLoader` creates a faster equivalent of `load`. */
export function registerDeviceLoader(load: Dataset['load'], openLoader: () => DeviceLoader): void {
  deviceLoaderFactories.set(load, openLoader);
}

/** Opens the registered equivalent of `dataset.load`, or that function itself. */
export function openDeviceLoader(dataset: Pick<Dataset, 'load'>): DeviceLoader {
  return (
    deviceLoaderFactories.get(dataset.load)?.() ?? { load: dataset.load.bind(dataset), [Symbol.dispose]() {} }
  );
}

/** Returns whether `data` loads its own batches. */
export function isDataset(data: unknown): data is Dataset {
  return typeof (data as Dataset | undefined)?.load === 'function';
}

/** Creates a loader that selects rows of examples in memory. */
export function createRowLoader(functionName: string, inputs: Inputs): BatchLoader {
  if (inputs instanceof tf.Tensor) {
    const load = (indices: number[]) => ({ inputs: tf.tidy(() => tf.gather(inputs, indices)) });
    return { exampleCount: inputs.shape[0], load };
  }
  const { data, shape } =
    getShape(inputs)[0] === 0 ? { data: new Float32Array(), shape: [0] } : readExamples(functionName, inputs);
  const rowSize = countElements(shape.slice(1));
  const load = (indices: number[]) => {
    const rows = new Float32Array(indices.length * rowSize);
    for (const [position, index] of indices.entries())
      rows.set(data.subarray(index * rowSize, (index + 1) * rowSize), position * rowSize);
    return { inputs: { data: rows, shape: shape.with(0, indices.length) } };
  };
  return { exampleCount: shape[0], load };
}

/** Validates `labels` as class indices below `classCount`, or {@link UNLABELED}. */
export function readOptionalLabels(
  functionName: string,
  labels: unknown,
  classCount: number,
  exampleCount?: number,
): number[] {
  const { data } = toDense(functionName, 'labels', labels, { rank: 1 });
  readClassIndices(
    functionName,
    data.map((label) => (label === UNLABELED ? 0 : label)),
    classCount,
    exampleCount,
  );
  return Array.from(data);
}

/** Validates the argument `name` of `functionName` as a non-empty dataset. */
export function readDataset(
  functionName: string,
  name: string,
  data: TrainingData,
  classCount: number,
): CheckedDataset {
  let dataset: Dataset;
  let exampleCount: number | undefined;
  if (isDataset(data)) dataset = data;
  else {
    const rules = { inputs: rule.required<Inputs>(), labels: rule.required<ArrayLike<number>>() };
    const { inputs, labels } = readFields(
      data,
      rules,
      { functionName, name, code: 'INVALID_INPUT' },
      `${name}.`,
    );
    const loader = createRowLoader(functionName, inputs);
    dataset = { labels, load: loader.load };
    exampleCount = loader.exampleCount;
  }
  const labels = readOptionalLabels(functionName, dataset.labels, classCount, exampleCount);
  assertNotEmpty(functionName, name, labels.length);
  return {
    exampleCount: labels.length,
    labels,
    mirroredLabels:
      dataset.mirroredLabels &&
      readOptionalLabels(functionName, dataset.mirroredLabels, classCount, labels.length),
    load: dataset.load.bind(dataset),
    openDeviceLoader: () => openDeviceLoader(dataset),
  };
}

/**
 * Computes the class weights that give every class the same total weight in an epoch, with horizontal flips counted.
 *
 * @param dataset Its unlabeled examples are ignored.
 * @returns [classCount] weights. A class without examples gets the weight of the rarest class.
 */
export function computeDatasetClassWeights(
  { labels, mirroredLabels = [] }: Pick<Dataset, 'labels' | 'mirroredLabels'>,
  classCount: number,
): number[] {
  const classIndices = [...Array.from(labels), ...Array.from(mirroredLabels)].filter(
    (label) => label !== UNLABELED,
  );
  const weights = computeBalancedClassWeights(classIndices, classCount);
  const maxWeight = weights.reduce((max, weight) => Math.max(max, weight));
  return Array.from(weights, (weight) => weight || maxWeight);
}

/** Splits `items` into consecutive batches of `batchSize`. The last may be smaller. */
export function splitIntoBatches<Item>(items: Item[], batchSize: number): Item[][] {
  return range(Math.ceil(items.length / batchSize)).map((index) =>
    items.slice(index * batchSize, (index + 1) * batchSize),
  );
}

/** Disposes the inputs of `batch` if they are a tensor. */
export function disposeBatch({ inputs }: LoadedBatch): void {
  if (inputs instanceof tf.Tensor) inputs.dispose();
}
