import { mean, range, rowsOf, toNested } from '@mi/core';
import {
  alignCovariances,
  averageReference,
  bandCovariances,
  Fbcsp,
  joinTrials,
  Lda,
  mutualInformation,
  selectChannels,
  selectTrials,
  TangentSpace,
} from '@mi/eeg-dsp';
import { accuracy } from '@mi/eval';
import { describe, expect, test } from 'vitest';
import { expectClose, matchMiError } from '../../../test/matchers';
import {
  createChannelNames,
  createPeakTolerance,
  generateMatrix,
  generateNoise,
  generateSeparableEpochs,
  mixSources,
  readFixture,
  splitIntoChunks,
} from './helpers';

const peers = readFixture('peers');
const [train, heldOut] = [generateSeparableEpochs(), generateSeparableEpochs({ seed: 2 })];
const mapTrials = (epochs: typeof train, map: (rows: Float64Array[]) => Float64Array[]) => ({
  ...epochs,
  data: epochs.data.map(map),
});

describe('Fbcsp', () => {
  const { model, features } = Fbcsp.fitTransform(train);

  test("equals MNE's filters with SciPy's generalized eigenvectors under the paper preset", () => {
    const { trials, bands, features: expected } = peers.fbcsp;
    const epochs = {
      data: trials,
      sampleRate: 64,
      channels: createChannelNames(5),
      labels: range(8).map((trial) => String(trial % 3)),
    };
    expectClose(
      Fbcsp.fitTransform(epochs, { preset: 'paper', bands }).features.data,
      expected.flat(),
      createPeakTolerance(),
    );
  });

  test('has 288 features for four classes and 72 for two', () => {
    expect(features.shape).toEqual([40, 288]);
    expect(Fbcsp.fit(generateSeparableEpochs({ classCount: 2, trialCount: 8 })).featureCount).toBe(72);
    expect(model.feature(287)).toMatchObject({ band: [26, 30], label: 'd', filter: 5 });
  });

  test("recovers the map of a class's source as its first pattern", () => {
    const normalizeMagnitudes = (values: ArrayLike<number>) =>
      Array.from(values, (value) => Math.abs(value) / Math.hypot(...Array.from(values)));
    const { pattern } = Fbcsp.fit(train, { bands: [[4, 50]] }).feature(6);
    expectClose(
      normalizeMagnitudes(pattern),
      normalizeMagnitudes(generateMatrix(8).map((row) => row[1])),
      createPeakTolerance(0.1),
    );
  });

  test('gives the same features from precomputed covariances', () => {
    const covariances = joinTrials([
      bandCovariances(train),
      bandCovariances(selectChannels(heldOut, createChannelNames(8).toReversed())),
    ]);
    const fold = Fbcsp.fit(selectTrials(covariances, range(40)));
    expectClose(
      fold.transform(selectTrials(covariances, range(80).slice(40))).data,
      model.transform(heldOut).data,
      createPeakTolerance(),
    );
  });

  test('throws for covariances of other bands', () => {
    expect(() => Fbcsp.fit(train, { bands: [[8, 12]] }).transform(bandCovariances(train))).toThrow(
      'must be of the bands [[8,12]]',
    );
  });

  test('selects the features with the most mutual information', () => {
    const selectionModel = Fbcsp.fit(train, { select: 10, normalize: false });
    expect(selectionModel.transform(heldOut).shape).toEqual([40, 10]);
    const [selectedBits, allBits] = [
      selectionModel.transform(train),
      Fbcsp.fit(train, { normalize: false }).transform(train),
    ].map((columns) => mutualInformation(columns, train.labels).sort());
    expectClose(selectedBits, allBits.slice(-10), createPeakTolerance());
  });

  test('throws an error that names the invalid input', () => {
    expect(() => Fbcsp.fit({ ...train, labels: train.labels.map(() => 'a') })).toThrow('at least 2 classes');
    expect(() => Fbcsp.fit({ ...train, labels: ['a'] })).toThrow('labels must have 40 entries');
    expect(() => Fbcsp.fit({ ...train, sampleRate: 50 })).toThrow('must be below 25');
    expect(() => Fbcsp.fit(train, { filtersPerEnd: 5 })).toThrow('have rank 8');
    expect(() => Fbcsp.fit(mapTrials(train, (rows) => rows.with(2, rows[2].with(5, Number.NaN))))).toThrow(
      'data[0][2][5] is NaN',
    );
  });
});

