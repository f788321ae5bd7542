import { dot, mean, range, rowsOf } from '@mi/core';
import {
  averageEpochs,
  computeAmplitudeFeatures,
  computeErd,
  computeMorletPower,
  createFixedLengthEpochs,
  TangentSpace,
} from '@mi/eeg-dsp';
import { EigenvalueDecomposition, Matrix } from 'ml-matrix';
import { describe, expect, test } from 'vitest';
import { expectClose, matchMiError } from '../../../test/matchers';
import { decomposeSymmetric } from '../src/linear-algebra/eigen';
import { computeGramMatrix } from '../src/linear-algebra/matrices';
import { createRidgeSolver } from '../src/linear-algebra/ridge';
import { createChannelNames, createPeakTolerance, generateNoise, readFixture, toRecording } from './helpers';

const peers = readFixture('analysis');
const epochs = {
  data: peers.epochs.trials,
  sampleRate: 100,
  channels: ['C3', 'C4'],
  labels: [...'ababa'],
  start: -0.5,
};
const selectEveryTenthSample = (array) =>
  rowsOf(array).map((row) => row.filter((_, sample) => sample % 10 === 0));

describe('averageEpochs', () => {
  const averages = averageEpochs(epochs);

  test('returns one average per class, with its times', () => {
    expect(averages.map(({ label, trialCount, times }) => [label, trialCount, times[50]])).toEqual([
      ['a', 3, 0],
      ['b', 2, 0],
    ]);
  });

  test("equals MNE's average and standard error", () => {
    expectClose(selectEveryTenthSample(averages[0].data), peers.epochs.firstClassAverage);
    expectClose(selectEveryTenthSample(averages[0].standardError), peers.epochs.firstClassStandardError);
  });
});

describe('computeAmplitudeFeatures', () => {
  test('averages each EEG channel over consecutive bins', () => {
    const features = computeAmplitudeFeatures({ ...epochs, channels: ['EOG', 'C4'] }, { binSeconds: 0.1 });
    expectClose(
      features,
      epochs.data.map(([, row]) => range(15).map((bin) => mean(row.slice(10 * bin, 10 * bin + 10)))),
    );
  });

  test('throws INVALID_OPTION for a bin shorter than a sample', () => {
    expect(() => computeAmplitudeFeatures(epochs, { binSeconds: 0.001 })).toThrow(
      matchMiError('INVALID_OPTION', 'binSeconds'),
    );
  });
});

describe('computeMorletPower', () => {
  test("equals MNE's power and inter-trial coherence", () => {
    const { power, coherence } = computeMorletPower(epochs, peers.epochs.morlet);
    expectClose(power, peers.epochs.power, createPeakTolerance());
    expectClose(coherence, peers.epochs.coherence);
  });

  test('gives the same averages for 15 copies of each trial', () => {
    const repeated = { ...epochs, data: range(75).map((trial) => epochs.data[trial % 5]), labels: [] };
    expectClose(
      computeMorletPower(repeated, peers.epochs.morlet).power,
      peers.epochs.power,
      createPeakTolerance(),
    );
  });

  test.each([
    [{ frequenciesHz: [2] }, 'INSUFFICIENT_DATA', 'use fewer cycles'],
    [{ frequenciesHz: [50] }, 'INVALID_OPTION', 'must be below 50'],
    [{ frequenciesHz: [] }, 'INVALID_OPTION', 'frequenciesHz must not be empty'],
    [{ frequenciesHz: [10, 20], cycles: [3] }, 'INVALID_OPTION', '2 entries, one per frequency, got 1'],
  ] as const)('throws for %j', (options, code, message) => {
    expect(() => computeMorletPower(epochs, options)).toThrow(matchMiError(code, message));
  });
});

