import { Random, range, sum } from '@mi/core';
import { rootMeanSquareError } from '@mi/eval';
import { inverse, Matrix } from 'ml-matrix';
import { expect, test } from 'vitest';
import { type Density, GgapRbf, type GrowthOptions, significance } from '../src';
import { generateFriedman } from './data';

const UNIT_SQUARE = range(2).map(() => [0, 1]);
const DENSITY: Density = { type: 'uniform', low: [0, 0], high: [1, 1] };

/** Creates a direct implementation of GGAP for two inputs and two outputs, with the Kalman filter in matrices. */
function createReferenceNetwork({
  growth,
  prune,
  minSignificance,
}: GrowthOptions & { minSignificance: number }) {
  const neurons: { values: number[]; covariance: Matrix }[] = [];
  const computeDistance = ([a, b]: number[], [x, y]: number[]) => Math.hypot(x - a, y - b);
  const computeNeuronOutputs = (values: number[], input: number[]) =>
    values.slice(3).map((weight) => weight * Math.exp(-((computeDistance(values, input) / values[2]) ** 2)));
  const predict = (input: number[]) =>
    range(2).map(
      (output) => 0.5 + sum(neurons.map(({ values }) => computeNeuronOutputs(values, input)[output])),
    );
  const isSignificant = ([a, b, width, ...weights]: number[]) =>
    significance({ center: [a, b], width, weights }, DENSITY) >= minSignificance;

  function learn(input: number[], target: number[], step: number) {
    const errors = predict(input).map((value, output) => target[output] - value);
    const [nearest] = neurons.toSorted(
      (a, b) => computeDistance(a.values, input) - computeDistance(b.values, input),
    );
    const distance = nearest ? computeDistance(nearest.values, input) : 1.15;
    const values = [...input, 2 * distance, ...errors];
    const meetsGrowthCriterion =
      growth === 'error' ? Math.hypot(...errors) > minSignificance : isSignificant(values);
    if (meetsGrowthCriterion && (!nearest || distance > Math.max(1.15 * 0.97 ** step, 0.04))) {
      neurons.push({ values, covariance: Matrix.eye(5) });
      return 'added';
    }
    const computePerturbedOutputs = (index: number, delta: number) =>
      computeNeuronOutputs(nearest.values.with(index, nearest.values[index] + delta), input);
    const jacobian = new Matrix(
      range(2).map((output) =>
        range(5).map(
          (index) =>
            (computePerturbedOutputs(index, 1e-6)[output] - computePerturbedOutputs(index, -1e-6)[output]) /
            2e-6,
        ),
      ),
    );
    const crossCovariance = nearest.covariance.mmul(jacobian.transpose());
    const gain = crossCovariance.mmul(inverse(jacobian.mmul(crossCovariance).add(Matrix.eye(2))));
    nearest.values = gain
      .mmul(Matrix.columnVector(errors))
      .add(Matrix.columnVector(nearest.values))
      .to1DArray();
    nearest.values[2] = Math.abs(nearest.values[2]);
    nearest.covariance.sub(gain.mmul(crossCovariance.transpose())).add(Matrix.eye(5, 5, 1e-5));
    if (!prune || isSignificant(nearest.values)) return 'updated';
    neurons.splice(neurons.indexOf(nearest), 1);
    return 'pruned';
  }
  return { predict, learn };
}

test.each([
  { growth: 'significance', prune: true },
  { growth: 'error', prune: true },
  { growth: 'error', prune: false },
] as const)('learn equals the reference GGAP step: %o', (rule) => {
  const options = { ...rule, minSignificance: 0.02 };
  const ranges = { inputRanges: UNIT_SQUARE, targetRanges: UNIT_SQUARE };
  const network = GgapRbf.create({ ...options, ...ranges, decay: 0.97, maxNeurons: 1000 });
  const reference = createReferenceNetwork(options);
  const random = new Random(1);
  const outcomes = range(250).map((step) => {
    const input = [random.uniform(), random.uniform()];
    const target = [Math.sin(6 * input[0]) ** 2, input[0] * input[1]];
    const outcome = network.learn(input, target);
    expect(outcome).toBe(reference.learn(input, target, step + 1));
    expect([...network.predictRow(input)]).toEqual(
      reference.predict(input).map((value) => expect.closeTo(value, 5)),
    );
    return outcome;
  });
  expect(outcomes.includes('pruned')).toBe(rule.prune);
  const changes = outcomes.flatMap((change, step) =>
    change === 'updated' ? [] : [{ change, step: step + 1 }],
  );
  expect(network.history).toMatchObject(changes);
  expect(network.history.at(-1)?.size).toBe(network.size);
});

test("the paper's preset prunes, and the RAN baseline does not", () => {
  const { inputs, targets } = generateFriedman(2500);
  const options = { minSignificance: 0.003 };
  const [paper, ran] = (['paper', 'ran'] as const).map((preset) =>
    GgapRbf.fit(inputs, targets, { preset, ...options }),
  );
  expect(paper.toJSON().settings).toMatchObject({
    maxDistance: 1.15,
    minDistance: 0.04,
    decay: 0.999,
    growth: 'error',
  });
  expect(paper.report.pruned).toBeGreaterThan(0);
  expect(ran.report.pruned).toBe(0);
  expect(paper.size).toBeLessThan(ran.size);
});

test('learn tracks a shifted target after a batch fit, within maxNeurons', () => {
  const [first, later, testSet] = [1, 2, 3].map((seed) => generateFriedman(1000, 5, seed));
  const network = GgapRbf.fit(first.inputs, first.targets, { maxNeurons: 20 });
  const computeErrorAfterShift = (shift: number) => {
    for (const [row, input] of later.inputs.entries()) network.learn(input, later.targets[row] + shift);
    const shifted = testSet.targets.map((target) => target + shift);
    return rootMeanSquareError(shifted, network.predict(testSet.inputs));
  };
  expect(computeErrorAfterShift(0)).toBeLessThan(1.3);
  expect(computeErrorAfterShift(5)).toBeLessThan(2);
  expect(network.size).toBeLessThanOrEqual(20);
});

test('learn leaves the network unchanged when it throws', () => {
  const network = GgapRbf.create({ inputRanges: UNIT_SQUARE, targetRanges: [[0, 1]] });
  network.learn([0.5, 0.5], 1);
  const before = network.toJSON();
  expect(() => network.learn([0, Number.NaN], 1)).toThrow('input[1] is NaN');
  expect(() => network.learn([0, 0], Number.NaN)).toThrow('target[0] is NaN');
  expect(() => network.learn([0], 1)).toThrow('must have 2 values');
  expect(() => network.learn([0, 1e300], 1)).toThrow('check its units');
  expect(() => network.learn([0, 0], 1, { weight: 2 } as any)).toThrow('unknown option "weight"');
  expect(network.toJSON()).toEqual(before);
});
