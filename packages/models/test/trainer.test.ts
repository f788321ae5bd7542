import { range } from '@mi/core';
import * as tf from '@tensorflow/tfjs';
import { beforeAll, describe, expect, test } from 'vitest';
import { matchMiError } from '../../../test/matchers';
import {
  createTrainer,
  type Dataset,
  defineNetwork,
  type FitOptions,
  type Loss,
  lrcn,
  readWeights,
  type TrainerOptions,
  type TrainingProgress,
  tcnCnn,
  videoModels,
  writeWeights,
} from '../src';
import { readTrainerOptions } from '../src/training/options';
import {
  BACKENDS,
  createRandomExamples,
  expectFloatsClose,
  readPytorchArray,
  readPytorchArrays,
  toTensor,
  useBackend,
} from './support';

const createLinearNetwork = () => defineNetwork('linear', [4], { classes: 3 }, (input) => input);
const createTeacher = () => tcnCnn({ classes: 3, features: 12, width: 2 });
const createStudent = () => lrcn({ classes: 3, frames: 2, size: 8, width: 2 });

const computeExampleLosses: Loss = (logits, { labels }) =>
  tf.neg(tf.sum(tf.mul(tf.logSoftmax(logits), tf.oneHot(labels, 3)), 1));
const classWeights = [3, 1, 0.5];

const pytorchCases: [fixture: string, TrainerOptions][] = [
  ['adam', { optimizer: 'adam' }],
  [
    'adam',
    {
      optimizer: 'adam',
      microBatchSize: 4,
      loss: (logits, batch) => tf.mean(computeExampleLosses(logits, batch)),
    },
  ],
  ['adamDecay', { optimizer: 'adam', weightDecay: 0.3 }],
  ['adamw', { optimizer: 'adamw' }],
  ['l2', { optimizer: 'adam', l2: 0.2 }],
  ['classWeights', { optimizer: 'adam', classWeights }],
  ['classWeights', { optimizer: 'adam', classWeights, microBatchSize: 2 }],
  ['classWeights', { optimizer: 'adam', classWeights, microBatchSize: 1, loss: computeExampleLosses }],
];

async function fitNetwork(network: tf.LayersModel, trainerOptions: TrainerOptions, options: FitOptions) {
  const report = await createTrainer(network, trainerOptions).fit(createRandomExamples(network, 10), options);
  return { report, weights: await readWeights(network) };
}

describe.each(BACKENDS)('Trainer on %s', (backend) => {
  beforeAll(() => useBackend(backend));

  test.each(pytorchCases)("matches five steps of PyTorch's %s with %j", async (name, options) => {
    const network = createLinearNetwork();
    writeWeights(network, readPytorchArrays(`${name}/weight`));
    const trainer = createTrainer(network, { learningRate: 0.05, ...options });
    const x = toTensor(readPytorchArray(name, 'input'));
    const losses: number[] = [];
    while (losses.length < 5) losses.push(await trainer.step(x, [0, 1, 2, 2, 2, 1]));
    expectFloatsClose(losses, readPytorchArray(name, 'losses').data);
    expectFloatsClose(network.getWeights()[0].dataSync(), readPytorchArray(name, 'after').data);
    expect(x.isDisposed).toBe(false);
  });

  test('leaks no memory over twenty cycles of building, training and disposing', async () => {
    const initial = tf.memory();
    for (const cycle of range(20)) {
      const network = cycle === 10 ? createStudent() : createTeacher();
      const data = createRandomExamples(network, 2);
      const trainer = createTrainer(network);
      await trainer.step(data.inputs, data.labels);
      await trainer.fit(data, { epochs: 1, validation: data });
      trainer.dispose();
      network.dispose();
    }
    expect(tf.memory()).toMatchObject({ numTensors: initial.numTensors, numBytes: initial.numBytes });
  });

  test('changes no weight and leaks no tensor in a failed step', async () => {
    const network = createStudent();
    const { inputs, labels } = createRandomExamples(network, 2);
    const weights = await readWeights(network);
    const nanInputs = toTensor({ ...inputs, data: inputs.data.with(7, Number.NaN) });
    const { numTensors } = tf.memory();
    const stepWithLoss = (loss: Loss) => createTrainer(network, { loss }).step(inputs, labels);
    await expect(stepWithLoss((logits) => tf.div(tf.sum(logits), 0))).rejects.toEqual(
      matchMiError('NON_FINITE', 'loss is'),
    );
    await expect(stepWithLoss((logits) => logits)).rejects.toEqual(
      matchMiError('SHAPE_MISMATCH', 'loss must return'),
    );
    await expect(createTrainer(network).step(nanInputs, labels)).rejects.toEqual(
      matchMiError('NON_FINITE', 'inputs'),
    );
    expect(await readWeights(network)).toEqual(weights);
    expect(tf.memory().numTensors).toBe(numTensors);
  });
});

