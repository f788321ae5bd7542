import {
  checkFinite,
  clamp,
  countElements,
  type NdArray,
  type Progress,
  range,
  readOptions,
  rule,
  toNdArray,
} from '@mi/core';
import * as tf from '@tensorflow/tfjs';
import {
  type BatchLoader,
  createRowLoader,
  type Dataset,
  disposeBatch,
  isDataset,
  openDeviceLoader,
  splitIntoBatches,
} from '../data/dataset';
import { assertNotEmpty, type Inputs, toInputTensor } from '../data/inputs';
import { createEventLoopYielder } from '../event-loop';
import { createNetworkRule, estimateActivationBytes, findFeatureTensor } from '../graph';
import { InferenceSession } from './session';

/** Options of every prediction call. */
export interface PredictOptions {
  /** The number of examples per forward pass. By default, as many as fit in 256 MB, and at most 64. */
  batchSize?: number;
  onProgress?: (progress: Progress) => void;
  signal?: AbortSignal;
}

const MAX_BATCH_BYTES = 256e6;
const MAX_BATCH_SIZE = 64;

const defaultBatchSizes = new WeakMap<tf.LayersModel, number>();

function getDefaultBatchSize(network: tf.LayersModel): number {
  const batchSize =
    defaultBatchSizes.get(network) ??
    clamp(Math.floor(MAX_BATCH_BYTES / estimateActivationBytes(network)), 1, MAX_BATCH_SIZE);
  defaultBatchSizes.set(network, batchSize);
  return batchSize;
}

/** Computes `outputs`, each [exampleCount, ...], for examples that are loaded one batch at a time. */
export async function predictInBatches(
  functionName: string,
  session: InferenceSession,
  outputs: tf.SymbolicTensor[],
  { exampleCount, load }: BatchLoader,
  options?: PredictOptions,
): Promise<NdArray<Float32Array>[]> {
  const { network } = session;
  const { batchSize, onProgress, signal } = readOptions(functionName, options, {
    batchSize: rule.integer({ min: 1 }).default(getDefaultBatchSize(network)),
    onProgress: rule.callback<PredictOptions['onProgress']>().optional(),
    signal: rule.signal().optional(),
  });
  assertNotEmpty(functionName, 'inputs', exampleCount);
  const results: NdArray<Float32Array>[] = [];
  const yieldToEventLoop = createEventLoopYielder(signal);
  for (const indices of splitIntoBatches(range(exampleCount), batchSize)) {
    await yieldToEventLoop();
    const batch = await load(indices);
    const { inputs } = batch;
    let input: tf.Tensor | undefined;
    try {
      // Arrays are validated as they are read. A ReLU could hide a tensor's NaN from the logits.
      if (inputs instanceof tf.Tensor && !batch.isValidated)
        checkFinite(functionName, 'inputs', { data: await inputs.data(), shape: inputs.shape });
      input = toInputTensor(functionName, network, inputs);
      for (const [outputIndex, { data, shape }] of (await session.run(input, outputs)).entries()) {
        const rowSize = countElements(shape.slice(1));
        results[outputIndex] ??= toNdArray(
          new Float32Array(exampleCount * rowSize),
          shape.with(0, exampleCount),
        );
        results[outputIndex].data.set(data, indices[0] * rowSize);
      }
    } finally {
      input?.dispose();
      disposeBatch(batch);
    }
    onProgress?.({ done: indices[0] + indices.length, total: exampleCount });
  }
  checkFinite(functionName, 'logits', results[0]);
  return results;
}

async function predictOutputs(
  functionName: string,
  network: tf.LayersModel,
  selectOutputs: () => tf.SymbolicTensor[],
  data: Inputs | Dataset,
  options?: PredictOptions,
): Promise<NdArray<Float32Array>[]> {
  createNetworkRule().check(functionName, 'network', network);
  rule.required().check(functionName, 'data', data);
  using session = new InferenceSession(network);
  if (!isDataset(data))
    return await predictInBatches(
      functionName,
      session,
      selectOutputs(),
      createRowLoader(functionName, data),
      options,
    );
  using loader = openDeviceLoader(data);
  const source = { exampleCount: data.labels.length, load: loader.load };
  return await predictInBatches(functionName, session, selectOutputs(), source, options);
}

/**
 * Computes a network's logits in batches, without dropout or augmentation.
 *
 * @param data [exampleCount, ...exampleShape], or a dataset.
 * @returns [exampleCount, classCount]. For a network that ends in a softmax, the log probabilities.
 * @throws `SHAPE_MISMATCH`; `NON_FINITE` for a non-finite input or logit; `INSUFFICIENT_DATA` without an example.
 */
export async function predictLogits(
  network: tf.LayersModel,
  data: Inputs | Dataset,
  options?: PredictOptions,
): Promise<NdArray<Float32Array>> {
  const [logits] = await predictOutputs('predictLogits', network, () => [network.outputs[0]], data, options);
  return logits;
}

/**
 * Computes a network's logits and the features from which it computes them, as targets for distillation.
 *
 * @param data [exampleCount, ...exampleShape], or a dataset.
 * @returns `logits`, [exampleCount, classCount], and `features`. Those are [exampleCount, frameCount, featureCount] if
 * the network ends by reducing a sequence to its mean or its last step, and otherwise the input of its last layer.
 * @throws The errors of {@link predictLogits}.
 */
export async function predictFeatures(
  network: tf.LayersModel,
  data: Inputs | Dataset,
  options?: PredictOptions,
): Promise<{ logits: NdArray<Float32Array>; features: NdArray<Float32Array> }> {
  const selectOutputs = () => [network.outputs[0], findFeatureTensor(network)];
  const [logits, features] = await predictOutputs('predictFeatures', network, selectOutputs, data, options);
  return { logits, features };
}

/**
 * Returns the shape of one example's features in {@link predictFeatures}, which auxiliary heads also read.
 *
 * @returns [frameCount, featureCount] or [featureCount].
 * @throws `INVALID_INPUT` if `network` is not a classification network.
 */
export function getFeatureShape(network: tf.LayersModel): number[] {
  createNetworkRule().check('getFeatureShape', 'network', network);
  return findFeatureTensor(network).shape.slice(1) as number[];
}
