import { alignCovariances, bandCovariances, Fbcsp, Ica, Lda, TangentSpace } from '@mi/eeg-dsp';
import { describe, expect, test } from 'vitest';
import { expectClose, matchMiError } from '../../../test/matchers';
import {
  createPeakTolerance,
  generateNoise,
  generateSeparableEpochs,
  readFixture,
  toRecording,
} from './helpers';

const epochs = generateSeparableEpochs({ trialCount: 4, channelCount: 4, classCount: 2, seed: 9 });
const transformEpochs = (model) => model.transform(epochs);

/** Each fixture contains a saved model, and its output for these inputs when it was saved. */
const FORMATS = [
  {
    name: 'ica-v1',
    Model: Ica,
    applyModel: (model) => model.sources(toRecording(generateNoise(4, 3))),
    matrix: 'unmixing',
  },
  { name: 'fbcsp-v1', Model: Fbcsp, applyModel: transformEpochs, matrix: 'filters' },
  { name: 'fbcsp-v2', Model: Fbcsp, applyModel: transformEpochs, matrix: 'filters' },
  { name: 'tangent-space-v1', Model: TangentSpace, applyModel: transformEpochs, matrix: 'axes' },
  { name: 'tangent-space-v2', Model: TangentSpace, applyModel: transformEpochs, matrix: 'axes' },
  {
    name: 'lda-v1',
    Model: Lda,
    applyModel: (model) => model.probabilities(generateNoise(3, 4)),
    matrix: 'weights',
  },
];

describe.each(FORMATS)('fromJSON of $name', ({ name, Model, applyModel, matrix }) => {
  const { model: json, output } = readFixture(name);

  test('reproduces the stored output', () => {
    expectClose(applyModel(Model.fromJSON(json)).data, output, createPeakTolerance());
  });

  test('preserves every field', () => {
    expect(JSON.parse(JSON.stringify(Model.fromJSON(json)))).toMatchObject({
      ...json,
      version: expect.any(Number),
    });
  });

  test('throws INVALID_MODEL for a truncated matrix', () => {
    expect(() => Model.fromJSON({ ...json, [matrix]: json[matrix].slice(1) })).toThrow(
      matchMiError('INVALID_MODEL', 'corrupt'),
    );
  });
});

describe('Fbcsp.fromJSON', () => {
  test('lets a version 1 model transform aligned covariances', () => {
    const model = Fbcsp.fromJSON(readFixture('fbcsp-v1').model);
    expect(model.transform(alignCovariances(bandCovariances(epochs, { bands: model.bands }))).shape[0]).toBe(
      4,
    );
  });
});
