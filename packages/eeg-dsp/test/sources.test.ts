import { range, rowsOf } from '@mi/core';
import { applyCleaning, cleanRecording, epoch, readExcerpt, resample, resampleSource } from '@mi/eeg-dsp';
import { simulateEeg, simulateScenes } from '@mi/simulate';
import { describe, expect, test } from 'vitest';
import { expectClose, matchMiError } from '../../../test/matchers';
import { createPeakTolerance, generateNoise, joinChunks, toRecording, toSource } from './helpers';

/** Reads a whole source in blocks of `blockLength` samples. */
function readInBlocks({ sampleCount, readSamples }, blockLength: number) {
  return joinChunks(
    range(Math.ceil(sampleCount / blockLength)).map((block) =>
      readSamples(block * blockLength, Math.min((block + 1) * blockLength, sampleCount)),
    ),
  );
}

describe('readExcerpt', () => {
  const events = range(100).map((index) => ({ label: 'a', onset: 10 * index + 2, duration: 0 }));
  const ramp = { ...toRecording([range(9000)], 10), events, gaps: [{ sample: 4000, duration: 100 }] };

  test('returns a recording within maxValueCount unchanged', () => {
    expect(readExcerpt(toSource(ramp))).toEqual(ramp);
  });

  test.each([{}, { onsets: events.map(({ onset }) => onset - 0.55), partSeconds: 2 }])(
    'keeps the times of samples within the size limit (%#)',
    (options) => {
      const excerpt = readExcerpt(toSource(ramp), { maxValueCount: 1000, ...options });
      const { data, trialIds } = epoch(excerpt, { start: 0, end: 1 });
      const expected = trialIds.map((id) => 10 * events[id].onset - (events[id].onset > 400 ? 1000 : 0));
      expect(excerpt.data.size).toBeLessThanOrEqual(1000);
      expect(trialIds.length).toBeGreaterThan(8);
      expect(trialIds.map((_, trial) => data.get(trial, 0, 0))).toEqual(expected);
    },
  );

  test('throws SHAPE_MISMATCH for a source that returns another shape', () => {
    const source = { ...toSource(ramp), readSamples: () => ramp.data.hi(1, 5) };
    expect(() => readExcerpt(source)).toThrow(matchMiError('SHAPE_MISMATCH', 'readSamples'));
  });
});

describe('applyCleaning', () => {
  const simulated = simulateEeg(simulateScenes({ count: 8 }), { blocks: 1 });
  rowsOf(simulated.data)[simulated.channels.indexOf('P3')].fill(7);
  const raw = {
    ...simulated,
    gaps: [{ sample: 9000, duration: 0 }],
    events: [{ label: 'BAD_motion', onset: 11, duration: 0.5 }],
  };

  test.each([{}, { method: 'iir', ica: false }, { ica: false, asrCutoff: 10 }] as const)(
    'equals cleanRecording with %j',
    (options) => {
      const cleaned = cleanRecording(raw, options);
      expectClose(
        readInBlocks(applyCleaning(toSource(raw), cleaned), 3001),
        cleaned.recording.data,
        createPeakTolerance(1e-8),
      );
    },
  );

  test('throws NON_FINITE with the index of the sample', () => {
    const rows = generateNoise(3, 9000);
    const cleaning = cleanRecording(toRecording(rows), { ica: false });
    rows[1][7000] = Number.NaN;
    expect(() => applyCleaning(toRecording(rows), cleaning).readSamples(6000, 8000)).toThrow(
      matchMiError('NON_FINITE', '"E1", sample 7000'),
    );
  });
});

describe('resampleSource', () => {
  test.each([128, 100, 600])('equals resample to %i Hz, across a gap', (sampleRate) => {
    const recording = { ...toRecording(generateNoise(2, 5000)), gaps: [{ sample: 1777, duration: 2 }] };
    const expected = resample(recording, { sampleRate });
    const source = resampleSource(toSource(recording), { sampleRate });
    expect(source.gaps).toEqual(expected.gaps);
    expectClose(readInBlocks(source, 333), expected.data, createPeakTolerance(1e-4));
  });
});
