import { computeCrossEntropy, computeFeatureLoss } from '@mi/cmkd';
import { range } from '@mi/core';
import * as tf from '@tensorflow/tfjs';
import { beforeAll, describe, expect, test } from 'vitest';
import { hasTestAdapter, useTestBackend } from '../../tfjs-gpu/test/support';
import {
  Classifier,
  ClipPreprocessor,
  clipDataset,
  createTrainer,
  createVideoStudent,
  type FitOptions,
} from '../src';
import { createRandomPixels, expectFloatsClose, useBackend } from './support';

const clipShape = { frames: 2, size: 11 };
const classes = ['left', 'right'];
const clips = range(6).map((seed) => createRandomPixels([5, 11, 13, 3], seed));
const preprocessor = new ClipPreprocessor(clipShape);

const backends = { cpu: () => useBackend('cpu'), simd: () => useBackend('simd'), gpu: useTestBackend };

/** Distills a small student for six steps, with unlabeled clips and every augmentation. */
async function trainStudent(backend: keyof typeof backends, options?: FitOptions, cacheBytes?: number) {
  await backends[backend]();
  const network = createVideoStudent({ ...clipShape, classes: 2, width: 2, motion: true });
  using classifier = new Classifier({ network, classes, preprocessor });
  using trainer = createTrainer(network, {
    learningRateScales: { backbone: 0.25 },
    auxiliaryHeads: { features: 2 },
    targets: ({ indices, frameIndices }) => ({
      features: indices.map((index, position) =>
        frameIndices![position].map((frameIndex) => [index, frameIndex]),
      ),
    }),
    replay: true,
    objective: (outputs, { labels, labelWeights, features }) =>
      tf.add(
        tf.mul(computeCrossEntropy(outputs.logits, labels), labelWeights),
        computeFeatureLoss(outputs.features, features),
      ),
  });
  const dataset = clipDataset({
    clips,
    labels: [...classes, ...classes, null, null],
    classes,
    preprocessor,
    augmentation: {
      zoom: 0.1,
      rotationDegrees: 5,
      brightness: 0.2,
      contrast: 0.2,
      temporalJitter: true,
      mirror: true,
    },
    cacheBytes,
  });
  const { history } = await trainer.fit(dataset, {
    steps: 6,
    epochs: 2,
    batchSize: 4,
    schedule: { decay: 'cosine' },
    ...options,
  });
  return {
    losses: history.map(({ loss }) => loss),
    logits: await classifier.logits(clips),
    bytes: await classifier.toBytes(),
  };
}

describe.for([
  ['simd', 'cpu'],
  ['gpu', 'simd'],
] as const)('distillation on %s, compared with %s', ([backend, referenceBackend]) => {
  describe.skipIf(backend === 'gpu' && !hasTestAdapter)('Trainer.fit', () => {
    const checkpoints: Uint8Array[] = [];
    let expected: Awaited<ReturnType<typeof trainStudent>>;
    let actual: typeof expected;
    beforeAll(async () => {
      expected = await trainStudent(referenceBackend);
      const checkpoint = { load: async () => undefined, save: async (bytes) => void checkpoints.push(bytes) };
      actual = await trainStudent(backend, { checkpoint });
    });

    test('gives the same losses and logits', () => {
      expectFloatsClose(actual.losses, expected.losses, 1e-3);
      expectFloatsClose(actual.logits, expected.logits, 1e-3);
    });

    test('gives the same result if only some clips fit in the cache, and leaks no tensor', async () => {
      await backends[backend]();
      const { numTensors } = tf.memory();
      expect((await trainStudent(backend, {}, 4000)).losses).toEqual(actual.losses);
      expect(tf.memory().numTensors).toBe(numTensors);
    });

    test('saves a model that the other backend loads', async () => {
      await backends[referenceBackend]();
      expectFloatsClose(await Classifier.fromBytes(actual.bytes).logits(clips), actual.logits);
    });

    test('saves a checkpoint that the other backend resumes', async () => {
      const checkpoint = { load: async () => checkpoints[0], save: async () => {} };
      const resumed = await trainStudent(referenceBackend, { checkpoint });
      expect(resumed.losses[0]).toBe(actual.losses[0]);
      expectFloatsClose(resumed.logits, expected.logits, 1e-3);
    });
  });
});
