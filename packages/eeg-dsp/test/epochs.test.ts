import { range, toNested } from '@mi/core';
import {
  createFixedLengthEpochs,
  cropEpochs,
  epoch,
  joinTrials,
  rejectEpochs,
  selectChannels,
  selectTrials,
  subtractBaseline,
} from '@mi/eeg-dsp';
import { describe, expect, test } from 'vitest';
import { matchMiError } from '../../../test/matchers';
import { toRecording } from './helpers';

/** Two channels at 10 Hz, whose values are the sample index and its negation. */
function createRamp(sampleCount: number, onsets: Record<string, number> = {}) {
  const events = Object.entries(onsets).map(([label, onset]) => ({ label, onset, duration: 0 }));
  return { ...toRecording([range(sampleCount), range(sampleCount).map((value) => 0 - value)], 10), events };
}

describe('epoch', () => {
  test('lists every selected event as a trial or as dropped', () => {
    const recording = createRamp(100, { early: 0, ignored: 1, good: 2.04, large: 5, late: 9.9 });
    recording.data.set(1, 51, 900);
    const epochs = epoch(recording, {
      labels: { early: 'a', good: 'b', large: 'a', late: 'b' },
      start: -0.1,
      end: 0.2,
      maxPeakToPeak: 100,
    });
    expect([...epochs.data.data]).toEqual([19, 20, 21, -19, -20, -21]);
    expect(epochs).toMatchObject({ labels: ['b'], trialIds: [2], start: -0.1 });
    expect(epochs.dropped.map(({ trialId, label, kind }) => `${trialId} ${label} ${kind}`)).toEqual([
      '0 a edge',
      '3 a amplitude',
      '4 b edge',
    ]);
  });

  test('converts onsets across a gap and drops trials that span it', () => {
    const recording = {
      ...createRamp(30, { across: 1.8, inside: 5, before: 9.9, first: 10, third: 10.5, ends: 1.6 }),
      gaps: [{ sample: 20, duration: 8 }],
    };
    const { data, labels, dropped } = epoch(recording, { start: 0, end: 0.4 });
    expect(labels).toEqual(['first', 'third', 'ends']);
    expect(range(3).map((trial) => data.get(trial, 0, 0))).toEqual([20, 25, 16]);
    expect(dropped.map(({ kind }) => kind)).toEqual(['gap', 'gap', 'gap']);
  });

  test.each([
    ['a gap of zero duration', { gaps: [{ sample: 50, duration: 0 }] }, { boundary: 4.95 }],
    ['an EDGE annotation', {}, { 'EDGE boundary': 5 }],
  ])('drops a trial across %s', (_, fields, splice) => {
    const recording = { ...createRamp(100, { before: 4, across: 4.5, after: 5, ...splice }), ...fields };
    expect(epoch(recording, { start: 0, end: 1 })).toMatchObject({
      labels: ['before', 'after'],
      dropped: [{ label: 'across', kind: 'gap' }],
    });
  });

  test.each(['BAD_ACQ_SKIP', 'bad blink', 'BAD'])(
    'drops the trials that overlap a %s annotation',
    (label) => {
      const recording = createRamp(100, { before: 3, enters: 3.1, inside: 4.5, leaves: 5.9, after: 6 });
      recording.events.push({ label, onset: 4, duration: 2 });
      const { labels, dropped } = epoch(recording, { start: 0, end: 1 });
      expect(labels).toEqual(['before', 'after']);
      expect(dropped).toEqual(
        range(3).map(() =>
          expect.objectContaining({ kind: 'annotation', reason: expect.stringContaining(label) }),
        ),
      );
    },
  );

  test('drops a trial whose baseline overlaps a BAD_ annotation', () => {
    const recording = createRamp(100, { a: 3 });
    recording.events.push({ label: 'BAD_motion', onset: 2, duration: 0.8 });
    expect(epoch(recording, { start: 0, end: 1, baseline: { start: -0.5, end: 0 } }).labels).toEqual([]);
  });

  test('keeps a selected class whose label resembles an annotation', () => {
    const recording = { ...createRamp(100), events: [{ label: 'bad_word', onset: 2, duration: 1 }] };
    expect(epoch(recording, { labels: ['bad_word'], start: 0, end: 1 }).labels).toEqual(['bad_word']);
  });

  test('applies a baseline outside the trial as subtractBaseline and cropEpochs do', () => {
    const recording = createRamp(100, { a: 2 });
    const baseline = { start: -0.3, end: 0 };
    const epochs = epoch(recording, { start: 1, end: 1.2, baseline });
    expect([...epochs.data.data]).toEqual([12, 13, -12, -13]);
    const corrected = subtractBaseline(epoch(recording, { start: -0.5, end: 2 }), baseline);
    expect(cropEpochs(corrected, { start: 1, end: 1.2 })).toEqual(epochs);
  });

  test.each([
    [{ labels: new Set(['T1']) as never }, 'labels must be'],
    [{ labels: ['left'] }, `the recording's are "T1"`],
    [{ start: 1 }, 'end must be at least one sample after start'],
  ])('throws for the options %o', (options, message) => {
    expect(() => epoch(createRamp(100, { T1: 1 }), { start: 0, end: 1, ...options })).toThrow(message);
  });
});

