import { Random, range } from '@mi/core';
import { accuracy, rootMeanSquareError } from '@mi/eval';
import { describe, expect, test } from 'vitest';
import { GgapRbf, GgapRbfClassifier } from '../src';
import { generateFriedman } from './data';

/** Four lognormal inputs that act through their logarithms, with noise of deviation 0.2. */
function generateSkewedRows(rowCount: number, seed: number) {
  const random = new Random(seed);
  const logs = range(rowCount).map(() => range(4).map(() => 1.5 * random.normal()));
  const targets = logs.map(([a, b, c, d]) => a + Math.sin(b) + (c * d) / 3 + 0.2 * random.normal());
  return { inputs: logs.map((row) => row.map(Math.exp)), targets };
}

function compareScalings(
  trainingSet: ReturnType<typeof generateSkewedRows>,
  testSet: ReturnType<typeof generateSkewedRows>,
) {
  const [network, minMaxNetwork] = (['robust', 'minMax'] as const).map((scaling) =>
    GgapRbf.fit(trainingSet.inputs, trainingSet.targets, { maxNeurons: 30, scaling }),
  );
  const [error, minMaxError] = [network, minMaxNetwork].map((model) =>
    rootMeanSquareError(testSet.targets, model.predict(testSet.inputs)),
  );
  return { network, error, minMaxError };
}

test('GgapRbf.fit gives irrelevant features smaller gains', async ({ annotate }) => {
  const { network, error, minMaxError } = compareScalings(
    generateFriedman(500, 30),
    generateFriedman(1000, 30, 2),
  );
  await annotate(`error ${error.toFixed(2)}, and ${minMaxError.toFixed(2)} without axes`);
  const gains = network.axes?.map(({ gain }) => gain) ?? [];
  expect(Math.min(...gains.slice(0, 5))).toBeGreaterThan(Math.max(...gains.slice(5)));
  expect(error).toBeLessThan(1.4);
});

test('GgapRbf.fit compresses long tails, also for learn and after saving', async ({ annotate }) => {
  const testSet = generateSkewedRows(1000, 2);
  const { network, error, minMaxError } = compareScalings(generateSkewedRows(500, 1), testSet);
  await annotate(`error ${error.toFixed(2)}, and ${minMaxError.toFixed(2)} without axes`);
  expect(error).toBeLessThan(minMaxError / 2);

  const [input] = testSet.inputs;
  const [before] = network.predictRow(input);
  expect(network.predict([input]).get(0)).toBeCloseTo(before, 10);
  const restored = GgapRbf.fromJSON(JSON.parse(JSON.stringify(network)));
  for (const model of [network, restored]) model.learn(input, before + 0.1);
  expect(restored.predictRow(input)).toEqual(network.predictRow(input));
  expect(network.predictRow(input)[0]).toBeGreaterThan(before);
});

test('GgapRbfClassifier.fit finds a disc in 2 of 22 features', () => {
  const generateLabeledRows = (seed: number) => {
    const { inputs } = generateFriedman(600, 22, seed);
    return { inputs, labels: inputs.map(([a, b]) => (Math.hypot(a - 0.5, b - 0.5) < 0.4 ? 'in' : 'out')) };
  };
  const [trainingSet, testSet] = [generateLabeledRows(1), generateLabeledRows(2)];
  const classifier = GgapRbfClassifier.fit(trainingSet.inputs, trainingSet.labels, { maxNeurons: 20 });
  expect(accuracy(testSet.labels, classifier.predict(testSet.inputs))).toBeGreaterThan(0.93);
});

test('GgapRbf.fit selects no axes for equally relevant features', () => {
  const { inputs } = generateFriedman(300);
  const targets = inputs.map((input) => Math.hypot(...input.map((value) => value - 0.5)));
  expect(GgapRbf.fit(inputs, targets, { maxNeurons: 10 }).axes).toBeUndefined();
});

test('GgapRbf.fit keeps an irrelevant feature usable by later learn calls', () => {
  const { inputs } = generateFriedman(5000);
  const pairs = inputs.map(([a, b]) => [a, b]);
  const first = pairs.slice(0, 300);
  const network = GgapRbf.fit(
    first,
    first.map(([a]) => Math.sin(4 * a)),
  );
  const drifted = pairs.map(([a, b]) => Math.sin(4 * a) + Math.sin(5 * b));
  for (const [row, pair] of pairs.entries()) network.learn(pair, drifted[row]);
  expect(rootMeanSquareError(drifted, network.predict(pairs))).toBeLessThan(0.2);
});

describe('GgapRbf.learn', () => {
  const trainingSet = generateFriedman(400, 12);
  const [stream, testSet] = [generateFriedman(4100, 12, 2), generateFriedman(500, 12, 3)];
  const saved = GgapRbf.fit(trainingSet.inputs, trainingSet.targets, { maxNeurons: 30 }).toJSON();
  const addEffect = ({ inputs, targets }: typeof stream) =>
    targets.map((target, row) => target + 12 * inputs[row][7]);

  test('recovers a down-weighted feature that becomes relevant, also across a save', () => {
    const network = GgapRbf.fromJSON(saved);
    expect(network.axes?.[7].gain).toBeLessThan(0.1);
    let restored = GgapRbf.fromJSON(saved);
    for (const [row, target] of addEffect(stream).entries()) {
      if (row === 550) restored = GgapRbf.fromJSON(JSON.parse(JSON.stringify(restored)));
      for (const model of [network, restored]) model.learn(stream.inputs[row], target);
    }
    // The noise has a deviation of 1, and the new effect one of 3.5.
    expect(rootMeanSquareError(addEffect(testSet), network.predict(testSet.inputs))).toBeLessThan(1.5);
    expect(restored.toJSON()).toEqual(network.toJSON());
  });

  test('keeps the gains of irrelevant features small', () => {
    const network = GgapRbf.fromJSON(saved);
    for (const [row, input] of stream.inputs.entries()) network.learn(input, stream.targets[row]);
    for (const { gain } of network.axes?.slice(5) ?? expect.unreachable()) expect(gain).toBeLessThan(0.2);
  });
});
