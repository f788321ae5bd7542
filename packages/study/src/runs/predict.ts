import { mean, range, toNdArray, toNested } from '@mi/core';
import { Classifier, type ClipPreprocessor, predictFeatures, predictLogits } from '@mi/models';
import type * as tf from '@tensorflow/tfjs';
import { getBlob, getBlobBuffer, putBlob } from '../store/blobs';
import { computeCached } from '../store/cache';
import type { Store } from '../store/store';
import { loadTeacherInputs, openClipDataset } from './datasets';
import { getNumericalTier } from './numerical-tier';
import type { RunResult } from './result';
import type { Examples, Network } from './run';

/** A network and its stored model. */
export interface TrainedNetwork {
  network: Network;
  result: RunResult;
}

interface PredictionContext {
  store: Store;
  signal?: AbortSignal;
}

/**
 * Computes a model's uncalibrated logits. A teacher's are averaged over the views of each trial.
 *
 * @returns [exampleCount, classCount].
 */
export async function computeLogits(
  { store, signal }: PredictionContext,
  network: Network,
  { network: model, preprocessor }: { network: tf.LayersModel; preprocessor?: unknown },
  examples: Examples,
): Promise<number[][]> {
  const { classes, video, viewCount = 1 } = network;
  const inputs = video
    ? openClipDataset(store, { classes, video }, examples, preprocessor as ClipPreprocessor)
    : await loadTeacherInputs(store, network, examples);
  const viewLogits = toNested(await predictLogits(model, inputs, { signal }));
  return examples.labels.map((_, example) =>
    classes.map((_, classIndex) =>
      mean(range(viewCount).map((view) => viewLogits[example * viewCount + view][classIndex])),
    ),
  );
}

async function runWithClassifier<Result>(
  store: Store,
  { model }: RunResult,
  callback: (classifier: Classifier) => Promise<Result>,
): Promise<Result> {
  using classifier = Classifier.fromBytes(await getBlob(store, model));
  return await callback(classifier);
}

/** Like {@link computeLogits}, for a stored model. The result is cached in the store. */
export async function predictStoredLogits(
  context: PredictionContext,
  { network, result }: TrainedNetwork,
  examples: Examples,
): Promise<number[][]> {
  if (examples.labels.length === 0) return [];
  const inputs = { logits: result.model, keys: examples.keys, numericalTier: getNumericalTier() };
  return computeCached(context.store, inputs, () =>
    runWithClassifier(context.store, result, (classifier) =>
      computeLogits(context, network, classifier, examples),
    ),
  );
}

/**
 * Computes a stored teacher's features, with the views of each trial interleaved in time order. The result is cached.
 *
 * @returns [trialCount, timeStepCount, featureCount].
 */
export async function predictStoredFeatures(
  { store, signal }: PredictionContext,
  { network, result }: TrainedNetwork,
  examples: Examples,
) {
  const { viewCount = 1 } = network;
  const computeFeatures = async ({ network: model }: Classifier) => {
    const { features } = await predictFeatures(model, await loadTeacherInputs(store, network, examples), {
      signal,
    });
    const featureCount = features.shape.at(-1) as number;
    const timeStepCount = features.shape.length === 3 ? features.shape[1] : 1;
    const interleaved = new Float16Array(features.data.length);
    for (let row = 0; row < features.data.length / featureCount; row++) {
      const [example, timeStep] = [Math.floor(row / timeStepCount), row % timeStepCount];
      const [trial, view] = [Math.floor(example / viewCount), example % viewCount];
      const offset = ((trial * timeStepCount + timeStep) * viewCount + view) * featureCount;
      interleaved.set(features.data.subarray(row * featureCount, (row + 1) * featureCount), offset);
    }
    const shape = [examples.labels.length, timeStepCount * viewCount, featureCount];
    return { key: await putBlob(store, interleaved), shape };
  };
  const { key, shape } = await computeCached(
    store,
    { features: result.model, keys: examples.keys, numericalTier: getNumericalTier() },
    () => runWithClassifier(store, result, computeFeatures),
    (entry) => [entry.key],
  );
  return toNdArray(new Float32Array(new Float16Array(await getBlobBuffer(store, key))), shape);
}
