import { dot, mean, Random, range, softmax, sum } from '@mi/core';
import { describe, expect, test } from 'vitest';
import { expectClose } from '../../../test/matchers';
import { Forest } from '../src/decision/forest';
import { createPrior, updatePosterior } from '../src/decision/logistic-regression';

const random = new Random(3);

describe('updatePosterior', () => {
  test('reaches the minimum of the penalized loss', () => {
    const rows = range(200).map((row) => ({
      inputs: Float64Array.of(1, random.normal(row % 3), random.normal()),
      classIndex: row % 3,
      weight: random.uniform(),
    }));
    const computeLoss = (weights) =>
      sum(weights.flat().map((weight) => weight ** 2 / 2)) -
      sum(
        rows.map(
          ({ inputs, classIndex, weight }) =>
            weight * Math.log(softmax(weights.map((row) => dot(row, inputs)))[classIndex]),
        ),
      );
    const { weights } = updatePosterior(createPrior(3, [1, 1, 1]), rows);
    for (let trial = 0; trial < 50; trial++) {
      expect(
        computeLoss(weights.map((row) => row.map((weight) => random.normal(weight, 0.02)))),
      ).toBeGreaterThan(computeLoss(weights));
    }
  });
});

describe('Forest', () => {
  const createRow = () => {
    const inputs = Float64Array.from(range(4), () => random.normal());
    return { inputs, classIndex: Number(inputs[0] * inputs[1] > 0) };
  };
  const options = { classCount: 2, treeCount: 20, signalIndices: [-1, -1, -1, -1], seed: 1 };
  const { forest, importances } = Forest.fit(range(1000).map(createRow), options);
  const predictProbabilities = (inputs) => {
    const probabilities = new Float64Array(2);
    forest.predict(inputs, probabilities);
    return probabilities;
  };

  test('learns an interaction of two inputs', () => {
    expect(
      mean(
        range(300)
          .map(createRow)
          .map(({ inputs, classIndex }) => Number(predictProbabilities(inputs)[classIndex] > 0.5)),
      ),
    ).toBeGreaterThan(0.88);
  });

  test('ranks the informative inputs first', () => {
    expect(Math.min(importances[0], importances[1])).toBeGreaterThan(
      2 * Math.max(importances[2], importances[3]),
    );
  });

  test('matches a plain descent of its saved trees', () => {
    const countSplits = (features, end) => features.slice(0, end).filter((feature) => feature >= 0).length;
    for (const { inputs } of range(10).map(createRow)) {
      const leafValues = forest.toJSON().map(({ features, thresholds, leaves }) => {
        let node = 0;
        while (features[node] >= 0) {
          const split = countSplits(features, node);
          node = 2 * split + (Math.round(1024 * inputs[features[node]]) > thresholds[split] ? 2 : 1);
        }
        return leaves[2 * (node - countSplits(features, node))] / 250;
      });
      expectClose(predictProbabilities(inputs)[0], mean(leafValues));
    }
  });
});
