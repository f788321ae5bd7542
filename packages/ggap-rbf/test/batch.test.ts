import { mean, Random, range, rowsOf, sum, toNested } from '@mi/core';
import { accuracy, calibrationError, rootMeanSquareError } from '@mi/eval';
import { Matrix, solve } from 'ml-matrix';
import { describe, expect, test } from 'vitest';
import { dataDirectory } from '../../../test/environment';
import { GgapRbf, GgapRbfClassifier } from '../src';
import { computeRmse } from '../src/batch/validation';
import { Neurons } from '../src/layer/neurons';
import { createClassicSplits, generateFriedman, scoreSplits } from './data';

const trainingSet = generateFriedman(800);
const testSet = generateFriedman(1000, 5, 2);
const computeTestError = (network: GgapRbf) =>
  rootMeanSquareError(testSet.targets, network.predict(testSet.inputs));

describe('GgapRbf.fit', () => {
  test.each(['normal', 'uniform', 'mixture'] as const)(
    'approaches the noise level with a %s density',
    (density) => {
      const network = GgapRbf.fit(trainingSet.inputs, trainingSet.targets, { maxNeurons: 15, density });
      expect(computeTestError(network)).toBeLessThan(1.3);
      expect(network.history.at(-1)?.size).toBe(network.size);
      expect(network.report.added - network.report.pruned).toBe(network.size);
    },
  );

  test('returns the weighted ridge solution as output weights', () => {
    const targets = trainingSet.targets.map((target, row) => [target, trainingSet.inputs[row][0] ** 2]);
    const weights = targets.map((_, row) => (row % 2 ? 0.5 : 1.5));
    const network = GgapRbf.fit(trainingSet.inputs, targets, {
      maxNeurons: 7,
      weights,
      ridge: 0.1,
      scaling: 'none',
    });
    const design = new Matrix(
      trainingSet.inputs.map((input) => [
        1,
        ...network.neurons.map(({ center, width }) =>
          Math.exp(-sum(input.map((value, index) => (value - center[index]) ** 2)) / width ** 2),
        ),
      ]),
    );
    const weighted = design.transpose().mulRowVector(weights);
    const penalty = Matrix.eye(design.columns, design.columns, 0.1).set(0, 0, 0);
    const expected = design.mmul(
      solve(weighted.mmul(design).add(penalty), weighted.mmul(new Matrix(targets))),
    );
    expect(rootMeanSquareError(expected.to2DArray(), network.predict(trainingSet.inputs))).toBeLessThan(1e-8);
  });

  test('refines along directions that match finite differences', () => {
    const random = new Random(1);
    const sampleValues = (length: number) => new Float64Array(length).map(() => 0.2 + random.uniform());
    const rows = {
      rowCount: 70,
      featureCount: 3,
      outputCount: 2,
      inputs: sampleValues(210),
      targets: sampleValues(140),
      weights: sampleValues(70),
    };
    const neurons = new Neurons(3, sampleValues(2));
    for (const _ of range(5)) neurons.add(sampleValues(6));
    const design = neurons.allocateDesignMatrix(rows);
    neurons.computeGram(rows, design);
    for (const [neuron, directions] of rowsOf({
      data: neurons.computeDescentDirections(rows, design),
      shape: [5, 4],
    }).entries()) {
      const parameters = neurons.read(neuron);
      const computeLoss = (index: number, delta: number) => {
        neurons.write(neuron, parameters.with(index, parameters[index] + delta));
        return computeRmse(neurons, rows) ** 2 * 2 * sum(rows.weights);
      };
      for (const [index, direction] of directions.entries()) {
        const factor = 4 / parameters[3] ** (index < 3 ? 2 : 3);
        expect(factor * direction).toBeCloseTo(
          (computeLoss(index, -1e-6) - computeLoss(index, 1e-6)) / 2e-6,
          4,
        );
      }
      neurons.write(neuron, parameters);
    }
  });

  test('fits a truth table exactly', () => {
    const corners = range(4).map((corner) => [corner >> 1, corner & 1]);
    const parity = [0, 1, 1, 0];
    expect([...GgapRbf.fit(corners, parity).predict(corners).data]).toEqual(
      parity.map((bit) => expect.closeTo(bit, 1)),
    );
    expect(GgapRbfClassifier.fit(corners, parity).predict(corners)).toEqual(parity);
    expect(GgapRbfClassifier.fit([[0], [1]], ['a', 'b']).predict([[0], [1]])).toEqual(['a', 'b']);
  });

  test('reports progress up to its total', () => {
    const { inputs, targets } = generateFriedman(80);
    const fractions: number[] = [];
    GgapRbf.fit(inputs, targets, {
      maxNeurons: 5,
      onProgress: ({ done, total }) => fractions.push(done / total),
    });
    expect(fractions).toEqual(range(6).map((step) => (step + 1) / 6));
  });

  test('keeps the network small on duplicated noise if groups are set', () => {
    const noise = testSet.targets.slice(0, 60);
    const copies = range(300).map((row) => row % 60);
    const [inputs, targets] = [copies.map((row) => trainingSet.inputs[row]), copies.map((row) => noise[row])];
    const grouped = GgapRbf.fit(inputs, targets, { groups: copies });
    expect(grouped.size).toBeLessThan(10);
    expect(grouped.report.stopReason).toBe('validation');
    expect(GgapRbf.fit(inputs, targets).size).toBeGreaterThan(30);
  });

  test('is invariant to units and robust to one outlier', () => {
    const fitNetwork = (inputs: number[][], targets: number[]) =>
      GgapRbf.fit(inputs, targets, { maxNeurons: 10 });
    const convertUnits = (rows: number[][]) =>
      rows.map((row) => row.map((value, index) => 1e3 ** (index - 2) * (value + 7)));
    const converted = fitNetwork(
      convertUnits(trainingSet.inputs),
      trainingSet.targets.map((target) => 1e-9 * target),
    );
    const restored = converted.predict(convertUnits(testSet.inputs)).data.map((value) => 1e9 * value);
    expect(
      rootMeanSquareError(
        fitNetwork(trainingSet.inputs, trainingSet.targets).predict(testSet.inputs),
        restored,
      ),
    ).toBeLessThan(1e-4);
    expect(
      computeTestError(fitNetwork(trainingSet.inputs.with(0, [1e6, 0, 0, 0, 0]), trainingSet.targets)),
    ).toBeLessThan(1.5);
  });

  test('predicts the bias for an input that overflows scaling', () => {
    const network = GgapRbf.fit([[0], [1e-3]], [0, 1], { maxNeurons: 1, validationFolds: 0 });
    expect(network.predictRow([1e308])).toEqual(network.toJSON().bias);
  });

  test('grows in hundreds of dimensions', () => {
    const random = new Random(1);
    const targets = range(100).map((row) => row % 2);
    const inputs = targets.map((side) => range(300).map(() => Number(random.uniform() < 0.3 + 0.4 * side)));
    expect(GgapRbf.fit(inputs, targets, { maxNeurons: 2 }).report.validationError).toBeLessThan(0.2);
  });

  test('returns a finite, serializable network for degenerate data', () => {
    for (let seed = 0; seed < 200; seed++) {
      const random = new Random(seed);
      const samplers = [
        () => 3,
        () => random.integer(2),
        () => 1e150 * random.normal(),
        () => 1e-150 * random.uniform(),
      ];
      const columns = range(2 + random.integer(4)).map(() => samplers[random.integer(4)]);
      const rows = range(1 + random.integer(12)).map(() => columns.map((sampleValue) => sampleValue()));
      const inputs = rows.map((row) => row.slice(1));
      const options = {
        maxNeurons: 4,
        density: (['normal', 'uniform', 'mixture'] as const)[seed % 3],
        mode: seed % 5 ? 'batch' : 'online',
      } as const;
      const targets = rows.map(([target]) => target);
      const network = GgapRbf.fromJSON(JSON.parse(JSON.stringify(GgapRbf.fit(inputs, targets, options))));
      network.learn(inputs[0], targets[0]);
      expect(network.predict(inputs).data.every(Number.isFinite)).toBe(true);
      const sums = toNested(GgapRbfClassifier.fit(inputs, targets, options).probabilities(inputs)).map(sum);
      expect(sums).toEqual(sums.map(() => expect.closeTo(1, 9)));
    }
  });
});