describe.each([
  ['Fbcsp', Fbcsp],
  ['TangentSpace', TangentSpace],
] as const)('%s', (_, Model) => {
  const model = Model.fit(train);
  const expected = model.transform(heldOut).data;

  test('separates held-out trials with LDA', () => {
    expect(
      accuracy(
        heldOut.labels,
        Lda.fit(model.transform(train), train.labels).predict(model.transform(heldOut)),
      ),
    ).toBeGreaterThan(0.95);
  });

  test('finds the same rank after an average reference in microvolts and in Float32 volts', () => {
    const referenced = averageReference(train);
    const volts = {
      ...referenced,
      data: {
        data: Float32Array.from(referenced.data.data, (value) => 1e-6 * value),
        shape: referenced.data.shape,
      },
    };
    const [inMicrovolts, inVolts] = [referenced, volts].map((epochs) => {
      const fitted = Model.fit(epochs, { shrinkage: 0 });
      expect(fitted.report.rank).toBe(7);
      return rowsOf(fitted.transform(epochs)).map((row) => Math.hypot(...row));
    });
    expectClose(inVolts, inMicrovolts, createPeakTolerance(1e-3));
  });

  test('treats a flat trial the same at any offset', () => {
    const transformWithOffset = (offset: number) => {
      const data = range(6).map((trial) => generateNoise(8, 64, trial));
      data[4] = data[4].map((row, channel) => row.map(() => offset * (channel + 1)));
      const epochs = { data, sampleRate: 128, channels: createChannelNames(8), labels: [...'ababab'] };
      return Model.fit(epochs, { bands: [[8, 12]] }).transform(epochs).data;
    };
    expect(transformWithOffset(187_500.3)).toEqual(transformWithOffset(0));
  });

  test('gives finite features for more channels than samples, a flat channel and a flat trial', () => {
    const wide = {
      data: range(6).map((trial) => generateNoise(40, 32, trial).with(3, new Float64Array(32))),
      sampleRate: 128,
      channels: createChannelNames(40),
      labels: [...'ababab'],
    };
    wide.data[4] = wide.data[4].map((row) => row.map(() => 0));
    for (const shrinkage of ['auto', 0] as const) {
      expect(
        Model.fit(wide, { shrinkage, bands: [[8, 12]] })
          .transform(wide)
          .data.every(Number.isFinite),
      ).toBe(true);
    }
  });

  test('matches EEG channels by name and ignores EOG', () => {
    const withEog = {
      ...mapTrials(heldOut, (rows) => [rows[0], ...rows.toReversed()]),
      channels: ['EOG', ...createChannelNames(8).toReversed()],
    };
    expectClose(model.transform({ ...withEog, labels: [] }).data, expected, createPeakTolerance());
    expect(Model.fit(withEog).channels).not.toContain('EOG');
  });

  test('rejects unaligned trials after a fit to aligned covariances, also when restored', () => {
    const covariances = bandCovariances(train, { bands: [[8, 30]] });
    const aligned = alignCovariances(covariances);
    const restored = Model.fromJSON(Model.fit(joinTrials([aligned, selectTrials(aligned, [0])])).toJSON());
    const error = matchMiError('INVALID_INPUT', 'fitted to aligned covariances');
    expect(restored.transform(aligned).shape[0]).toBe(40);
    expect(() => restored.transform(train)).toThrow(error);
    expect(() => restored.transform(covariances)).toThrow(error);
    expect(() => restored.stream()).toThrow(error);
  });

  test('rejects aligned covariances after a fit to unaligned trials', () => {
    const covariances = bandCovariances(train, { bands: [[8, 30]] });
    expect(() => Model.fit(covariances).transform(alignCovariances(covariances))).toThrow(
      matchMiError('INVALID_INPUT', 'are aligned'),
    );
  });

  test('throws with both sample rates if they differ', () => {
    expect(() => model.transform({ ...heldOut, sampleRate: 160 })).toThrow(/160 Hz.*128 Hz/);
  });

  test.each([0.5, 3])(
    'streams the features of each window for any chunking with steps of %s s',
    (stepSeconds) => {
      const rows = generateNoise(8, 1100);
      const ends = range(Math.floor((1100 - 256) / (128 * stepSeconds)) + 1).map(
        (window) => 256 + window * 128 * stepSeconds,
      );
      const windows = {
        ...heldOut,
        data: ends.map((end) => rows.map((row) => row.subarray(end - 256, end))),
        labels: ends.map(String),
      };
      const stream = model.stream({ stepSeconds });
      for (const chunks of [splitIntoChunks(rows), [rows]]) {
        const results = chunks.flatMap((chunk) => stream.push(chunk));
        expect(results.map(({ time }) => 128 * time)).toEqual(ends);
        expectClose(
          results.flatMap(({ features }) => [...features]),
          model.transform(windows).data,
          createPeakTolerance(),
        );
        stream.reset();
      }
    },
  );
});

