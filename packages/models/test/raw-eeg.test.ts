import { beforeAll, describe, expect, test } from 'vitest';
import { matchMiError } from '../../../test/matchers';
import {
  Classifier,
  createTrainer,
  importBraindecodeWeights,
  predictFeatures,
  predictLogits,
  rawEegModels,
} from '../src';
import { BACKENDS, encodeWeights, expectFloatsClose, readFixtureArrays, useBackend } from './support';

describe.each([
  ['EEGNet', { width: 8, minSampleCount: 31, featureCount: 64 }],
  ['ShallowConvNet', { width: 6, minSampleCount: 99, featureCount: 24 }],
] as const)('rawEegModels.%s', (name, { width, minSampleCount, featureCount }) => {
  const options = { classes: 3, channels: 5, samples: 151, width, dropout: false };
  const arrays = readFixtureArrays('braindecode', name);
  const weightsFile = encodeWeights(readFixtureArrays('braindecode', `${name}/weight`));
  const inputs = arrays.get('input')!;

  function importNetwork(overrides?: object) {
    const network = rawEegModels[name]({ ...options, ...overrides });
    importBraindecodeWeights(network, weightsFile);
    return network;
  }

  describe.each(BACKENDS)('on %s', (backend) => {
    beforeAll(() => useBackend(backend));

    test("matches braindecode's logits from the same weights", async () => {
      expectFloatsClose(await predictLogits(importNetwork(), inputs), arrays.get('logits'));
    });
  });

  test("matches braindecode's losses over five training steps", async () => {
    using trainer = createTrainer(importNetwork(), { learningRate: 0.002 });
    const losses: number[] = [];
    while (losses.length < 5) losses.push(await trainer.step(inputs, [0, 1, 2, 0, 1, 2]));
    expectFloatsClose(losses, arrays.get('losses'), 2e-5);
  });

  test('predicts identically after saving and loading', async () => {
    const bytes = await new Classifier({ network: importNetwork(), classes: [0, 1, 2] }).toBytes();
    expectFloatsClose(await Classifier.fromBytes(bytes).logits(inputs), arrays.get('logits'));
  });

  test('provides its flattened last hidden layer as features', async () => {
    expect((await predictFeatures(importNetwork(), inputs)).features.shape).toEqual([6, featureCount]);
  });

  test(`requires at least ${minSampleCount} samples`, () => {
    expect(rawEegModels[name]({ ...options, samples: minSampleCount }).outputs[0].shape).toEqual([null, 3]);
    expect(() => rawEegModels[name]({ ...options, samples: minSampleCount - 1 })).toThrow(
      matchMiError('INVALID_OPTION', `samples must be at least ${minSampleCount}`),
    );
  });

  test('throws SHAPE_MISMATCH for weights of another channel count', () => {
    expect(() => importNetwork({ channels: 4 })).toThrow(matchMiError('SHAPE_MISMATCH', 'spatial'));
  });
});
