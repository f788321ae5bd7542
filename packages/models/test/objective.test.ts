import { computeCrossEntropy, computeFeatureLoss, hintonLoss } from '@mi/cmkd';
import { range, softmaxRows, toNested } from '@mi/core';
import * as tf from '@tensorflow/tfjs';
import { beforeAll, describe, expect, test } from 'vitest';
import { matchMiError } from '../../../test/matchers';
import {
  Classifier,
  createSignalTeacher,
  createTrainer,
  Dense,
  defineNetwork,
  type LossBatch,
  type Objective,
  predictLogits,
  readWeights,
  type TrainerOptions,
} from '../src';
import { BACKENDS, createRandomArray, createRandomExamples, expectFloatsClose, useBackend } from './support';

const createLinearNetwork = () => defineNetwork('linear', [4], { classes: 3 }, (input) => input);
const createSequenceNetwork = () => createSignalTeacher({ classes: 3, frames: 5, channels: 2, width: 12 });

const computeLabelLoss: Objective = ({ logits }, { labels, labelWeights }) =>
  tf.mul(computeCrossEntropy(logits, labels), labelWeights);

/** Returns the losses of five steps on changing batches, and the final weights as one list. */
async function trainFiveSteps(network: tf.LayersModel, options: TrainerOptions) {
  using trainer = createTrainer(network, { learningRate: 0.05, ...options });
  const losses: number[] = [];
  for (const step of range(5)) {
    const labels = range(6).map((index) => (index * step) % 3);
    losses.push(await trainer.step(createRandomExamples(network, 6, step).inputs, labels));
  }
  return { losses, weights: [...(await readWeights(network)).values()].flatMap(({ data }) => [...data]) };
}

describe.each(BACKENDS)('createTrainer on %s', (backend) => {
  beforeAll(() => useBackend(backend));
  const classWeights = [3, 1, 0.5];

  test.each([6, 2])(
    'objective matches the equivalent loss option, in micro-batches of %i',
    async (microBatchSize) => {
      const options = { classWeights, microBatchSize };
      const actual = await trainFiveSteps(createSequenceNetwork(), {
        ...options,
        objective: computeLabelLoss,
        replay: true,
      });
      const expected = await trainFiveSteps(createSequenceNetwork(), {
        ...options,
        loss: (logits, { labels }) => computeCrossEntropy(logits, tf.oneHot(labels, 3, 1, 0, 'float32')),
      });
      expectFloatsClose(actual.losses, expected.losses);
      expectFloatsClose(actual.weights, expected.weights, 1e-4);
    },
  );

  test('classWeights apply to hintonLoss as its own weights do', async () => {
    const computeLoss = (logits: tf.Tensor, { labels }: LossBatch, weights?: number[]) =>
      hintonLoss(logits, { labels, softLabels: labels.map(() => [0.2, 0.5, 0.3]), weights });
    const actual = await trainFiveSteps(createLinearNetwork(), { classWeights, loss: computeLoss });
    const expected = await trainFiveSteps(createLinearNetwork(), {
      loss: (logits, batch) =>
        computeLoss(
          logits,
          batch,
          batch.labels.map((label) => classWeights[label]),
        ),
    });
    expectFloatsClose(actual.weights, expected.weights);
  });

  test.each([
    ['an activation', () => [tf.layers.activation({ activation: 'softmax' })]],
    ['a layer', () => [tf.layers.softmax()]],
  ])('a network with a final softmax as %s trains like one that outputs logits', async (_, createSoftmax) => {
    const [actual, expected] = [createSoftmax(), []].map((layers) =>
      tf.sequential({ layers: [new Dense({ units: 3, inputShape: [4] }), ...layers] }),
    );
    expectFloatsClose((await trainFiveSteps(actual, {})).losses, (await trainFiveSteps(expected, {})).losses);
    const inputs = createRandomArray([2, 4]);
    expectFloatsClose(
      await new Classifier({ network: actual, classes: [0, 1, 2] }).probabilities(inputs),
      softmaxRows(await predictLogits(expected, inputs)),
    );
  });

  test('learningRateScales multiplies the step size of one part', async () => {
    const network = createSequenceNetwork();
    const initial = await readWeights(network);
    const { inputs, labels } = createRandomExamples(network, 6);
    const options = { learningRate: 0.01, weightDecay: 0, learningRateScales: { conv1: 0.25, conv2: 0 } };
    await createTrainer(network, options).step(inputs, labels);
    const updated = await readWeights(network);
    // Adam's first step has the size of the learning rate.
    const stepSizes = ['conv1', 'conv2', 'conv3'].map((layer) => {
      const [before, after] = [initial, updated].map((weights) => weights.get(`${layer}.weight`)!.data);
      return Math.max(...after.map((value, index) => Math.abs(value - before[index])));
    });
    expectFloatsClose(stepSizes, [0.0025, 0, 0.01]);
  });
});

