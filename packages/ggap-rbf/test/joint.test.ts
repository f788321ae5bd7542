import { dot, quantile, Random, range, sum } from '@mi/core';
import { rootMeanSquareError } from '@mi/eval';
import { inverse, Matrix } from 'ml-matrix';
import { describe, expect, test } from 'vitest';
import { expectClose, matchMiError } from '../../../test/matchers';
import { GgapRbf, type SavedGgapRbf } from '../src';
import { generateFriedman, generateMackeyGlass } from './data';

const UNIT_SQUARE = range(2).map(() => [0, 1]);

function createTrainedNetwork(stepCount: number, options = {}) {
  const network = GgapRbf.create({
    inputRanges: UNIT_SQUARE,
    targetRanges: UNIT_SQUARE,
    maxNeurons: 4,
    ...options,
  });
  const random = new Random(1);
  for (const _ of range(stepCount)) {
    const input = [random.uniform(), random.uniform()];
    network.learn(input, [Math.sin(3 * input[0]), input[0] * input[1]]);
  }
  return network;
}

function flattenState({ bias, neurons }: SavedGgapRbf): number[] {
  return [
    ...bias,
    ...neurons.flatMap(({ center, width, weights }) => [...center, Math.log(width), ...weights]),
  ];
}

function evaluateState(state: number[], [x, y]: number[], output: number): number {
  const terms = range((state.length - 2) / 5).map((neuron) => {
    const [a, b, logWidth, ...weights] = state.slice(2 + 5 * neuron, 7 + 5 * neuron);
    return weights[output] * Math.exp(-((Math.hypot(x - a, y - b) / Math.exp(logWidth)) ** 2));
  });
  return state[output] + sum(terms);
}

describe("update: 'joint'", () => {
  test('equals a matrix Kalman update with a finite-difference Jacobian', () => {
    const network = createTrainedNetwork(200);
    const before = network.toJSON();
    const state = flattenState(before);
    const input = [0.4, 0.6];
    const errors = [0.01, -0.02];
    expect(
      network.learn(
        input,
        errors.map((error, output) => evaluateState(state, input, output) + error),
      ),
    ).toBe('updated');
    const after = network.toJSON();

    const getEntry = (row, column) => before.jointFilter.covariance[(row * (row + 1)) / 2 + column];
    const covariance = new Matrix(
      state.map((_, a) => state.map((_, b) => getEntry(Math.max(a, b), Math.min(a, b)))),
    );
    const evaluatePerturbed = (index, delta, output) =>
      evaluateState(state.with(index, state[index] + delta), input, output);
    const jacobian = new Matrix(
      range(2).map((output) =>
        state.map(
          (_, index) =>
            (evaluatePerturbed(index, 1e-6, output) - evaluatePerturbed(index, -1e-6, output)) / 2e-6,
        ),
      ),
    );
    const noise = Matrix.diag(
      errors.map((error) => 2 * after.jointFilter.errorVariance + 0.06 * error ** 2 + 1e-8),
    );
    const crossCovariance = covariance.mmul(jacobian.transpose());
    const gain = crossCovariance.mmul(inverse(jacobian.mmul(crossCovariance).add(noise)));
    expectClose(
      flattenState(after),
      state.map((value, index) => value + dot(gain.getRow(index), errors)),
      { tolerance: 1e-8 },
    );
  });

  test('predicts the simulated Mackey-Glass series with an RMSE below 0.04 after one pass', () => {
    const { trainingSet, testSet } = generateMackeyGlass();
    const network = GgapRbf.fit(trainingSet.inputs, trainingSet.targets, { mode: 'online', maxNeurons: 30 });
    expect([network.steps, network.size]).toEqual([3000, 30]);
    expect(rootMeanSquareError(testSet.targets, network.predict(testSet.inputs))).toBeLessThan(0.04);
  });

  test('continues identically after saving', () => {
    const network = createTrainedNetwork(3);
    const restored = GgapRbf.fromJSON(JSON.parse(JSON.stringify(network)));
    for (const [a, b] of generateFriedman(200).inputs) {
      for (const model of [network, restored]) model.learn([a, b], [Math.sin(9 * a), b]);
    }
    expect(restored.toJSON()).toEqual(network.toJSON());
    expect(network.history.some(({ change }) => change === 'pruned')).toBe(true);
  });

  test('tracks a target that changes after a long stream with an outlier', () => {
    const network = createTrainedNetwork(20_000, { maxNeurons: 10 });
    network.learn([1e6, 0], [1e6, 0]);
    const inputs = generateFriedman(4000).inputs.map((input) => input.slice(0, 2));
    const targets = inputs.map(([a, b]) => [b * b, 1 - a]);
    for (const row of range(3000)) network.learn(inputs[row], targets[row]);
    expect(rootMeanSquareError(targets.slice(3000), network.predict(inputs.slice(3000)))).toBeLessThan(0.08);
  });

  test.each([
    [{}, 'joint'],
    [{ overlap: 1 }, 'nearest'],
    [{ preset: 'paper' }, 'nearest'],
    [{ maxNeurons: 500 }, 'nearest'],
  ])('with options %j, update defaults to %s', (options, update) => {
    expect(createTrainedNetwork(0, options).toJSON().settings.update).toBe(update);
  });

  test.each([
    [{ overlap: 1 }, 'INVALID_OPTION', 'overlap has no effect'],
    [{ maxNeurons: 500 }, 'LIMIT_EXCEEDED', 'at most 199'],
  ] as const)('with options %j, throws %s', (options, code, message) => {
    expect(() => createTrainedNetwork(0, { update: 'joint', ...options })).toThrow(
      matchMiError(code, message),
    );
  });
});

describe('scoreNovelty', () => {
  test('equals the distance to the nearest center', () => {
    const network = createTrainedNetwork(50);
    const distances = network.neurons.map(({ center: [a, b] }) => Math.hypot(a - 0.3, b - 2));
    expectClose(network.scoreNovelty([[0.3, 2]]), [Math.min(...distances)]);
  });

  test('ranks rows outside the training range above training rows', () => {
    const { inputs, targets } = generateFriedman(300);
    const network = GgapRbf.fit(inputs, targets, { maxNeurons: 15 });
    const threshold = quantile(network.scoreNovelty(inputs).data, 0.99);
    expect(Math.min(...network.scoreNovelty(inputs.map((input) => input.with(0, 5))).data)).toBeGreaterThan(
      threshold,
    );
  });

  test('returns Infinity without neurons', () => {
    expect([...createTrainedNetwork(0).scoreNovelty([[0, 0]]).data]).toEqual([Infinity]);
  });
});
