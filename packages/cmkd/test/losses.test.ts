import * as tf from '@tensorflow/tfjs';
import { describe, expect, test } from 'vitest';
import { expectClose, matchMiError } from '../../../test/matchers';
import {
  computeContrastiveLoss,
  computeCrossEntropy,
  computeDecoupledLoss,
  computeFeatureLoss,
  computeHintonDivergence,
  computeRelationalLoss,
  computeSignalLoss,
  distillationLoss,
  hintonLoss,
} from '../src';
import pytorch from './fixtures/losses.json';

tf.enableProdMode();
const { temperature, imitation } = pytorch;
const studentLogits = tf.tensor(pytorch.student);
const softLabels = tf.tensor(pytorch.softLabels);
const oneHotLabels = tf.oneHot(pytorch.labels, 4, 1, 0, 'float32');

function expectPytorchResult(name: string, computeLosses: (input: tf.Tensor) => tf.Tensor, input: tf.Tensor) {
  const gradient = tf.grad((x) => tf.sum(tf.mul(computeLosses(x), pytorch.exampleWeights)))(input);
  expectClose(computeLosses(input).arraySync(), pytorch[name].value, { tolerance: 1e-5 });
  expectClose(gradient.arraySync(), pytorch[name].gradient, { tolerance: 1e-5 });
}

describe('distillationLoss', () => {
  test.each([
    [0, 0.44019],
    [0.5, 1.189092],
    [1, 1.937995],
  ])("matches the paper's example at lambda %d", (imitation, expected) => {
    const softLabels = [[0.249274, 0.253295, 0.247783, 0.249648]];
    const loss = distillationLoss(tf.tensor([[2, 1, 0, -1]]), { labels: [0], softLabels, imitation });
    expect(loss.arraySync()).toBeCloseTo(expected, 5);
  });
});

describe('hintonLoss', () => {
  test('sums the divergence over classes and multiplies it by T²', () => {
    const targets = { labels: [0], teacherLogits: [[2 * Math.log(3), 0]], temperature: 2, imitation: 1 };
    expect(hintonLoss(tf.zeros([1, 2]), targets).arraySync()).toBeCloseTo(0.523248, 5);
  });

  test('throws INVALID_OPTION without softLabels or teacherLogits', () => {
    expect(() => hintonLoss(tf.zeros([1, 2]), { labels: [0] })).toThrow(
      matchMiError('INVALID_OPTION', 'neither'),
    );
  });
});

