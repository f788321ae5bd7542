import type * as tf from '@tensorflow/tfjs';
import { createSignalTeacher, createVideoStudent, eegModels, rawEegModels, videoModels } from '../src';

type NetworkBuilder = (options?: { tiny?: boolean }) => tf.LayersModel;

const clipShape = { frames: 3, size: 19 };

function listBuilders(builders: object, options: object, width: number): [string, NetworkBuilder][] {
  return Object.entries(builders).map(([name, build]) => [
    name,
    ({ tiny } = {}) => build({ classes: 3, ...options, width: tiny ? 2 : width }),
  ]);
}

/** Every network, with three classes and odd sizes. The tiny variants are fast even on the `cpu` backend. */
export const smallNetworks: [string, NetworkBuilder][] = [
  ...listBuilders(eegModels, { features: 53 }, 8),
  ...listBuilders(videoModels, clipShape, 4),
  ...listBuilders(rawEegModels, { channels: 3, samples: 121 }, 4),
  ...listBuilders({ SignalTeacher: createSignalTeacher }, { frames: 5, channels: 3 }, 16),
  ...listBuilders({ VideoStudent: createVideoStudent }, { ...clipShape, motion: true }, 4),
];
