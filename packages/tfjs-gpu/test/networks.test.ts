import { range } from '@mi/core';
import {
  ClipPreprocessor,
  clipDataset,
  createTrainer,
  createVideoStudent,
  eegModels,
  predictLogits,
  readWeights,
  tcnCnn,
  videoModels,
  writeWeights,
} from '@mi/models';
import { renderClip, simulateScenes, TUNNEL_LABELS } from '@mi/simulate';
import { useSimdBackend } from '@mi/tfjs-backend';
import * as tf from '@tensorflow/tfjs';
import { beforeEach, describe, expect, test, vi } from 'vitest';
import { expectClose, matchMiError } from '../../../test/matchers';
import type { GpuMemoryReport } from '../src';
import { getGpuBackend, hasTestAdapter, Sampler, useTestBackend } from './support';
import { trainOnRandomBatches } from './training';

const EEG_OPTIONS = { classes: 3, features: 53, width: 4 };
const VIDEO_OPTIONS = { classes: 3, frames: 2, size: 35, width: 2 };

const NETWORKS = [
  ...Object.entries(eegModels).map(([name, build]) => [name, () => build(EEG_OPTIONS), 1e-2] as const),
  ...Object.entries({ ...videoModels, createVideoStudent }).map(
    ([name, build]) => [name, () => build(VIDEO_OPTIONS), 1e-4] as const,
  ),
];

describe.skipIf(!hasTestAdapter)('training on the GPU backend', () => {
  beforeEach(async () => void (await useTestBackend()));

  test.each(NETWORKS)('%s tracks the losses of the CPU backend', async (_, build, learningRate) => {
    using beginRecording = vi.spyOn(getGpuBackend(), 'beginRecording');
    const actual = await trainOnRandomBatches(build(), 4, learningRate);
    expect(beginRecording).toHaveBeenCalledOnce();
    await useSimdBackend({ threads: 1 });
    expectClose(actual, await trainOnRandomBatches(build(), 4, learningRate), { tolerance: 2e-3 });
  });

  test('gives identical losses for the same seed', async () => {
    expect(await trainOnRandomBatches(tcnCnn(EEG_OPTIONS), 4)).toEqual(
      await trainOnRandomBatches(tcnCnn(EEG_OPTIONS), 4),
    );
  });

  test('frees all tensors and reuses its buffers', async () => {
    const getUsage = () => tf.memory() as tf.MemoryInfo & GpuMemoryReport;
    await trainOnRandomBatches(tcnCnn(EEG_OPTIONS), 4);
    const initialUsage = getUsage();
    await trainOnRandomBatches(tcnCnn(EEG_OPTIONS), 8);
    expect(getUsage()).toEqual(initialUsage);
  });

  test('leaves the weights unchanged when a replayed step has a NaN input', async () => {
    const network = tcnCnn(EEG_OPTIONS);
    const trainer = createTrainer(network);
    const inputs = new Sampler(1).drawTensor([2, 53, 1]);
    for (const _ of range(3)) await trainer.step(inputs, [0, 1]);
    const expected = await readWeights(network);
    await expect(trainer.step(tf.mul(inputs, Number.NaN), [0, 1])).rejects.toThrow(
      matchMiError('NON_FINITE'),
    );
    expect(await readWeights(network)).toEqual(expected);
  });

  test('does not change a clone of a weight', async () => {
    const network = tcnCnn(EEG_OPTIONS);
    const trainer = createTrainer(network);
    const inputs = new Sampler(1).drawTensor([2, 53, 1]);
    for (const _ of range(3)) await trainer.step(inputs, [0, 1]);
    const weight = network.weights[0].read();
    const [clone, copy] = [weight.clone(), tf.mul(weight, 1)];
    await trainer.step(inputs, [0, 1]);
    expect(await clone.data()).toEqual(await copy.data());
    expect(await weight.data()).not.toEqual(await copy.data());
  });

  test('gives weights that predict the same logits on the CPU backend', async () => {
    const shape = [3, 2, 35, 35, 3];
    const inputs = { data: new Sampler(1).drawTensor(shape).dataSync() as Float32Array, shape };
    const network = videoModels.LRCN_18(VIDEO_OPTIONS);
    const trainer = createTrainer(network, { learningRate: 1e-2 });
    for (const _ of range(3)) await trainer.step(inputs, [0, 1, 2]);
    const [actual, weights] = [
      await predictLogits(network, inputs, { batchSize: 1 }),
      await readWeights(network),
    ];
    await useSimdBackend({ threads: 1 });
    const copy = videoModels.LRCN_18(VIDEO_OPTIONS);
    writeWeights(copy, weights);
    expectClose(actual, await predictLogits(copy, inputs), { tolerance: 1e-4 });
  });

  test('keeps the last checkpoint of a lost device, which resumes on the CPU backend', async () => {
    const shape = { frames: 2, size: 16 };
    const scenes = simulateScenes({ count: 8 });
    const data = clipDataset({
      clips: scenes.map((scene) => renderClip(scene, shape)),
      labels: scenes.map(({ label }) => label),
      classes: TUNNEL_LABELS,
      preprocessor: new ClipPreprocessor(shape),
      augmentation: { zoom: 0.1 },
    });
    const fitNetwork = (options = {}) =>
      createTrainer(createVideoStudent({ ...shape, width: 2 })).fit(data, {
        epochs: 3,
        batchSize: 4,
        ...options,
      });
    const savedFiles: Uint8Array[] = [];
    const checkpoint = {
      load: async () => savedFiles.at(-1),
      save: async (bytes) => void savedFiles.push(bytes),
    };
    const { native } = getGpuBackend().configuration.runtime.device;
    const onProgress = ({ done }) => done === 5 && native.destroy();
    await expect(fitNetwork({ checkpoint, checkpointSeconds: 0, onProgress })).rejects.toThrow(
      matchMiError('DEVICE_LOST'),
    );
    expect(savedFiles).toHaveLength(2);
    await useSimdBackend({ threads: 1 });
    const [resumed, uninterrupted] = [await fitNetwork({ checkpoint }), await fitNetwork()];
    expectClose(
      resumed.history.map(({ loss }) => loss),
      uninterrupted.history.map(({ loss }) => loss),
      { tolerance: 1e-3 },
    );
  });
});
