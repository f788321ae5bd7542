// The program that browser.test.ts runs in Chromium and in Node.
import { eegModels } from '@mi/models';
import * as tf from '@tensorflow/tfjs';
import { useGpuBackend } from '../src';
import { trainOnRandomBatches } from './training';

export async function computeResults(): Promise<number[]> {
  await useGpuBackend({ allowSoftwareAdapter: true });
  const losses = await trainOnRandomBatches(eegModels.CNN_LSTM({ classes: 3, features: 24, width: 4 }), 4);
  return [...losses, ...(await tf.cumsum(tf.tensor([1, 2, 3])).data())];
}
