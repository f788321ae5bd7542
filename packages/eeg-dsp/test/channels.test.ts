import { rowsOf, toNested } from '@mi/core';
import {
  averageReference,
  dropChannels,
  findBadChannels,
  interpolateChannels,
  parseLocs,
  renameChannels,
  rereference,
  selectChannels,
  standardPosition,
  withPositions,
} from '@mi/eeg-dsp';
import { describe, expect, test } from 'vitest';
import { expectClose, matchMiError } from '../../../test/matchers';
import { createPeakTolerance, generateNoise, MONTAGE, mixSources, toRecording } from './helpers';

const recording = toRecording(
  [
    [1, 2],
    [3, 8],
    [100, 200],
    [0, 5],
  ],
  256,
  ['Fc5.', 'Cz..', 'EOG1', 'Status'],
);

/** A field that varies linearly over the scalp. */
const generateSmoothField = () =>
  mixSources(
    MONTAGE.map((name) => [2, ...standardPosition(name)!.slice(0, 2)]),
    generateNoise(3, 5000),
  );

describe('averageReference', () => {
  test('neither averages nor changes EOG and status channels', () => {
    expect([...averageReference(recording).data.data]).toEqual([-1, -3, 1, 3, 100, 200, 0, 5]);
  });

  test('re-references excluded channels without averaging them', () => {
    expect([...averageReference(toRecording([[1], [3], [50]]), { exclude: ['E2'] }).data.data]).toEqual([
      -1, 1, 48,
    ]);
  });
});

describe('rereference', () => {
  test('subtracts the named channel from EEG channels only', () => {
    expect([...rereference(recording, ['cz']).data.data]).toEqual([-2, -6, 0, 0, 100, 200, 0, 5]);
  });
});

describe('selectChannels', () => {
  test('ignores letter case and padding dots', () => {
    const selected = selectChannels({ ...recording, units: ['uV', 'uV', 'uV', ''] }, ['status', 'FC5']);
    expect(selected).toMatchObject({ channels: ['Status', 'Fc5.'], units: ['', 'uV'] });
    expect(toNested(selected.data).flat()).toEqual([0, 5, 1, 2]);
  });

  test('throws INVALID_INPUT for an unknown name', () => {
    const message = 'no channel is named "Oz"; the channels are Fc5., Cz.., EOG1, Status';
    expect(() => selectChannels(recording, ['Oz'])).toThrow(matchMiError('INVALID_INPUT', message));
  });
});

describe('dropChannels', () => {
  test('keeps the other channels in order', () => {
    expect(dropChannels(recording, ['EOG1', 'Cz']).channels).toEqual(['Fc5.', 'Status']);
  });
});

describe('renameChannels', () => {
  test('renames a copy', () => {
    expect(renameChannels(recording, { Cz: 'Pz' }).channels).toEqual(['Fc5.', 'Pz', 'EOG1', 'Status']);
    expect(recording.channels[1]).toBe('Cz..');
  });

  test('throws for a duplicate name', () => {
    expect(() => renameChannels(recording, { Cz: 'EOG1' })).toThrow('two channels would be named "EOG1"');
  });
});

describe('standardPosition', () => {
  test.each([
    ['C3', [-Math.SQRT1_2, 0, Math.SQRT1_2], 1e-10],
    ['EEG T4-Ref', [1, 0, 0], 1e-10],
    ['F4', [0.545, 0.673, 0.5], 0.01],
    ['O1', [-0.309, -0.951, 0], 0.001],
  ])('returns the 10-20 position of %s', (name, expected, tolerance) => {
    expectClose(standardPosition(name), expected, createPeakTolerance(tolerance));
  });

  test.each(['AF7', 'PO4', 'FT9', 'TP8', 'Iz', 'CP1', 'M2'])('returns a unit vector for %s', (name) => {
    expect(Math.hypot(...standardPosition(name)!)).toBeCloseTo(1, 12);
  });

  test.each(['E12', 'EOG1', 'constructor', ''])('returns null for "%s"', (name) => {
    expect(standardPosition(name)).toBeNull();
  });
});

const positions = parseLocs('1 0 0.5 Fpz\n2 -90 0.25 EOG1\n');

describe('parseLocs', () => {
  test.each([
    '\uFEFFMy cap\r\n\r\n1\t0\t.5\tFpz.\r\n  2  -90 0.25  EOG1',
    '1,0,0.5,"Fpz"\n2,-90,0.25,EOG1',
    '1;0;0,5;Fpz\n2;-90;0,25;EOG1',
  ])('reads the variant %j', (text) => {
    expect(parseLocs(text)).toEqual(positions);
  });

  test('throws INVALID_FILE with the line number', () => {
    expect(() => parseLocs('1 0 0.5 Fpz\n2 -90 n/a C3')).toThrow(
      matchMiError('INVALID_FILE', 'line 2 must contain'),
    );
  });
});

describe('withPositions', () => {
  test('assigns positions by name', () => {
    const result = withPositions(recording, positions);
    expect(result.positions[0]).toBeNull();
    expectClose(result.positions[2], standardPosition('C3'), createPeakTolerance());
  });

  test('throws if no name matches', () => {
    expect(() => withPositions(recording, parseLocs('1 0 0 E1'))).toThrow('matches none of the channels');
  });
});

describe('findBadChannels', () => {
  test('ignores a blink', () => {
    const rows = generateSmoothField();
    rows[0].fill(500, 1000, 1060);
    expect(findBadChannels(toRecording(rows, 256, MONTAGE))).toEqual([]);
  });

  test('finds flat, high-amplitude and uncorrelated channels', () => {
    const rows = generateSmoothField();
    rows[2].fill(187_500);
    rows[4] = rows[4].map((value) => 20 * value);
    [rows[7]] = generateNoise(1, 5000, 9);
    const badChannels = findBadChannels(toRecording(rows, 256, MONTAGE));
    expect(badChannels.map(({ channel, kind }) => `${channel} ${kind}`)).toEqual([
      'F3 flat',
      'C3 loud',
      'T7 uncorrelated',
    ]);
  });
});

describe('interpolateChannels', () => {
  test('restores only the named channel of a smooth field', () => {
    const rows = generateSmoothField();
    const input = toRecording(rows.with(4, new Float64Array(5000)), 256, MONTAGE);
    for (const [channel, row] of rowsOf(interpolateChannels(input, ['C3']).data).entries()) {
      expectClose(row, rows[channel], createPeakTolerance(channel === 4 ? 0.05 : 0));
    }
  });
});
