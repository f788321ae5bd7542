import { countElements, sum } from '@mi/core';
import * as tf from '@tensorflow/tfjs';
import { beforeAll, describe, expect, test } from 'vitest';
import { matchMiError } from '../../../test/matchers';
import {
  Classifier,
  createSignalTeacher,
  createTrainer,
  createVideoStudent,
  eegModels,
  getFeatureShape,
  lrcn,
  predictFeatures,
  predictLogits,
  readWeights,
  tcnCnn,
  videoModels,
} from '../src';
import { smallNetworks } from './small-networks';
import { createRandomExamples, expectFloatsClose, perturbWeights, toTensor, useBackend } from './support';

// Table 2's file sizes, whose "MB" are thousands of KiB.
const TABLE_2_KIB = {
  R3D: 129_753,
  'R(2+1)D': 129_862,
  LRCN_18: 57_097,
  LRCN_34: 96_646,
  SlowFast_32: 84_450,
  SlowFast_50: 131_569,
};

function countParameters(network: tf.LayersModel): number {
  const count = sum(network.trainableWeights.map(({ shape }) => countElements(shape as number[])));
  network.dispose();
  return count;
}

beforeAll(() => useBackend('simd'));

describe("builders at the paper's size", () => {
  test('TCN_CNN and LRCN_18 have as many parameters as in PyTorch', () => {
    expect(countParameters(tcnCnn())).toBe(5_446_372);
    expect(countParameters(lrcn())).toBe(14_595_140);
  });

  test.each(Object.entries(videoModels))('%s is within 2 percent of Table 2', (name, build) => {
    const network = build();
    expect(network.inputs[0].shape).toEqual([null, 16, 112, 112, 3]);
    const expectedCount = (TABLE_2_KIB[name as keyof typeof TABLE_2_KIB] * 1024) / 4;
    expect(Math.abs(countParameters(network) / expectedCount - 1)).toBeLessThan(0.02);
  });

  test.each(Object.entries(eegModels))('%s maps 288 features to 4 logits', async (_, build) => {
    const network = build();
    expect(network.inputs[0].shape).toEqual([null, 288, 1]);
    expect((await predictLogits(network, createRandomExamples(network, 2).inputs)).shape).toEqual([2, 4]);
    network.dispose();
  });
});

describe.each(smallNetworks)('%s', (name, build) => {
  test('overfits a small batch, and predicts the same after saving and loading', async () => {
    const network = build();
    const { inputs, labels } = createRandomExamples(network, 6);
    const trainer = createTrainer(network, { learningRate: 5e-3 });
    let loss = Infinity;
    for (let step = 0; step < 300 && loss > 0.05; step++) loss = await trainer.step(inputs, labels);
    expect(loss).toBeLessThanOrEqual(0.05);

    const classifier = new Classifier({ network, classes: ['a', 'b', 'c'] });
    const loaded = Classifier.fromBytes(await classifier.toBytes());
    expect((await loaded.logits(inputs)).data).toEqual((await classifier.logits(inputs)).data);
    for (const resource of [trainer, classifier, loaded]) resource.dispose();
  });

  // These two only repeat the layers of their shallower variants, and are slow on the `cpu` backend.
  test.skipIf(['LRCN_34', 'SlowFast_50'].includes(name))(
    'has the same loss and gradients with fused and composed operations',
    async () => {
      // The slow pathway ends with one value per clip. Batch norm over four values is so ill-conditioned that
      // rounding errors exceed the tolerance.
      const batchSize = name.startsWith('SlowFast') ? 12 : 4;
      const results: Float32Array[][] = [];
      for (const backend of ['cpu', 'simd'] as const) {
        await useBackend(backend);
        const network = await perturbWeights(build({ tiny: true }));
        const x = toTensor(createRandomExamples(network, batchSize).inputs);
        const variables = network.trainableWeights.map((weight) => weight.read() as tf.Variable);
        const computeLoss = () =>
          tf.mean<tf.Scalar>(tf.square(network.apply(x, { training: true }) as tf.Tensor));
        const { value, grads } = tf.variableGrads(computeLoss, variables);
        const gradient = tf.concat(variables.map((variable) => grads[variable.name].flatten()));
        results.push(
          [value, tf.div(gradient, tf.max(tf.abs(gradient)))].map((tensor) => tensor.dataSync<'float32'>()),
        );
        network.dispose();
      }
      const [composed, fused] = results;
      expectFloatsClose(fused[0], composed[0], 1e-4);
      expectFloatsClose(fused[1], composed[1], 2e-3);
    },
  );
});

