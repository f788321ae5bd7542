import { mean, Random, range, rowsOf, standardDeviation, sum, toNested } from '@mi/core';
import { averageReference, bandpass, highpass, Ica, selectChannels, standardPosition } from '@mi/eeg-dsp';
import { Matrix } from 'ml-matrix';
import { describe, expect, test } from 'vitest';
import { expectClose, matchMiError } from '../../../test/matchers';
import {
  createPeakTolerance,
  generateMatrix,
  generateNoise,
  generateSine,
  joinChunks,
  MONTAGE,
  mixSources,
  splitIntoChunks,
  toRecording,
} from './helpers';

function generateLaplaceNoise(rowCount: number, sampleCount: number, seed = 2): Float64Array[] {
  const random = new Random(seed);
  return range(rowCount).map(() =>
    new Float64Array(sampleCount).map(() => 10 * Math.log((1 - random.uniform()) / (1 - random.uniform()))),
  );
}

function computeAmariDistance(ica: Ica, mixing: number[][]): number {
  const product = new Matrix(toNested(ica.unmixing)).mmul(new Matrix(mixing)).abs();
  const rowsAndColumns = [...product.to2DArray(), ...product.transpose().to2DArray()];
  return mean(rowsAndColumns.map((vector) => (sum(vector) / Math.max(...vector) - 1) / (vector.length - 1)));
}

const mixing = generateMatrix(8);
const rows = mixSources(mixing, [...generateLaplaceNoise(5, 10_000), ...generateNoise(3, 10_000)]).map(
  (row) => row.map((value) => value + 300),
);
const recording = toRecording(rows);

describe.each(['infomax', 'fastica'] as const)('Ica.fit with method %s', (method) => {
  test.each([1, 2, 3])('recovers super-Gaussian and sub-Gaussian sources from seed %i', (seed) => {
    const ica = Ica.fit(recording, { method, seed });
    expect(ica.report).toMatchObject({ converged: true, stopReason: 'converged' });
    expect(computeAmariDistance(ica, mixing)).toBeLessThan(0.02);
    const [source] = rowsOf(ica.sources(recording));
    expectClose([mean(source), standardDeviation(source)], [0, 1], createPeakTolerance(1e-4));
  });

  test.each([
    ['microvolts', (value: number) => value],
    ['volts in float32', (value: number) => Math.fround(1e-6 * value)],
  ])('finds the rank in %s', (_, convert) => {
    const estimateRank = (input: typeof recording) =>
      Ica.fit(toRecording(rowsOf(input.data).map((row) => row.map(convert))), { method, maxIterations: 2 })
        .components;
    const referenced = averageReference(recording);
    const cleaned = Ica.fit(referenced, { method }).remove(referenced, [0, 3]);
    const withFlat = toRecording([...rows, new Float64Array(10_000).fill(0.1)]);
    expect([recording, referenced, cleaned, withFlat].map(estimateRank)).toEqual([8, 7, 5, 8]);
  });

  test('reports reaching maxIterations', () => {
    const iterations: number[] = [];
    const { report } = Ica.fit(recording, {
      method,
      maxIterations: 2,
      tolerance: 0,
      onProgress: ({ iteration }) => iterations.push(iteration),
    });
    expect([report.stopReason, report.converged, iterations]).toEqual(['maxIterations', false, [1, 2]]);
  });
});

const ica = Ica.fit(recording);

describe('Ica.fit', () => {
  test('is deterministic for a seed', () => {
    expect(Ica.fit(recording).toJSON()).toEqual(ica.toJSON());
  });

  test('fits all EEG channels when exclude lists only EOG channels', () => {
    const withEog = toRecording(rows.slice(0, 4), 256, ['C3', 'C4', 'EOG1', 'EOG2']);
    expect(Ica.fit(withEog, { exclude: ['EOG1', 'EOG2'] }).channels).toEqual(['C3', 'C4']);
  });

  test('throws INSUFFICIENT_DATA if every EEG channel is excluded', () => {
    expect(() => Ica.fit(recording, { exclude: recording.channels })).toThrow(
      matchMiError('INSUFFICIENT_DATA', 'exclude must leave'),
    );
  });

  test('ignores the samples in a BAD_ annotation', () => {
    const corrupted = rows.map((row, channel) => row.slice().fill(1e4 * channel ** 2, 2560, 2816));
    const model = Ica.fit({
      ...toRecording(corrupted),
      events: [{ label: 'BAD_motion', onset: 10, duration: 1 }],
    });
    expect(model.report.samples).toBe(10_000 - 256);
    expect(computeAmariDistance(model, mixing)).toBeLessThan(0.02);
  });

  test.each([
    ['too few samples', generateNoise(8, 5), '5 samples of 8 channels'],
    [
      'flat channels',
      [0.1, 187_500.3].map((offset) => new Float64Array(2000).fill(offset)),
      'every EEG channel is flat',
    ],
    [
      'NaN',
      [
        [1, 2, 3],
        [2, Number.NaN, 2],
      ],
      'data[1][1] is NaN',
    ],
    [
      'overflow',
      [
        [1e200, 2, 3],
        [2, 1, 2],
      ],
      'overflows',
    ],
  ])('throws for %s', (_, input, message) => {
    expect(() => Ica.fit(toRecording(input))).toThrow(message);
  });
});

