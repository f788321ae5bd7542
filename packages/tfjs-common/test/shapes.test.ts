import {
  computeAttentionInfo,
  computeConvInfo,
  computePoolInfo,
  computeRecurrenceInfo,
  LSTM_GATE_COUNT,
} from '@mi/tfjs-common';
import { describe, expect, test } from 'vitest';
import { matchMiError } from '../../../test/matchers';

const window = { strides: [2, 1], padBefore: [1, 0], padAfter: [1, 0], dilations: [1, 2] };

describe('computeConvInfo', () => {
  test('computes the output shape from strides, padding and dilations', () => {
    expect(computeConvInfo('MiConv', [5, 7, 9, 3], [3, 3, 3, 8], window).outputShape).toEqual([5, 4, 5, 8]);
  });

  test.each([
    ['different input channel counts', [5, 7, 9, 4], 'differ in input channels'],
    ['a window that exceeds the input', [5, 7, 4, 3], 'incompatible with input shape [5,7,4,3]'],
    ['different ranks', [5, 7, 3], 'incompatible with input shape [5,7,3]'],
  ])('throws SHAPE_MISMATCH for %s', (_, inputShape, message) => {
    expect(() => computeConvInfo('MiConv', inputShape, [3, 3, 3, 8], window)).toThrow(
      matchMiError('SHAPE_MISMATCH', message),
    );
  });
});

describe('computePoolInfo', () => {
  test.each([
    [{ strides: [-1, 1] }, 'strides must be positive integers, got [-1,1]'],
    [{ strides: [1.5, 1] }, 'strides must be positive integers, got [1.5,1]'],
    [{ dilations: [0, 1] }, 'dilations must be positive integers, got [0,1]'],
    [{ padBefore: [0.5, 0] }, 'padBefore must be integers, got [0.5,0]'],
    [{ size: [0, 1] }, 'size must be positive integers, got [0,1]'],
    [{ size: [1.5, 1] }, 'size must be positive integers, got [1.5,1]'],
  ])('throws INVALID_OPTION for %o', (attributes, message) => {
    expect(() =>
      computePoolInfo('MiMaxPool', [5, 7, 9, 3], { ...window, size: [3, 1], ...attributes }),
    ).toThrow(matchMiError('INVALID_OPTION', message));
  });

  test('keeps the channel count', () => {
    expect(computePoolInfo('MiMaxPool', [5, 7, 9, 3], { ...window, size: [3, 1] }).outputShape).toEqual([
      5, 4, 9, 3,
    ]);
  });
});

describe('computeRecurrenceInfo', () => {
  test('throws SHAPE_MISMATCH for weights with another gate count', () => {
    expect(() => computeRecurrenceInfo('MiLstm', LSTM_GATE_COUNT, [2, 3, 15], [5, 15])).toThrow(
      matchMiError('SHAPE_MISMATCH', 'recurrent must have shape [5,20], got [5,15]'),
    );
  });
});

describe('computeAttentionInfo', () => {
  test.each([3, 2.5, -2, 0])('throws SHAPE_MISMATCH for %d heads on 10 features', (headCount) => {
    const tensor = { shape: [1, 4, 10] };
    expect(() =>
      computeAttentionInfo('MiAttention', { query: tensor, key: tensor, value: tensor }, headCount),
    ).toThrow(matchMiError('SHAPE_MISMATCH', `heads (${headCount})`));
  });
});