describe('builders', () => {
  test('accept the smallest input shapes', async () => {
    const networks = [
      ...Object.values(eegModels).map((build) => build({ classes: 2, features: 1, width: 1 })),
      ...Object.values(videoModels).map((build) => build({ classes: 2, frames: 1, size: 1, width: 1 })),
    ];
    for (const network of networks) {
      const { inputs, labels } = createRandomExamples(network, 1);
      expect(await createTrainer(network).step(inputs, labels), network.name).toBeGreaterThan(0);
    }
  });

  test('determine the initial weights by the seed', async () => {
    const buildWeights = (seed: number) => readWeights(tcnCnn({ features: 8, width: 2, seed }));
    expect(await buildWeights(3)).toEqual(await buildWeights(3));
    expect(await buildWeights(3)).not.toEqual(await buildWeights(4));
  });

  test('give zero logits with zeroOutput', async () => {
    const network = lrcn({ frames: 2, size: 8, width: 2, zeroOutput: true });
    expectFloatsClose(
      (await predictLogits(network, createRandomExamples(network, 1).inputs)).data,
      [0, 0, 0, 0],
      0,
    );
  });

  test("return models that TensorFlow.js's own fit, save and load accept", async () => {
    for (const network of [tcnCnn({ features: 8, width: 2 }), lrcn({ frames: 2, size: 8, width: 2 })]) {
      const { inputs, labels } = createRandomExamples(network, 4);
      network.compile({
        optimizer: 'adam',
        loss: (oneHotLabels, logits) => tf.losses.softmaxCrossEntropy(oneHotLabels, logits),
      });
      const { history } = await network.fit(toTensor(inputs), tf.oneHot(labels, 4), {
        epochs: 8,
        verbose: 0,
      });
      expect(history.loss.every(Number.isFinite)).toBe(true);

      let artifacts: tf.io.ModelArtifacts = {};
      await network.save(
        tf.io.withSaveHandler(async (saved) => {
          artifacts = JSON.parse(JSON.stringify({ ...saved, weightData: undefined }));
          artifacts.weightData = saved.weightData;
          return { modelArtifactsInfo: { dateSaved: new Date(), modelTopologyType: 'JSON' } };
        }),
      );
      const loaded = await tf.loadLayersModel(tf.io.fromMemory(artifacts));
      const predictValues = (model: tf.LayersModel) =>
        (model.predict(toTensor(inputs)) as tf.Tensor).dataSync();
      expect(predictValues(loaded)).toEqual(predictValues(network));
    }
  });

  test('throw for invalid options without leaking a tensor', () => {
    const { numTensors } = tf.memory();
    expect(() => tcnCnn({ frames: 3 } as never)).toThrow(matchMiError('UNKNOWN_OPTION', 'frames'));
    expect(() => lrcn({ classes: 1 })).toThrow(matchMiError('INVALID_OPTION', 'classes'));
    expect(() => lrcn({ backbone: 'resnet50' as never })).toThrow(matchMiError('INVALID_OPTION', 'resnet34'));
    expect(() => tcnCnn({ features: 50_000 })).toThrow(matchMiError('LIMIT_EXCEEDED', 'head.dense'));
    expect(tf.memory().numTensors).toBe(numTensors);
  });
});

describe('predictFeatures', () => {
  const clipOptions = { frames: 3, size: 8, width: 2 };
  test.each([
    ['createVideoStudent', () => createVideoStudent(clipOptions), [3, 16]],
    ['lrcn', () => lrcn(clipOptions), [3, 16]],
    ['R3D', () => videoModels.R3D(clipOptions), [16]],
    ['createSignalTeacher', () => createSignalTeacher({ frames: 5, channels: 2, width: 6 }), [5, 6]],
    ['tcnCnn', () => tcnCnn({ features: 8, width: 2 }), [8]],
  ])('returns the features of %s with its logits', async (_, build, featureShape) => {
    const network = build();
    const { inputs } = createRandomExamples(network, 5);
    const { logits, features } = await predictFeatures(network, inputs, { batchSize: 2 });
    expect(getFeatureShape(network)).toEqual(featureShape);
    expect(features.shape).toEqual([5, ...featureShape]);
    expectFloatsClose(logits, await predictLogits(network, inputs));
  });

  test('returns the per-frame features whose mean the last layer reads', async () => {
    const network = createSignalTeacher({ frames: 5, channels: 2, width: 6 });
    const { logits, features } = await predictFeatures(network, createRandomExamples(network, 2).inputs);
    const expected = network.getLayer('output').apply(tf.mean(toTensor(features), 1)) as tf.Tensor;
    expectFloatsClose(logits, expected.arraySync());
  });
});
