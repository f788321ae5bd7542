import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { argMax, range, rowsOf, Scaler, softmaxRows, toNested } from '@mi/core';
import * as tf from '@tensorflow/tfjs';
import { beforeAll, describe, expect, test } from 'vitest';
import { createTemporaryDirectory } from '../../../test/environment';
import { matchMiError } from '../../../test/matchers';
import {
  Classifier,
  type ClassifierOptions,
  ClipPreprocessor,
  chain,
  createTrainer,
  defineNetwork,
  predictLogits,
  readWeights,
  tcnCnn,
  writeWeights,
} from '../src';
import { loadClassifier, saveClassifier } from '../src/node';
import {
  createRandomArray,
  expectFloatsClose,
  getFixturePath,
  perturbWeights,
  readPytorchArrays,
  toTensor,
  useBackend,
} from './support';

const features = createRandomArray([5, 12]);
const classes = ['<script>', '__proto__', '=1+1'];

function createClassifier(options?: Partial<ClassifierOptions>) {
  const network = tcnCnn({ classes: 3, features: 12, width: 2 });
  return new Classifier({ network, classes, preprocessor: Scaler.fit(features), ...options });
}

const readJsonFixture = (name: string) => JSON.parse(readFileSync(getFixturePath(name), 'utf8'));

beforeAll(() => useBackend('simd'));

describe('Classifier', () => {
  test('applies the scaler, the network and the temperature', async () => {
    const classifier = createClassifier({ temperature: 2 });
    const logits = await predictLogits(classifier.network, Scaler.fit(features).transform(features));
    expectFloatsClose(await classifier.probabilities(features), softmaxRows(logits, 2));
    expect(await classifier.predict(features)).toEqual(rowsOf(logits).map((row) => classes[argMax(row)]));
  });

  test('after balanced training, gives uninformative inputs the class frequencies', async () => {
    const network = defineNetwork('constant', [1], { classes: 2 }, (input) => input);
    const data = { inputs: range(8).map(() => [0]), labels: [0, 0, 0, 0, 0, 0, 0, 1] };
    const trainer = createTrainer(network, { classWeights: 'balanced', learningRate: 0.05 });
    const { priors } = await trainer.fit(data, { epochs: 150 });
    const classifier = Classifier.fromBytes(
      await new Classifier({ network, classes: ['common', 'rare'] }).toBytes(),
    );
    const [commonLogit, rareLogit] = (await classifier.logits([[0]])).data;
    expect(commonLogit).toBeCloseTo(rareLogit, 1);
    expectFloatsClose(priors, [7 / 8, 1 / 8]);
    expectFloatsClose(await classifier.probabilities([[0]]), [priors], 0.01);
  });

  test('predicts the same labels with and without priors', async () => {
    const expected = await createClassifier().predict(features);
    for (const priors of [
      [1e6, 1, 1],
      [1, 1, 1e6],
    ])
      expect(await createClassifier({ priors }).predict(features)).toEqual(expected);
  });

  test('accepts nested rows, strided views and tensors at any batch size, without modifying them', async () => {
    const classifier = createClassifier();
    const expected = await classifier.logits(features);
    const stridedView = { data: features.data.toReversed(), shape: [5, 12], stride: [-12, -1], offset: 59 };
    const tensor = toTensor({ ...features, shape: [5, 12, 1] });
    for (const inputs of [toNested(features), stridedView, tensor])
      expectFloatsClose(await classifier.logits(inputs, { batchSize: 2 }), expected);
    expect([features.data, tensor.dataSync()]).toEqual(Array(2).fill(createRandomArray([5, 12]).data));
  });

  test('uses weights that were written after earlier predictions', async () => {
    const classifier = createClassifier();
    const other = createClassifier({ network: tcnCnn({ classes: 3, features: 12, width: 2, seed: 2 }) });
    for (const _ of range(4)) await classifier.logits(features);
    writeWeights(classifier.network, await readWeights(other.network));
    expectFloatsClose(await classifier.logits(features), await other.logits(features));
  });

  test('leaks no tensor if only its network is disposed', async () => {
    const { numTensors } = tf.memory();
    const classifier = createClassifier();
    for (const _ of range(4)) await classifier.logits(features);
    classifier.network.dispose();
    expect(tf.memory().numTensors).toBe(numTensors);
  });

  test.each([
    ['too few columns', [[1, 2]], matchMiError('SHAPE_MISMATCH', '12 columns')],
    ['NaN', [Array(12).fill(Number.NaN)], matchMiError('NON_FINITE')],
    ['no rows', [], matchMiError('INSUFFICIENT_DATA', 'empty')],
  ])('rejects inputs with %s', async (_, inputs, error) => {
    await expect(createClassifier().predict(inputs)).rejects.toEqual(error);
  });

  test.each([
    ['classes', ['a', 'a', 'b']],
    ['priors', [1, 1]],
    ['preprocessor', new ClipPreprocessor()],
  ])('throws SHAPE_MISMATCH if %s does not fit the network', (name, value) => {
    expect(() => createClassifier({ [name]: value })).toThrow(matchMiError('SHAPE_MISMATCH', name));
  });
});

describe('predictLogits', () => {
  test('throws NON_FINITE for a tensor with NaN', async () => {
    await expect(predictLogits(createClassifier().network, tf.fill([1, 12], Number.NaN))).rejects.toEqual(
      matchMiError('NON_FINITE', 'inputs'),
    );
  });
});

