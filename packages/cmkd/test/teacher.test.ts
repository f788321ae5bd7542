import { softmaxRows } from '@mi/core';
import * as tf from '@tensorflow/tfjs';
import { describe, expect, test } from 'vitest';
import { expectClose, matchMiError } from '../../../test/matchers';
import { teacherLogits } from '../src';

tf.enableProdMode();
const inputs = tf.randomNormal([4, 3], 0, 1, 'float32', 1);

describe('teacherLogits', () => {
  test('is deterministic with dropout and batch norm', () => {
    const layers = [
      tf.layers.dense({ units: 8, inputShape: [3] }),
      tf.layers.batchNormalization(),
      tf.layers.dropout({ rate: 0.5 }),
      tf.layers.dense({ units: 2 }),
    ];
    const teacher = tf.sequential({ layers });
    expect(teacherLogits(teacher, inputs).data).toEqual(teacherLogits(teacher, inputs).data);
  });

  test('returns the first of two outputs and leaks no tensor', () => {
    const input = tf.input({ shape: [3] });
    const outputs = [2, 5].map((units) => tf.layers.dense({ units }).apply(input) as tf.SymbolicTensor);
    const teacher = tf.model({ inputs: input, outputs });
    const expected = teacher.predict(inputs)[0].arraySync();
    const { numTensors } = tf.memory();
    expectClose(teacherLogits(teacher, inputs), expected);
    expect(tf.memory().numTensors).toBe(numTensors);
  });

  test('returns log probabilities for a network that ends in softmax', () => {
    const teacher = tf.sequential({
      layers: [tf.layers.dense({ units: 3, inputShape: [3], activation: 'softmax' })],
    });
    const expected = (teacher.predict(inputs) as tf.Tensor).arraySync();
    expectClose(softmaxRows(teacherLogits(teacher, inputs)), expected, { tolerance: 1e-6 });
  });

  test('throws SHAPE_MISMATCH for inputs of another shape', () => {
    const teacher = tf.sequential({ layers: [tf.layers.dense({ units: 2, inputShape: [5] })] });
    expect(() => teacherLogits(teacher, inputs)).toThrow(matchMiError('SHAPE_MISMATCH', 'teacherLogits'));
  });
});