describe('createFixedLengthEpochs', () => {
  test('restarts after a gap', () => {
    const recording = { ...createRamp(50), gaps: [{ sample: 25, duration: 10 }] };
    const { data, onsets } = createFixedLengthEpochs(recording, { durationSeconds: 1 });
    expect(onsets).toEqual([0, 1, 12.5, 13.5]);
    expect(range(4).map((index) => data.get(index, 0, 0))).toEqual([0, 10, 25, 35]);
  });

  test('accepts a step of exactly one sample despite rounding error', () => {
    const recording = toRecording([range(403)], 100);
    const { data } = createFixedLengthEpochs(recording, { durationSeconds: 4, overlapSeconds: 3.99 });
    expect(toNested(data).map(([row]) => row[0])).toEqual([0, 1, 2, 3]);
  });

  test('throws INSUFFICIENT_DATA for a recording shorter than one epoch', () => {
    expect(() => createFixedLengthEpochs(createRamp(5), { durationSeconds: 1 })).toThrow(
      matchMiError('INSUFFICIENT_DATA'),
    );
  });

  test('throws INVALID_OPTION for an overlap as long as the epoch', () => {
    expect(() => createFixedLengthEpochs(createRamp(50), { durationSeconds: 1, overlapSeconds: 1 })).toThrow(
      matchMiError('INVALID_OPTION'),
    );
  });
});

describe('cropEpochs', () => {
  test('accepts the start of trials that begin halfway between two samples', () => {
    const epochs = { data: [[range(100)]], sampleRate: 125, channels: ['Cz'], labels: ['a'], start: -0.3 };
    expect(cropEpochs(epochs, { start: -0.3, end: 0.1 }).data.get(0, 0, 0)).toBe(0);
  });

  test('throws for a window outside the trials', () => {
    const epochs = epoch(createRamp(100, { a: 2 }), { start: -0.5, end: 2 });
    expect(() => cropEpochs(epochs, { start: 1, end: 3 })).toThrow('within -0.5 to 2 s');
  });
});

describe('rejectEpochs', () => {
  test('throws SHAPE_MISMATCH for epochs without labels', () => {
    const epochs = { data: [[range(10)]], sampleRate: 10, channels: ['Cz'] };
    expect(() => rejectEpochs(epochs as never, { maxPeakToPeak: 1 })).toThrow(
      matchMiError('SHAPE_MISMATCH', 'labels'),
    );
  });

  test('keeps labels and ids aligned', () => {
    const recording = createRamp(100, { a: -1, b: 1, c: 3, d: 5 });
    recording.data.set(0, 31, 900);
    expect(rejectEpochs(epoch(recording, { start: 0, end: 1 }), { maxPeakToPeak: 100 })).toMatchObject({
      labels: ['b', 'd'],
      trialIds: [1, 3],
      dropped: [{ trialId: 0 }, { trialId: 2 }],
    });
  });
});

describe('selectTrials', () => {
  test('keeps labels and ids aligned', () => {
    const selected = selectTrials(epoch(createRamp(100, { a: 1, b: 5 }), { start: 0, end: 1 }), [1]);
    expect([selected.labels, selected.trialIds, selected.data.get(0, 0, 0)]).toEqual([['b'], [1], 50]);
  });
});

describe('joinTrials', () => {
  const run = epoch(createRamp(100, { a: 1 }), { start: 0, end: 0.2 });

  test('matches channels by name', () => {
    const joined = joinTrials([run, selectChannels(run, ['E1', 'E0'])]);
    expect(toNested(joined.data)).toEqual([...toNested(run.data), ...toNested(run.data)]);
  });

  test('throws with both sample rates if they differ', () => {
    expect(() => joinTrials([128, 160].map((sampleRate) => ({ ...run, sampleRate })))).toThrow(
      /160 Hz.*128 Hz/,
    );
  });
});
