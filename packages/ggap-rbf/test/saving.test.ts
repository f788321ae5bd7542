import { range } from '@mi/core';
import { expect, test } from 'vitest';
import { GgapRbf, GgapRbfClassifier } from '../src';
import { generateFriedman } from './data';
import classifierV1 from './fixtures/classifier-v1.json';
import classifierV2 from './fixtures/classifier-v2.json';
import classifierV3 from './fixtures/classifier-v3.json';
import jointV2 from './fixtures/regressor-joint-v2.json';
import raisedGainV3 from './fixtures/regressor-raised-gain-v3.json';
import regressorV1 from './fixtures/regressor-v1.json';
import withAxesV1 from './fixtures/regressor-with-axes-v1.json';

const { inputs, targets: continuousTargets } = generateFriedman(80);
const targets = continuousTargets.map((target) => Math.round(target / 8));

test.each([
  ['GgapRbf', GgapRbf],
  ['GgapRbfClassifier', GgapRbfClassifier as unknown as typeof GgapRbf],
])('a restored %s learns as the saved one does, from strided rows too', (_, Model) => {
  const model = Model.fit(inputs, targets, { maxNeurons: 5 });
  const restored = Model.fromJSON(JSON.parse(JSON.stringify(model)));
  for (const [row, input] of inputs.entries()) {
    const reversedView = { data: input.toReversed(), shape: [5], stride: [-1], offset: 4 };
    expect(restored.learn(reversedView, targets[79 - row])).toBe(model.learn(input, targets[79 - row]));
  }
  expect(restored.predict(inputs)).toEqual(model.predict(inputs));
});

test('predictRow equals predict exactly', () => {
  const model = GgapRbf.fit(inputs.slice(1), continuousTargets.slice(1), { maxNeurons: 5 });
  const rows = inputs.slice(3);
  expect(rows.map((row) => model.predictRow(row)[0])).toEqual([...model.predict(rows).data]);
});

test('errors name the mismatched shape, the exceeded limit or the ineffective option', () => {
  expect(() => GgapRbf.fit([[1], [2]], [0])).toThrow('must have 2');
  expect(() => GgapRbf.fit([range(600)], [0])).toThrow('at most 500');
  expect(() => GgapRbf.fit([range(400)], [0], { maxNeurons: 1000 })).toThrow(
    'maxNeurons must be at most 247',
  );
  expect(() => GgapRbf.fit(inputs, targets, { mode: 'online', ridge: 1 })).toThrow('no effect');
  expect(() => GgapRbf.fromJSON(regressorV1).predict([[1, 2]])).toThrow('must have 1 columns');
});

// Both were fitted to x from 0 to 4: the regressor to x squared, and the classifier to whether x is over 2.
test('fromJSON loads version 1', () => {
  expect(GgapRbf.fromJSON(regressorV1).predictRow([3])[0]).toBeCloseTo(9, 1);
  expect(GgapRbfClassifier.fromJSON(classifierV1).predict([[1], [3]])).toEqual(['low', 'high']);
});

test.each([classifierV2, classifierV3])('fromJSON loads a version $version classifier', (saved) => {
  expect(GgapRbfClassifier.fromJSON(saved).predict([[1], [3]])).toEqual(['low', 'high']);
});

test('fromJSON loads version 2 with a joint filter', () => {
  const network = GgapRbf.fromJSON(jointV2);
  expect(network.predictRow([3])[0]).toBeCloseTo(9, 0);
  expect(network.toJSON()).toEqual({ ...jointV2, version: 3 });
});

test('fromJSON loads version 1 with axes', () => {
  expect(GgapRbf.fromJSON(withAxesV1).predictRow([0.2, 0.5])[0]).toBeCloseTo(Math.log(0.1), 1);
});

test('fromJSON loads version 3 with a gain that learn has raised', () => {
  const { saved, answer: expected } = raisedGainV3;
  expect(GgapRbf.fromJSON(saved).predictRow([0.2, 0.9])[0]).toBeCloseTo(expected, 10);
});