describe.each([
  ['distillationLoss', distillationLoss, {}],
  ['hintonLoss', hintonLoss, { temperature }],
])('%s', (name, computeLoss, options) => {
  const targets = { labels: pytorch.labels, softLabels: pytorch.softLabels, imitation, ...options };

  test("matches PyTorch's value and gradient", () => {
    const { value, grad } = tf.valueAndGrad((logits) => computeLoss(logits, targets))(studentLogits);
    expect(value.arraySync()).toBeCloseTo(pytorch[name].value, 5);
    expectClose(grad.arraySync(), pytorch[name].gradient, { tolerance: 1e-6 });
  });

  test('accepts tensor targets without disposing or leaking a tensor', () => {
    const tensors = { labels: tf.tensor(pytorch.labels, [5], 'int32'), softLabels };
    const { numTensors } = tf.memory();
    expect(computeLoss(studentLogits, { ...targets, ...tensors }).arraySync()).toBeCloseTo(
      pytorch[name].value,
      5,
    );
    expect(tf.memory().numTensors).toBe(numTensors + 1);
  });

  test('has a finite value and gradient at logits of 1000', () => {
    const { value, grad } = tf.valueAndGrad((logits) =>
      computeLoss(logits, { ...targets, labels: [1], softLabels: [[0, 1]] }),
    )(tf.tensor([[1000, -1000]]));
    expect([...value.dataSync(), ...grad.dataSync()].every(Number.isFinite)).toBe(true);
    expect(grad.dataSync()[0]).toBeGreaterThan(0);
  });

  test('uses the hard label alone for a soft label of zeros', () => {
    const overrides = { labels: [0], softLabels: [[0, 0, 0, 0]], imitation: 1 };
    expect(computeLoss(tf.tensor([[2, 1, 0, -1]]), { ...targets, ...overrides }).arraySync()).toBeCloseTo(
      0.44019,
      5,
    );
  });

  test('counts an example with weight 2 twice', () => {
    const computeLossOnRows = (indices: number[], weights?: number[]) =>
      computeLoss(tf.gather(studentLogits, indices), {
        labels: indices.map((index) => pytorch.labels[index]),
        softLabels: indices.map((index) => pytorch.softLabels[index]),
        weights,
      }).arraySync();
    expect(computeLossOnRows([0, 1], [1, 2])).toBeCloseTo(computeLossOnRows([0, 1, 1]), 5);
  });

  test.each([
    [{ labels: [0, 1, 2, 3, 4] }, /labels\[4\] must be a class index from 0 to 3/],
    [{ labels: [0] }, /labels must have 5 entries/],
    [{ weights: [1] }, /weights must have 5 entries/],
    [{ softLabels: pytorch.teacher }, /apply a softmax/],
    [{ softLabels: [[0.5, 0.5]] }, /student's shape \[5, 4\]/],
    [{ imitation: 2 }, /imitation must be/],
    [{ lambda: 1 }, /unknown option "lambda"/],
  ])('throws for %j', (overrides, message) => {
    expect(() => computeLoss(studentLogits, { ...targets, ...overrides })).toThrow(message);
  });
});

describe.each([
  ['computeCrossEntropy', computeCrossEntropy],
  ['computeHintonDivergence', (logits, targets) => computeHintonDivergence(logits, targets, { temperature })],
  [
    'computeDecoupledLoss',
    (logits, targets, labels = oneHotLabels) =>
      computeDecoupledLoss(logits, targets, labels, { temperature }),
  ],
])('%s', (name, computeLosses) => {
  test("matches PyTorch's values and gradient", () => {
    expectPytorchResult(name, (logits) => computeLosses(logits, softLabels), studentLogits);
  });

  test('averages per-frame logits over frames', () => {
    const [logits, targets, labels] = [studentLogits, softLabels, oneHotLabels].map((x) =>
      tf.expandDims(x, 0),
    );
    const expected = [tf.mean(pytorch[name].value).arraySync()];
    expectClose(computeLosses(logits, targets, labels).arraySync(), expected, { tolerance: 1e-5 });
  });

  test('returns 0 for a soft label of zeros', () => {
    expectClose(computeLosses(studentLogits, tf.zeros([5, 4])).arraySync(), [0, 0, 0, 0, 0]);
  });

  test('has a finite value and gradient at logits of 1000', () => {
    const { value, grad } = tf.valueAndGrad((logits) => tf.sum(computeLosses(logits, oneHotLabels)))(
      tf.mul(studentLogits, 1000),
    );
    expect([...value.dataSync(), ...grad.dataSync()].every(Number.isFinite)).toBe(true);
  });

  test('passes no gradient to the teacher', () => {
    const gradient = tf.grad((targets) => tf.sum(computeLosses(studentLogits, targets)))(softLabels);
    expect(tf.sum(tf.abs(gradient)).arraySync()).toBe(0);
  });

  test('throws SHAPE_MISMATCH for targets of another shape', () => {
    expect(() => computeLosses(studentLogits, tf.zeros([5, 3]))).toThrow(
      matchMiError('SHAPE_MISMATCH', '[5, 3]'),
    );
  });
});

describe('computeDecoupledLoss', () => {
  test("uses the teacher's top class for an unlabeled example", () => {
    const topClasses = tf.oneHot(tf.argMax(softLabels, 1), 4, 1, 0, 'float32');
    expectClose(
      computeDecoupledLoss(studentLogits, softLabels, tf.zeros([5, 4])).arraySync(),
      computeDecoupledLoss(studentLogits, softLabels, topClasses).arraySync(),
    );
  });
});

describe.each([
  ['computeFeatureLoss', computeFeatureLoss],
  ['computeSignalLoss', computeSignalLoss],
  ['computeRelationalLoss', computeRelationalLoss],
  ['computeContrastiveLoss', computeContrastiveLoss],
])('%s', (name, computeLosses) => {
  const student = tf.tensor(pytorch.studentFeatures);
  const teacher = tf.tensor(pytorch.teacherFeatures);

  test("matches PyTorch's values and gradient", () => {
    expectPytorchResult(name, (features) => computeLosses(features, teacher), student);
  });

  test('excludes a masked example from the other examples and returns 0 for it', () => {
    const appendOutlier = (features: tf.Tensor, value: number) =>
      tf.concat([features, tf.fill([1, 3, 6], value)]);
    const mask = tf.tensor([1, 1, 1, 1, 1, 0]);
    const losses = computeLosses(appendOutlier(student, 9), appendOutlier(teacher, -7), { mask });
    expectClose(losses.arraySync(), [...pytorch[name].value, 0], { tolerance: 1e-5 });
  });

  test('treats [batch, size] as one frame', () => {
    const [studentRows, teacherRows] = [student, teacher].map((features) => tf.reshape(features, [5, 18]));
    expectClose(
      computeLosses(studentRows, teacherRows).arraySync(),
      computeLosses(tf.expandDims(studentRows, 1), tf.expandDims(teacherRows, 1)).arraySync(),
      { tolerance: 1e-6 },
    );
  });

  test.each([
    ['one example', tf.ones([1, 4]), undefined],
    ['identical examples', tf.ones([3, 4]), undefined],
    ['a mask of zeros', student, tf.zeros([5])],
  ])('has a finite value and gradient for %s', (_, features, mask) => {
    const { value, grad } = tf.valueAndGrad((x) => tf.sum(computeLosses(x, tf.neg(features), { mask })))(
      features,
    );
    expect([...value.dataSync(), ...grad.dataSync()].every(Number.isFinite)).toBe(true);
  });

  test('passes no gradient to the teacher', () => {
    const gradient = tf.grad((features) => tf.sum(computeLosses(student, features)))(teacher);
    expect(tf.sum(tf.abs(gradient)).arraySync()).toBe(0);
  });

  test('throws INVALID_INPUT for a null student', () => {
    expect(() => computeLosses(null, teacher)).toThrow(matchMiError('INVALID_INPUT', 'tf.Tensor'));
  });

  test('leaks no tensor', () => {
    const { numTensors } = tf.memory();
    computeLosses(student, teacher).dispose();
    expect(tf.memory().numTensors).toBe(numTensors);
  });

  test('throws for a teacher or mask of another batch size, and for an array', () => {
    expect(() => computeLosses(student, tf.zeros([4, 3, 6]))).toThrow(
      matchMiError('SHAPE_MISMATCH', /teacher|signal/),
    );
    expect(() => computeLosses(student, teacher, { mask: tf.ones([4]) })).toThrow(
      matchMiError('INVALID_OPTION', 'mask'),
    );
    expect(() => computeLosses(student, pytorch.teacherFeatures)).toThrow(
      matchMiError('INVALID_INPUT', 'tf.Tensor'),
    );
  });
});
