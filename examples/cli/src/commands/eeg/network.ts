// Imported only when a network is used, since TensorFlow.js is slow to load.
import { getDistinctLabels, Scaler } from '@mi/core';
import { Classifier, createTrainer, tcnCnn } from '@mi/models';
import { loadClassifier } from '@mi/models/node';
import type { DeviceFlags } from '../../shell/compute-options';
import { startDevice } from '../../shell/device';

export { startDevice };

/**
 * Trains TCN_CNN for a fixed number of epochs, so that no trial is needed to select one. Call `startDevice` first.
 *
 * @param features One vector per trial.
 * @param onProgress Receives the completed fraction.
 */
export async function fitNetwork(
  features: Float64Array[],
  labels: string[],
  { epochs, seed }: { epochs: number; seed: number },
  onProgress: (fraction: number) => void,
): Promise<Classifier<string>> {
  const classes = getDistinctLabels(labels);
  const scaler = Scaler.fit(features);
  const network = tcnCnn({ classes: classes.length, features: features[0].length, seed });
  const trainer = createTrainer(network, { optimizer: 'adam', seed });
  try {
    const data = {
      inputs: scaler.transform(features),
      labels: labels.map((label) => classes.indexOf(label)),
    };
    await trainer.fit(data, { epochs, onProgress: ({ done, total }) => onProgress(done / total) });
  } finally {
    trainer.dispose();
  }
  return new Classifier({ network, classes, preprocessor: scaler });
}

/** Starts the device and loads the network at `path`. */
export async function openNetwork(path: string, flags: DeviceFlags): Promise<Classifier> {
  await startDevice(flags);
  return loadClassifier(path);
}
