import { mean, rowsOf, toNdArray } from '@mi/core';
import { bandPower, findMains, standardPosition, topography, topographySvg, welch } from '@mi/eeg-dsp';
import fft from 'ndarray-fft';
import { describe, expect, test } from 'vitest';
import { expectClose, matchMiError } from '../../../test/matchers';
import {
  createPeakTolerance,
  generateNoise,
  generateSine,
  MONTAGE,
  mixSources,
  readFixture,
  toRecording,
} from './helpers';

const peers = readFixture('peers');

describe('welch', () => {
  test.each<{ size: number; window: 'hann'; overlap: number; y: number[] }>(peers.welch)(
    'equals SciPy with segments of $size',
    ({ size, y, ...options }) => {
      const { power } = welch(toRecording([peers.x]), { segmentSeconds: size / 256, ...options });
      const ratios = power.data
        .filter((_, bin) => bin % (size >> 4) === 0)
        .map((value, index) => value / y[index]);
      expectClose(
        ratios,
        y.map(() => 1),
        createPeakTolerance(),
      );
    },
  );

  test('equals a periodogram by ndarray-fft at sizes 2 to 130', () => {
    for (let size = 2; size <= 130; size++) {
      const [row] = generateNoise(1, size, size);
      const re = row.map(
        (value, index) => (value - mean(row)) * (0.54 - 0.46 * Math.cos((2 * Math.PI * index) / size)),
      );
      const im = new Float64Array(size);
      fft(1, toNdArray(re, [size]), toNdArray(im, [size]));
      const { data } = welch(toRecording([row]), { window: 'hamming' }).power;
      const expected = data.map(
        (_, bin) => (re[bin] ** 2 + im[bin] ** 2) * (bin === 0 || 2 * bin === size ? 1 : 2),
      );
      const normalizePower = (power: Float64Array) => power.map((value) => value / mean(power));
      expectClose(normalizePower(data), normalizePower(expected), createPeakTolerance());
    }
  });
});

describe('bandPower', () => {
  const spectrum = welch(
    toRecording(
      mixSources(
        [
          [3, 0],
          [0, 1],
        ],
        [generateSine(10, 100_000), ...generateNoise(1, 100_000)],
      ),
    ),
  );
  const computePower = (lowHz: number, highHz: number) => bandPower(spectrum, { lowHz, highHz });

  test('equals the variance of the signal in the band', () => {
    expect(computePower(8, 13)[0]).toBeCloseTo(4.5, 8);
    expect(computePower(0, 128)[1] / (100 / 3)).toBeCloseTo(1, 1);
  });

  test('is additive over adjacent bands', () => {
    expect(computePower(4, 7.7)[1] + computePower(7.7, 30)[1]).toBeCloseTo(computePower(4, 30)[1], 10);
  });
});

describe('welch on discontinuous data', () => {
  test('skips the samples in a BAD_ annotation', () => {
    const [row] = generateNoise(1, 2048);
    const annotated = {
      ...toRecording([row.slice().fill(1e4, 1024)]),
      events: [{ label: 'BAD_motion', onset: 4, duration: 4 }],
    };
    expectClose(
      welch(annotated).power,
      welch(toRecording([row.subarray(0, 1024)])).power,
      createPeakTolerance(),
    );
  });

  test('lets no segment span a gap or two trials', () => {
    const [row] = generateNoise(1, 2048);
    const halves = [row.subarray(0, 1024), row.subarray(1024).map((value) => value + 1000)];
    const trialSpectrum = welch({
      data: halves.map((half) => [half]),
      sampleRate: 256,
      channels: ['E0'],
      labels: ['a', 'b'],
    });
    const gapSpectrum = welch({ ...toRecording([row]), gaps: [{ sample: 1024, duration: 1 }] });
    expectClose(gapSpectrum.power.data, trialSpectrum.power.data, createPeakTolerance());
  });
});

describe('findMains', () => {
  test('throws SHAPE_MISMATCH for a recording instead of a spectrum', () => {
    expect(() => findMains(toRecording([[1, 2]]) as never)).toThrow(
      matchMiError('SHAPE_MISMATCH', 'spectrum.power'),
    );
  });

  test.each([50, 60, undefined])('returns %s for line noise at that frequency', (frequencyHz) => {
    const rows = mixSources([[1, 3]], [...generateNoise(1, 10_000), generateSine(frequencyHz ?? 20, 10_000)]);
    expect(findMains(welch(toRecording(rows)))).toBe(frequencyHz);
  });
});

describe('topography', () => {
  test('interpolates the electrode values with the nose up and the right ear on the right', () => {
    const values = MONTAGE.map((name) => Number(name === 'F4'));
    const { grid, electrodes } = topography(values, { channels: MONTAGE }, { size: 200 });
    for (const { x, y, value } of electrodes)
      expect(grid.get(Math.floor(200 * y), Math.floor(200 * x))).toBeCloseTo(value, 1);
    const { x, y } = electrodes[MONTAGE.indexOf('F4')];
    expect(x > 0.5 && y < 0.5).toBe(true);
    expect(rowsOf(grid)[0][0]).toBeNaN();
  });
});

describe('topographySvg', () => {
  const montage = { channels: ['<script>', 'C3', 'C4'], positions: [standardPosition('Fz'), null, null] };

  test('escapes names and units', () => {
    const svg = topographySvg([1, 2, 3], montage, { names: true, unit: '<b>' });
    expect(svg).toMatch(/^<svg .*<\/svg>$/);
    expect(svg).not.toMatch(/<script|<b>|NaN/);
  });

  test('throws for fewer than 3 positions', () => {
    expect(() => topographySvg([1, 2, 3], { channels: montage.channels })).toThrow(
      'at least 3 EEG channels need a position',
    );
  });
});