describe('Ica.remove', () => {
  test('throws for a component out of range', () => {
    expect(() => ica.remove(recording, [8])).toThrow(matchMiError('INVALID_INPUT', 'below 8, got 8'));
  });

  test('returns the input for no components, even from a reduced fit', () => {
    expectClose(
      Ica.fit(recording, { components: 3 }).remove(recording, []).data.data,
      recording.data.data,
      createPeakTolerance(0),
    );
  });

  test('removes only the given source, in any channel order', () => {
    const shuffled = selectChannels(recording, recording.channels.toReversed());
    const [before, after] = [recording, ica.remove(shuffled, [2])].map((input) => rowsOf(ica.sources(input)));
    expect(Math.max(...after[2].map(Math.abs))).toBeLessThan(1e-9);
    expectClose(after[3], before[3], createPeakTolerance());
  });
});

describe('Ica.stream', () => {
  test('equals Ica.remove for any chunking', () => {
    const stream = ica.stream({ remove: [0, 4] });
    expectClose(
      joinChunks(splitIntoChunks(rows).map((chunk) => stream.push(chunk))),
      ica.remove(recording, [0, 4]).data,
      createPeakTolerance(0),
    );
  });
});

describe('Ica.findArtifacts', () => {
  test('finds none in white noise', () => {
    const white = toRecording(generateLaplaceNoise(13, 10_000), 256, MONTAGE);
    expect(Ica.fit(white).findArtifacts(white)).toEqual([]);
  });

  test('throws INVALID_OPTION for a fraction threshold above 1', () => {
    expect(() => ica.findArtifacts(recording, { blinkPowerFraction: 50 })).toThrow(
      matchMiError('INVALID_OPTION', 'blinkPowerFraction'),
    );
  });

  const sampleCount = 15_360;
  const blinks = new Float64Array(sampleCount).map(
    (_, sample) => 150 * Math.exp(-((((sample % 900) - 450) / 18) ** 2)),
  );
  const [muscle] = rowsOf(highpass(toRecording(generateLaplaceNoise(1, sampleCount, 7)), { lowHz: 20 }).data);
  const bursts = generateLaplaceNoise(10, sampleCount).map((row) => row.map((value) => value ** 3 / 1000));
  const brain = rowsOf(bandpass(toRecording(bursts), { lowHz: 6, highHz: 14, method: 'iir', order: 1 }).data);
  const weights = generateMatrix(13).map((row, channel) => [
    Math.exp(3 * ((standardPosition(MONTAGE[channel])?.[1] ?? 0) - 1)),
    MONTAGE[channel] === 'T7' ? 1 : 0.02,
    5 * row[0],
    ...row.slice(3),
  ]);
  const artifactSources = { blink: blinks, muscle, mains: generateSine(60, sampleCount) };
  const eeg = mixSources(weights, [...Object.values(artifactSources), ...brain]);
  const [eog] = mixSources([[1, 2]], [blinks, brain[0]]);

  test.each([
    ['positions', toRecording(eeg, 256, MONTAGE)],
    ['an EOG channel', toRecording([...eeg, eog], 256, [...range(13).map(String), 'VEOG'])],
    ['no positions or EOG', toRecording(eeg)],
  ])('finds exactly the blink, mains and muscle sources with %s', (_, input) => {
    const model = Ica.fit(input, { maxIterations: 50 });
    const sources = rowsOf(model.sources(input));
    const artifacts = model.findArtifacts(input);
    expect(artifacts.map(({ artifact }) => artifact).sort()).toEqual(['blink', 'mains', 'muscle']);
    for (const { component, artifact, reason } of artifacts) {
      const expected = artifactSources[artifact ?? 'blink'];
      expect(
        Math.abs(mean(expected.map((value, sample) => value * sources[component][sample]))) /
          standardDeviation(expected),
      ).toBeGreaterThan(0.95);
      expect(reason).toMatch(/Hz/);
    }
  });
});