describe('createTrainer', () => {
  beforeAll(() => useBackend('simd'));

  test('auxiliary heads fit per-frame targets of unlabeled examples, and are not part of the network', async () => {
    const { numTensors } = tf.memory();
    const network = createSequenceNetwork();
    const weightNames = [...(await readWeights(network)).keys()];
    const { inputs } = createRandomExamples(network, 12);
    const examples = toNested<number[][][]>(inputs);
    const trainer = createTrainer(network, {
      learningRate: 0.02,
      auxiliaryHeads: { features: 2 },
      targets: ({ indices }) => ({ features: indices.map((index) => examples[index]) }),
      objective: (outputs, targets) => computeFeatureLoss(outputs.features, targets.features),
    });
    const labels = range(12).map((index) => (index < 3 ? index : -1));
    const { history } = await trainer.fit({ inputs, labels }, { steps: 150 });
    expect(history.at(-1)?.loss).toBeLessThan(history[0].loss / 2);
    expect([...(await readWeights(network)).keys()]).toEqual(weightNames);
    trainer.dispose();
    network.dispose();
    expect(tf.memory().numTensors).toBe(numTensors);
  });

  test('an objective reads further outputs by layer name, and saving drops them', async () => {
    const input = tf.input({ shape: [4] });
    const hidden = new Dense({ units: 5, name: 'hidden' }).apply(input);
    const outputs = [new Dense({ units: 3, name: 'main' }), new Dense({ units: 1, name: 'speed' })].map(
      (layer) => layer.apply(hidden) as tf.SymbolicTensor,
    );
    const network = tf.model({ inputs: input, outputs });
    const { losses } = await trainFiveSteps(network, {
      objective: ({ speed }) => tf.sum(tf.square(speed), 1),
    });
    expect(losses[4]).toBeLessThan(losses[0]);

    const classifier = new Classifier({ network, classes: [0, 1, 2] });
    const loaded = Classifier.fromBytes(await classifier.toBytes());
    const inputs = createRandomArray([2, 4]);
    expect(loaded.network.layers.map(({ name }) => name)).not.toContain('speed');
    expectFloatsClose(await loaded.logits(inputs), await classifier.logits(inputs), 0);
  });

  test.each([
    [{ objective: ({ logits }) => tf.sum(logits) }, matchMiError('SHAPE_MISMATCH', 'one loss per example')],
    [
      { objective: computeLabelLoss, targets: () => ({ mask: [1] }) },
      matchMiError('SHAPE_MISMATCH', 'targets.mask'),
    ],
    [
      { objective: computeLabelLoss, targets: () => ({ labels: [1] }) },
      matchMiError('INVALID_OPTION', 'reserved'),
    ],
    [
      { objective: computeLabelLoss, auxiliaryHeads: { logits: 2 } },
      matchMiError('INVALID_OPTION', 'unique'),
    ],
    [{ auxiliaryHeads: { features: 2 } }, matchMiError('INVALID_OPTION', 'requires an objective')],
    [{ objective: computeLabelLoss, loss: tf.sum }, matchMiError('INVALID_OPTION', 'mutually exclusive')],
    [{ learningRateScales: { backbone: 0.1 } }, matchMiError('INVALID_OPTION', 'matches no layer')],
  ])('rejects the invalid options %o', async (options, error) => {
    await expect(trainFiveSteps(createLinearNetwork(), options)).rejects.toEqual(error);
  });

  test('throws INVALID_INPUT for a network that ends in a sigmoid', () => {
    const network = tf.sequential({
      layers: [tf.layers.dense({ units: 2, inputShape: [4], activation: 'sigmoid' })],
    });
    expect(() => createTrainer(network)).toThrow(matchMiError('INVALID_INPUT', 'sigmoid'));
  });
});

describe('Trainer.fit', () => {
  beforeAll(() => useBackend('simd'));

  async function recordBatches(labels: number[], options: object) {
    const batches: LossBatch[] = [];
    const trainer = createTrainer(createLinearNetwork(), {
      objective: computeLabelLoss,
      targets(batch) {
        batches.push(batch);
        return {};
      },
    });
    const report = await trainer.fit({ inputs: createRandomArray([labels.length, 4]), labels }, options);
    return { batches, report };
  }

  test('a step budget uses full batches and every example equally often', async () => {
    const { batches, report } = await recordBatches([0, 1, 2, 0, 1], { steps: 25, batchSize: 4 });
    expect(batches.map(({ indices }) => indices.length)).toEqual(Array(25).fill(4));
    const occurrences = Map.groupBy(
      batches.flatMap(({ indices }) => indices),
      (index) => index,
    );
    expect(Array.from(occurrences.values(), ({ length }) => length)).toEqual(Array(5).fill(20));
    expect(report.epochs).toBe(10);
  });

  test('half of each batch is drawn from all examples, with labels hidden', async () => {
    const labels = [0, 1, 2, -1, -1, -1, -1, -1];
    const { batches } = await recordBatches(labels, { steps: 4, batchSize: 4 });
    for (const batch of batches) {
      expect(batch.labels).toEqual([labels[batch.indices[0]], labels[batch.indices[1]], -1, -1]);
      expect(Math.max(...batch.indices.slice(0, 2))).toBeLessThan(3);
    }
    expect(batches.flatMap(({ indices }) => indices.slice(2)).toSorted()).toEqual(range(8));
  });

  test('the cosine schedule warms up linearly and then decays', async () => {
    const schedule = { decay: 'cosine', warmupFraction: 0.25 };
    const { report } = await recordBatches([0, 1], { steps: 8, epochs: 8, schedule });
    const factors = report.history.map(({ learningRate }) => learningRate / 3e-4);
    expectFloatsClose(factors, [0.5, 1, 1, 0.933, 0.75, 0.5, 0.25, 0.067], 1e-3);
  });

  test('throws for unlabeled examples without an objective, and for data without a label', async () => {
    const data = { inputs: createRandomArray([2, 4]), labels: [1, -1] };
    await expect(createTrainer(createLinearNetwork()).fit(data)).rejects.toEqual(
      matchMiError('INVALID_INPUT', 'labels[1]'),
    );
    await expect(recordBatches([-1, -1], {})).rejects.toEqual(matchMiError('INSUFFICIENT_DATA', 'labeled'));
  });
});
