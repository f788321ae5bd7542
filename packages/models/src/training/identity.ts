import { range } from '@mi/core';
import * as tf from '@tensorflow/tfjs';
import { type CheckedDataset, disposeBatch, splitIntoBatches } from '../data/dataset';
import { readExamples } from '../data/inputs';
import { createEventLoopYielder } from '../event-loop';
import { computeChecksum } from '../files/container';
import type { RunIdentity } from './checkpoint';
import type { FitSettings, TrainerSettings } from './options';

/** Computes a checksum of every label and example. It loads on the host, so it is the same on every backend. */
async function computeDatasetChecksum(
  dataset: CheckedDataset,
  { batchSize, signal }: FitSettings,
): Promise<number> {
  const yieldToEventLoop = createEventLoopYielder(signal);
  let checksum = computeChecksum([new Float32Array(dataset.labels)]);
  for (const indices of splitIntoBatches(range(dataset.exampleCount), batchSize)) {
    await yieldToEventLoop();
    const batch = await dataset.load(indices);
    try {
      const { inputs } = batch;
      const values =
        inputs instanceof tf.Tensor
          ? new Float32Array(await inputs.data())
          : readExamples('fit', inputs).data;
      checksum = computeChecksum([values], checksum);
    } finally {
      disposeBatch(batch);
    }
  }
  return checksum;
}

/**
 * Describes a run for its checkpoints. Options at their defaults are undefined, as in checkpoints that predate them.
 * The number of epochs is included only if it affects each step, so that other finished runs can be extended.
 */
export async function computeRunIdentity(
  trainerSettings: TrainerSettings,
  fitSettings: FitSettings,
  { training, validation }: { training: CheckedDataset; validation?: CheckedDataset },
): Promise<RunIdentity> {
  const { optimizer, learningRate, weightDecay, l2, classWeights, freeze, microBatchSize } = trainerSettings;
  const { loss, objective, learningRateScales, auxiliaryHeads } = trainerSettings;
  const { batchSize, schedule, monitor, seed, steps, epochs, unlabeledFraction, restoreBest } = fitSettings;
  const omitIfEmpty = (record: object) => (Object.keys(record).length > 0 ? record : undefined);
  return {
    ...{ optimizer, learningRate, weightDecay, l2, classWeights, freeze },
    ...{
      batchSize,
      microBatchSize: Math.min(microBatchSize, batchSize),
      schedule,
      seed,
      steps,
      unlabeledFraction,
    },
    learningRateScales: omitIfEmpty(learningRateScales),
    auxiliaryHeads: omitIfEmpty(auxiliaryHeads),
    epochs: steps !== undefined || 'decay' in schedule ? epochs : undefined,
    restoreBest: restoreBest ? undefined : false,
    loss: loss || objective ? 'custom' : 'crossEntropy',
    monitor: typeof monitor === 'function' ? 'custom' : monitor,
    data: await computeDatasetChecksum(training, fitSettings),
    validation: validation && (await computeDatasetChecksum(validation, fitSettings)),
  };
}