describe('TangentSpace.transform', () => {
  test('is invariant in length to channel mixing without shrinkage', () => {
    const [plain, mixed] = [train, mapTrials(train, (rows) => mixSources(generateMatrix(8, 3), rows))].map(
      (epochs) =>
        rowsOf(TangentSpace.fit(epochs, { shrinkage: 0 }).transform(epochs)).map((row) => Math.hypot(...row)),
    );
    expectClose(mixed, plain, createPeakTolerance(1e-6));
  });

  test('returns vectors whose length is the Riemannian distance from the mean', () => {
    const createDiagonal = (a: number, b: number) => [
      [
        [a, 0],
        [0, b],
      ],
    ];
    const covariances = {
      data: [createDiagonal(1, 2), createDiagonal(4, 32)] as never,
      bands: [[8, 30] as const],
      samples: 256,
      sampleRate: 128,
      channels: createChannelNames(2),
      labels: ['a', 'b'],
    };
    const [first, second] = rowsOf(
      TangentSpace.fit(covariances, { shrinkage: 0, tolerance: 1e-10 }).transform(covariances),
    );
    expect(Math.hypot(...first)).toBeCloseTo(Math.hypot(Math.log(2), Math.log(4)), 9);
    expectClose(
      first,
      second.map((value) => -value),
      createPeakTolerance(),
    );
  });
});

describe('alignCovariances', () => {
  test('gives covariances that joinTrials does not mix with unaligned ones', () => {
    const covariances = bandCovariances(train, { bands: [[8, 30]] });
    expect(() => joinTrials([covariances, alignCovariances(covariances)])).toThrow(/unaligned .* aligned/);
  });

  test("makes the reference's mean covariance the identity", () => {
    const { data } = alignCovariances(bandCovariances(train, { bands: [[8, 30]] }));
    const means = range(64).map((entry) => mean(range(40).map((trial) => data.data[64 * trial + entry])));
    expectClose(
      means,
      range(64).map((entry) => Number(entry % 9 === 0)),
      createPeakTolerance(1e-8),
    );
  });
});

describe('mutualInformation', () => {
  test('is 1 bit for a separating feature and near 0 for noise or a constant', () => {
    const [values] = generateNoise(1, 2000);
    const labels = range(2000).map((row) => row % 2);
    expectClose(
      mutualInformation(
        labels.map((label, row) => [values[row] + 100 * label, values[row], 3]),
        labels,
      ),
      [1, 0, 0],
      createPeakTolerance(0.01),
    );
  });
});

describe('Lda', () => {
  test.each<{ features: number[][]; labels: number[]; probabilities: number[][] }>(peers.lda)(
    'equals scikit-learn (%#)',
    ({ features, labels, probabilities }) => {
      const lda = Lda.fit(features.slice(0, labels.length), labels);
      expectClose(
        lda.probabilities(features.slice(labels.length)).data,
        probabilities.flat(),
        createPeakTolerance(),
      );
    },
  );

  test('handles constant, repeated and perfectly separating features, in any units', () => {
    const labels = [...'aaabbb'];
    for (const unit of [1, 1e-9]) {
      const features = [1, 3, 2, 2, 1, 3].map((value, row) =>
        [0.1, value, value, row < 3 ? 0.7 : 0.3].map((entry) => entry * unit),
      );
      for (const shrinkage of ['auto', 0] as const)
        expect(Lda.fit(features, labels, { shrinkage }).predict(features)).toEqual(labels);
    }
  });

  test('returns the priors for uninformative features', () => {
    const [features, labels] = [[[0], [2], [0], [2], [0], [2]], [...'aaaabb']];
    expectClose(
      toNested(Lda.fit(features, labels).probabilities([[5]]))[0],
      [2 / 3, 1 / 3],
      createPeakTolerance(),
    );
    expectClose(
      toNested(Lda.fit(features, labels, { priors: 'equal' }).probabilities([[5]]))[0],
      [0.5, 0.5],
      createPeakTolerance(),
    );
  });

  test('throws an error that names the invalid input', () => {
    expect(() => Lda.fit([[1], [Number.NaN]], ['a', 'b'])).toThrow('features[1][0] is NaN');
    expect(() => Lda.fit([[1], [2], [3]], [...'aab'])).toThrow('"b" has 1');
    expect(() => Lda.fit([[1], [2], [3], [5]], [...'aabb']).predict([[1, 2]])).toThrow('must have 1 columns');
  });
});