describe('computeErd', () => {
  const timeFrequency = computeMorletPower(epochs, peers.epochs.morlet);

  test("equals MNE's percent baseline", () => {
    expectClose(computeErd(timeFrequency, { start: -0.4, end: 0 }), peers.epochs.erd);
  });

  test('throws INVALID_OPTION for a baseline outside the trials', () => {
    expect(() => computeErd(timeFrequency, { start: -2, end: -1 })).toThrow(
      matchMiError('INVALID_OPTION', 'baseline'),
    );
  });
});

describe('createFixedLengthEpochs', () => {
  test.each(peers.fixedLength)(
    'equals MNE for $durationSeconds s with an overlap of $overlapSeconds s',
    ({ firstSamples, ...options }: any) => {
      const recording = {
        ...toRecording([range(1000)], 100),
        events: [{ label: 'BAD_motion', onset: 4.2, duration: 0.5 }],
      };
      const { data } = createFixedLengthEpochs(recording, options);
      expect(range(data.shape[0]).map((index) => data.get(index, 0, 0))).toEqual(firstSamples);
    },
  );
});

describe('TangentSpace', () => {
  test("has the inner products of pyRiemann's tangent vectors", () => {
    const { covariances, innerProducts } = peers.tangentSpace;
    const trials = {
      data: covariances.map((matrix) => [matrix]),
      bands: [[8, 30] as const],
      samples: 256,
      sampleRate: 128,
      channels: createChannelNames(5),
      labels: [],
    };
    const vectors = rowsOf(TangentSpace.fit(trials, { shrinkage: 0, tolerance: 1e-10 }).transform(trials));
    expectClose(
      vectors.map((left) => vectors.map((right) => dot(left, right))),
      innerProducts,
      { tolerance: 1e-6 },
    );
  });
});

describe('decomposeSymmetric', () => {
  const createGramMatrix = (size: number, rank: number) => computeGramMatrix(generateNoise(size, rank, size));

  test.each([
    ...[1, 2, 3, 4, 5, 8, 21, 65].map(
      (size) => [`a full-rank matrix of size ${size}`, createGramMatrix(size, 2 * size)] as const,
    ),
    ['a singular matrix', createGramMatrix(30, 4)],
    ['a huge matrix', createGramMatrix(6, 9).mul(1e100)],
    ['a tiny matrix', createGramMatrix(6, 9).mul(1e-100)],
    ['a graded diagonal matrix', Matrix.diag([1e-12, 1, 1e-6, 1e6])],
    ['the identity', Matrix.eye(7)],
    ['zeros', Matrix.zeros(3, 3)],
    [
      'an indefinite matrix',
      new Matrix([
        [0, 1, 0],
        [1, 0, 1],
        [0, 1, 0],
      ]),
    ],
  ])('equals ml-matrix and reconstructs %s', (_, matrix) => {
    const { values, vectors } = decomposeSymmetric(matrix);
    const expected = new EigenvalueDecomposition(matrix, {
      assumeSymmetric: true,
    }).realEigenvalues.toReversed();
    expectClose(values, expected, createPeakTolerance(1e-13));
    expectClose(vectors.mmul(vectors.transpose()).to2DArray(), Matrix.eye(matrix.rows).to2DArray(), {
      tolerance: 1e-13,
    });
    expectClose(
      vectors.transpose().mulRowVector(values).mmul(vectors).to2DArray(),
      matrix.to2DArray(),
      createPeakTolerance(1e-13),
    );
  });
});

describe('createRidgeSolver', () => {
  test.each([
    [100, 70],
    [70, 100],
    [3, 1],
  ])('solves the normal equations of %i rows and %i columns', (rowCount, columnCount) => {
    const rows = generateNoise(rowCount, columnCount);
    const [target] = generateNoise(1, columnCount, 2);
    const [solution] = createRidgeSolver(rows)(3, [target]);
    const matrix = new Matrix(rows);
    const normal = matrix
      .transpose()
      .mmul(matrix)
      .add(Matrix.eye(columnCount, columnCount, 3));
    expectClose(normal.mmul(Matrix.columnVector(solution)).getColumn(0), target, createPeakTolerance());
  });
});