describe('Trainer.fit', () => {
  beforeAll(() => useBackend('simd'));

  test('determines the order and the dropout masks by the seed', async () => {
    const fitWithSeed = (seed: number) => fitNetwork(createTeacher(), { seed }, { epochs: 2, batchSize: 4 });
    expect(await fitWithSeed(2)).toEqual(await fitWithSeed(2));
    expect((await fitWithSeed(3)).weights).not.toEqual((await fitWithSeed(2)).weights);
  });

  test('loads every example once per epoch, in a new order', async () => {
    const network = createLinearNetwork();
    const batches: number[][] = [];
    const data: Dataset = {
      labels: [0, 1, 2, 0, 1, 2, 0],
      load(indices) {
        batches.push(indices);
        return { inputs: tf.ones([indices.length, 4]) };
      },
    };
    const progress: TrainingProgress[] = [];
    await createTrainer(network).fit(data, {
      epochs: 2,
      batchSize: 3,
      onProgress: (update) => progress.push(update),
    });
    expect(batches.map(({ length }) => length)).toEqual([3, 3, 1, 3, 3, 1]);
    const [first, second] = [batches.slice(0, 3).flat(), batches.slice(3).flat()];
    expect([first.toSorted(), second.toSorted()]).toEqual([range(7), range(7)]);
    expect(second).not.toEqual(first);
    expect(progress.map(({ done }) => done)).toEqual([1, 2, 3, 3, 4, 5, 6, 6]);
    expect(progress.at(-1)).toMatchObject({ epoch: 2, total: 6, report: { epoch: 2 } });
  });

  test("with the paper's preset, lowers the rate after epoch 450 of 500 for EEG", async () => {
    const network = createLinearNetwork();
    const { history } = await createTrainer(network, { preset: 'paper' }).fit(
      createRandomExamples(network, 3),
    );
    expect(history).toHaveLength(500);
    expectFloatsClose([history[449].learningRate, history[450].learningRate], [3e-4, 3e-5], 1e-12);
    expect(readTrainerOptions(createStudent(), { preset: 'paper' })).toMatchObject({
      optimizer: 'adamw',
      learningRate: 3e-5,
      weightDecay: 0.01,
    });
  });

  test('stops after patience epochs and restores the best weights', async () => {
    const scores = [3, 1, 2, 2, 0];
    const validation = createRandomExamples(createTeacher(), 4, 2);
    const monitor = () => scores.shift() as number;
    const { report, weights } = await fitNetwork(
      createTeacher(),
      {},
      { epochs: 9, patience: 2, validation, monitor },
    );
    expect(report).toMatchObject({ stopReason: 'patience', epochs: 4, bestEpoch: 2 });
    expect(weights).toEqual((await fitNetwork(createTeacher(), {}, { epochs: 2 })).weights);
  });

  test('keeps the last weights if restoreBest is false', async () => {
    const scores = [1, 2, 3];
    const options = {
      epochs: 3,
      validation: createRandomExamples(createTeacher(), 4, 2),
      monitor: () => scores.shift() as number,
    };
    const { report, weights } = await fitNetwork(createTeacher(), {}, { ...options, restoreBest: false });
    expect(report.bestEpoch).toBe(3);
    expect(weights).toEqual((await fitNetwork(createTeacher(), {}, { epochs: 3 })).weights);
  });

  test('reports the validation accuracy, balanced accuracy and loss', async () => {
    const network = defineNetwork('uniform', [4], { classes: 2, zeroOutput: true }, (input) => input);
    const validation = { inputs: createRandomExamples(network, 4).inputs, labels: [0, 0, 0, 1] };
    const { report } = await fitNetwork(network, { learningRate: 0 }, { epochs: 1, validation });
    expect(report.history[0].validation).toMatchObject({
      accuracy: 0.75,
      balancedAccuracy: 0.5,
      loss: expect.closeTo(Math.LN2),
    });
  });

  test('changes all weights and statistics except those of frozen layers', async () => {
    const initial = await readWeights(createStudent());
    const { weights } = await fitNetwork(createStudent(), { freeze: ['backbone'] }, { epochs: 1 });
    for (const [name, { data }] of weights) {
      expect(data.join() === initial.get(name)?.data.join(), name).toBe(name.startsWith('backbone.'));
    }
  });

  test.each(['norm', 'nested'])('does not update stock batch norm that is frozen as %s', async (part) => {
    const norm = tf.layers.batchNormalization({ name: 'norm', inputShape: [4] });
    const input = tf.input({ shape: [4] });
    const normalized = (part === 'nested' ? tf.sequential({ name: 'nested', layers: [norm] }) : norm).apply(
      input,
    );
    const network = tf.model({ inputs: input, outputs: tf.layers.dense({ units: 3 }).apply(normalized) });
    const readValues = () => norm.weights.map((weight) => weight.read().arraySync()).toSorted();
    const initialValues = readValues();
    await fitNetwork(network, { freeze: [part] }, { epochs: 2 });
    expect(readValues()).toEqual(initialValues);
  });

  test('can be aborted by a timer, after which the trainer is usable', async () => {
    const network = createLinearNetwork();
    const trainer = createTrainer(network);
    const data = createRandomExamples(network, 4);
    const pendingFit = trainer.fit(data, { epochs: 1e9, signal: AbortSignal.timeout(1) });
    await expect(trainer.step(data.inputs, data.labels)).rejects.toEqual(matchMiError('UNAVAILABLE', 'busy'));
    await expect(pendingFit).rejects.toMatchObject({ name: 'TimeoutError' });
    expect(await trainer.step(data.inputs, data.labels)).toBeGreaterThan(0);
  });

  test('throws NON_FINITE for a non-finite gradient with a finite loss', async () => {
    const loss: Loss = (logits) => tf.sum(tf.sqrt(tf.mul(logits, 0)));
    await expect(fitNetwork(createTeacher(), { loss }, { epochs: 1, batchSize: 10 })).rejects.toEqual(
      matchMiError('NON_FINITE', 'a weight'),
    );
  });

  test('trains a network of stock layers reproducibly', async () => {
    const createStockNetwork = () => {
      const kernelInitializer = tf.initializers.glorotUniform({ seed: 1 });
      return tf.sequential({ layers: [tf.layers.dense({ units: 3, inputShape: [20], kernelInitializer })] });
    };
    const [first, second] = [
      await fitNetwork(createStockNetwork(), { learningRate: 0.1 }, {}),
      await fitNetwork(createStockNetwork(), { learningRate: 0.1 }, {}),
    ];
    expect(first.report.history.at(-1)?.loss).toBeLessThan(0.05);
    expect(second.report).toEqual(first.report);
  });

  test('by default splits a batch that exceeds the activation budget', () => {
    const getMicroBatchSize = (network: tf.LayersModel) => {
      const settings = readTrainerOptions(network);
      network.dispose();
      return settings.microBatchSize;
    };
    expect(getMicroBatchSize(lrcn())).toBeGreaterThanOrEqual(8);
    expect(getMicroBatchSize(videoModels['R(2+1)D']())).toBeLessThan(8);
  });

  const row = [1, 2, 3, 4];
  test.each([
    [{ inputs: [], labels: [] }, {}, matchMiError('INSUFFICIENT_DATA', 'empty')],
    [{ inputs: [row], labels: [0] }, { patience: 2 }, matchMiError('INVALID_OPTION', 'validation')],
    [{ inputs: [row], labels: [0] }, { epoch: 2 }, matchMiError('UNKNOWN_OPTION', 'epoch')],
    [
      { inputs: [row], labels: [0] },
      { schedule: { decay: 'linear' } },
      matchMiError('INVALID_OPTION', 'schedule.decay'),
    ],
    [{ labels: [0, 1], load: () => ({ inputs: [row] }) }, {}, matchMiError('SHAPE_MISMATCH', 'data.load')],
  ])('rejects the data %j with the options %j', async (data, options, error) => {
    await expect(createTrainer(createLinearNetwork()).fit(data, options)).rejects.toEqual(error);
  });

  test('rejects with the error of a batch that fails to load, and leaks no tensor', async () => {
    using trainer = createTrainer(createLinearNetwork());
    await trainer.step([row], [0]);
    let loadCount = 0;
    const load = () =>
      ++loadCount < 3 ? { inputs: tf.ones([1, 4]) } : Promise.reject(new Error('read failed'));
    const { numTensors } = tf.memory();
    await expect(trainer.fit({ labels: [0, 1, 2, 0], load }, { batchSize: 1 })).rejects.toThrow(
      'read failed',
    );
    expect(tf.memory().numTensors).toBe(numTensors);
  });
});