describe('GgapRbfClassifier', () => {
  const toLabels = (targets: number[]) =>
    targets.map((target) => (target < 12 ? 'low' : target < 17 ? 'middle' : 'high'));
  const classifier = GgapRbfClassifier.fit(trainingSet.inputs, toLabels(trainingSet.targets), {
    maxNeurons: 20,
  });

  test('is accurate and calibrated on unseen rows', () => {
    const labels = toLabels(testSet.targets);
    expect(classifier.classes).toEqual(['high', 'low', 'middle']);
    expect(accuracy(labels, classifier.predict(testSet.inputs))).toBeGreaterThan(0.8);
    expect(calibrationError(labels, classifier.probabilities(testSet.inputs))).toBeLessThan(0.05);
  });

  test('returns the same result for one row as for a batch', () => {
    const [input] = testSet.inputs;
    expect(classifier.rowProbabilities(input, new Float64Array(3))).toEqual(
      classifier.probabilities([input]).data,
    );
    expect(classifier.predictRow(input)).toBe(classifier.predict([input])[0]);
  });

  test('learns a class that has no training rows', () => {
    const inputs = range(60).map((row) => [row % 2, row / 60]);
    const online = GgapRbfClassifier.fit<number>(
      inputs,
      inputs.map(([side]) => side),
      { classes: [0, 1, 2] },
    );
    for (const _ of range(30)) for (const side of range(3)) online.learn([side, 0.5], side);
    expect(online.predict(range(3).map((side) => [side, 0.5]))).toEqual([0, 1, 2]);
    expect(() => online.learn([0, 0], 1, { weight: 2 } as any)).toThrow('unknown option "weight"');
    expect(() => online.learn([0, 0], 7)).toThrow('label 7 is not among the classes');
  });
});

test.skipIf(!dataDirectory).each([
  ['Abalone', 15, 0.079],
  ['Auto-MPG', 12, 0.082],
] as const)('%s with %i neurons has a test error of at most %d', (name, maxNeurons, limit) => {
  const scores = scoreSplits(createClassicSplits(dataDirectory ?? '', name), { maxNeurons });
  expect(mean(scores.map(({ error }) => error))).toBeLessThan(limit);
});