describe('loadClassifier and Classifier.fromJSON', () => {
  test('restore predictions, labels, calibration and metadata', async () => {
    const options = { temperature: 1.5, priors: [0.2, 0.3, 0.5], metadata: { fold: 2 } };
    const classifier = createClassifier(options);
    const path = join(createTemporaryDirectory(), 'model.safetensors');
    await saveClassifier(path, classifier);
    for (const loaded of [
      await loadClassifier(path),
      Classifier.fromJSON(JSON.parse(JSON.stringify(classifier))),
    ]) {
      expect(loaded).toMatchObject({ classes, ...options });
      expectFloatsClose(await loaded.probabilities(features), await classifier.probabilities(features), 0);
    }
  });

  test('restore a network of stock layers', async () => {
    const network = tf.sequential({ layers: [tf.layers.dense({ units: 3, inputShape: [12] })] });
    const loaded = Classifier.fromBytes(await new Classifier({ network, classes }).toBytes());
    expectFloatsClose(await loaded.logits(features), await predictLogits(network, features), 0);
  });

  test('restore a network that nests a functional model from Keras', async () => {
    const input = tf.input({ shape: [12] });
    const encoder = tf.model({ inputs: input, outputs: chain(input, tf.layers.dense({ units: 4 })) });
    const network = defineNetwork('nested', [12], { classes: 3 }, (x) => chain(x, encoder));
    const json = JSON.stringify(new Classifier({ network, classes }));
    const kerasJson = json.replaceAll('"className":"Model"', '"className":"Functional"');
    expect(kerasJson).not.toBe(json);
    const loaded = Classifier.fromBytes(await Classifier.fromJSON(JSON.parse(kerasJson)).toBytes());
    expectFloatsClose(await loaded.logits(features), await predictLogits(network, features), 0);
  });

  test('restore a network whose nested model has a layer of the same name', async () => {
    const encoder = await perturbWeights(defineNetwork('encoder', [12], { classes: 3 }, (input) => input));
    const network = defineNetwork('nested', [12], { classes: 3 }, (input) => chain(input, encoder));
    const loaded = Classifier.fromBytes(await new Classifier({ network, classes }).toBytes());
    expectFloatsClose(await loaded.logits(features), await predictLogits(network, features), 0);
  });

  test.each([
    ['only 3 bytes', (bytes) => bytes.subarray(0, 3)],
    ['header length', (bytes) => bytes.subarray(0, 100)],
    ['truncated', (bytes) => bytes.subarray(0, -4)],
    ['checksum', (bytes) => bytes.with(-9, bytes.at(-9) ^ 1)],
    ['only weights', () => readFileSync(getFixturePath('pytorch.safetensors'))],
    ['@mi/models/checkpoint', () => readFileSync(getFixturePath('checkpoint-v1.safetensors'))],
  ])('throw INVALID_MODEL with the path and the reason "%s"', async (reason, corruptBytes) => {
    const path = join(createTemporaryDirectory(), 'corrupt.safetensors');
    writeFileSync(path, corruptBytes(await createClassifier().toBytes()));
    await expect(loadClassifier(path)).rejects.toEqual(
      matchMiError('INVALID_MODEL', new RegExp(`corrupt.safetensors.*${reason}`)),
    );
  });

  test.each([
    ['"version":1', '"version":2', matchMiError('UNSUPPORTED_VERSION')],
    ['"units":8', '"units":9', matchMiError('INVALID_MODEL', 'head.dense.weight')],
    ['"MiDense"', '"UnknownLayer"', matchMiError('INVALID_MODEL', 'UnknownLayer')],
    ['[["input",0', '[["output",0', matchMiError('INVALID_MODEL', 'unreachable')],
    ['"weights":"', '"weights":"AAAA', matchMiError('INVALID_MODEL')],
    ['"weights":"', '"weights":"?', matchMiError('INVALID_MODEL', 'base64')],
  ])('throw without a leak if %s becomes %s', (original, replacement, error) => {
    const json = JSON.parse(JSON.stringify(createClassifier()).replace(original, replacement));
    const { numTensors } = tf.memory();
    expect(() => Classifier.fromJSON(json)).toThrow(error);
    expect(tf.memory().numTensors).toBe(numTensors);
  });

  test.each(['classifier-v1.safetensors', 'classifier-v1.json'])(
    'open %s with its saved predictions',
    async (name) => {
      const classifier = name.endsWith('.json')
        ? Classifier.fromJSON(readJsonFixture(name))
        : await loadClassifier(getFixturePath(name));
      const { example, probabilities } = classifier.metadata;
      expectFloatsClose(await classifier.probabilities([example]), [probabilities]);
    },
  );
});

describe('ClipPreprocessor.fromJSON', () => {
  test('opens format version 1', () => {
    const saved = readJsonFixture('clip-preprocessor-v1.json');
    expect(ClipPreprocessor.fromJSON(saved).toJSON()).toEqual(saved);
  });
});

describe('decodeSafetensors', () => {
  test('reads float16, bfloat16 and float64', () => {
    const arrays = [...readPytorchArrays('types').values()];
    expect(arrays.map(({ data }) => [...data])).toEqual(Array(3).fill([1.5, -2, 0, 2 ** -20]));
  });
});

describe('writeWeights', () => {
  test('throws INVALID_INPUT for weights that are not a Map', () => {
    expect(() => writeWeights(createClassifier().network, {} as never)).toThrow(
      matchMiError('INVALID_INPUT', 'weights must be a Map'),
    );
  });

  test('changes no weight if one has another shape', async () => {
    const { network } = createClassifier();
    const initialWeights = await readWeights(network);
    const otherWeights = await readWeights(tcnCnn({ classes: 4, features: 12, width: 2, seed: 2 }));
    expect(() => writeWeights(network, otherWeights)).toThrow(
      matchMiError('SHAPE_MISMATCH', 'output.weight'),
    );
    expect(await readWeights(network)).toEqual(initialWeights);
  });
});