describe('Trainer.step', () => {
  const row = [1, 2, 3, 4];
  test.each([
    [[[1, 2]], [0], matchMiError('SHAPE_MISMATCH', '[batch, 4]')],
    [[row, [1]], [0, 1], matchMiError('SHAPE_MISMATCH', 'inputs[1]')],
    [[row.with(2, Number.NaN)], [0], matchMiError('NON_FINITE', 'inputs[0][2]')],
    [[row], [3], matchMiError('INVALID_INPUT', 'labels[0]')],
    [[row], [0, 1], matchMiError('SHAPE_MISMATCH', 'labels must have 1')],
  ])('rejects the inputs %j with the labels %j', async (inputs, labels, error) => {
    await expect(createTrainer(createLinearNetwork()).step(inputs, labels)).rejects.toEqual(error);
  });

  test('skips a replayed update whose input is NaN', async () => {
    const network = createStudent();
    const { inputs, labels } = createRandomExamples(network, 2);
    using trainer = createTrainer(network);
    for (const _ of range(4)) await trainer.step(inputs, labels);
    const weights = await readWeights(network);
    const nanInputs = toTensor({ ...inputs, data: inputs.data.with(7, Number.NaN) });
    await expect(trainer.step(nanInputs, labels)).rejects.toEqual(matchMiError('NON_FINITE', 'inputs'));
    expect(await readWeights(network)).toEqual(weights);
  });
});

describe('createTrainer', () => {
  test.each([
    [{ freeze: ['backbone'] }, 'output'],
    [{ classWeights: [1, 2] }, '3 positive'],
  ])('throws INVALID_OPTION for %j', (options, message) => {
    expect(() => createTrainer(createLinearNetwork(), options)).toThrow(
      matchMiError('INVALID_OPTION', message),
    );
  });
});
