import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { Random, type Recording, range, toNested } from '@mi/core';
import { formatEdf, parseEdf } from '@mi/io';
import { openEeg, readEeg, writeEeg } from '@mi/io/node';
import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { expectClose, matchMiError } from '../../../../test/matchers';
import { SAMPLE_ROWS } from '../builders/bytes';
import { buildEdf, EDF_SIGNALS, formatRecordTime } from '../builders/edf';
import { writeFiles } from '../helpers';

const toRows = ({ data }: Recording) => toNested(data);

describe('parseEdf', () => {
  test.each([false, true])('returns samples in microvolts (BDF: %s)', (isBdf) => {
    const recording = parseEdf(
      buildEdf({ isBdf, signals: [EDF_SIGNALS[0], { ...EDF_SIGNALS[1], unit: 'mV', physical: [0, 2] }] }),
    );
    expect(recording).toMatchObject({
      sampleRate: 4,
      channels: ['C3', 'C4'],
      units: ['uV', 'uV'],
      events: [],
    });
    expect(toRows(recording)).toEqual([SAMPLE_ROWS[0], SAMPLE_ROWS[1].map((value) => value + 1000)]);
  });

  test("ignores the annotation channel's sample count for the rate", () => {
    const annotations = [`${formatRecordTime(0.25)}+1\x150.5\x14größer\x14two\x14\0`, formatRecordTime(1.25)];
    expect(parseEdf(buildEdf({ signals: EDF_SIGNALS, annotations, variant: 'EDF+C' }))).toMatchObject({
      sampleRate: 4,
      channels: ['C3', 'C4'],
      events: ['größer', 'two'].map((label) => ({ onset: 0.75, duration: 0.5, label })),
    });
  });

  test('merges an event that is repeated per channel', () => {
    const annotations = [`${formatRecordTime(0)}+1\x14BAD@@C3\x14BAD@@C4\x14a@@b\x14\0`, formatRecordTime(1)];
    const { events } = parseEdf(buildEdf({ signals: EDF_SIGNALS, annotations }));
    expect(events.map(({ label }) => label)).toEqual(['BAD', 'a@@b']);
  });

  test('reads no events from an analog marker channel', () => {
    const signals = [EDF_SIGNALS[0], { ...EDF_SIGNALS[1], label: 'Event marker' }];
    expect(parseEdf(buildEdf({ signals }))).toMatchObject({ types: ['eeg', 'status'], events: [] });
  });

  const buildDiscontinuous = (onsets: number[]) =>
    buildEdf({
      variant: 'EDF+D',
      signals: [
        { label: 'Cz', records: range(3).map((record) => range(4).map((sample) => 4 * record + sample)) },
      ],
      annotations: [
        formatRecordTime(onsets[0]),
        formatRecordTime(onsets[1]),
        `${formatRecordTime(onsets[2])}+10.5\x14go\x14\0`,
      ],
    });

  test('keeps the gap between records at 0, 1 and 10 s', () => {
    const bytes = buildDiscontinuous([0, 1, 10]);
    expect(parseEdf(bytes)).toMatchObject({ gaps: [{ sample: 8, duration: 8 }], events: [{ onset: 10.5 }] });
    const fromEvent = parseEdf(bytes, { start: 10.5 });
    expect(toRows(fromEvent)).toEqual([[10, 11]]);
    expect(fromEvent.events).toEqual([{ onset: 0, duration: 0, label: 'go' }]);
    expect(() => parseEdf(bytes, { start: 3, duration: 2 })).toThrow(
      matchMiError('INSUFFICIENT_DATA', /from 3 s to 5 s/),
    );
  });

  test('rejects overlapping records', () => {
    expect(() => parseEdf(buildDiscontinuous([0, 5, 2]))).toThrow(/record 3, at 2 s, overlaps/);
  });

  test('upsamples to the highest rate among the selected channels', () => {
    const createSineRecords = (rate: number) =>
      range(20).map((record) =>
        range(rate).map((sample) => Math.round(900 * Math.sin(6 * (record + sample / rate)))),
      );
    const bytes = buildEdf({
      signals: [
        { label: 'Fast', records: createSineRecords(20) },
        { label: 'Slow', records: createSineRecords(8) },
      ],
    });
    const [fast, slow] = toRows(parseEdf(bytes));
    expect(parseEdf(bytes).sampleRate).toBe(20);
    expect(
      Math.max(...fast.slice(20, -20).map((value, index) => Math.abs(value - slow[index + 20]))),
    ).toBeLessThan(5);
    expect(toRows(parseEdf(bytes, { start: 5, duration: 2 }))[1]).toEqual(slow.slice(100, 140));
    expect(parseEdf(bytes, { channels: ['slow'] })).toMatchObject({ sampleRate: 8, channels: ['Slow'] });
  });

  test('reads events from the trigger bits of a BDF status channel', () => {
    const status = {
      label: 'Status',
      unit: 'Boolean',
      records: [
        [0, 0, 5, 5],
        [0, 300, 0, 0],
      ].map((codes) => codes.map((code) => code | 0x980000)),
    };
    const bytes = buildEdf({ isBdf: true, signals: [EDF_SIGNALS[0], status] });
    const events = [
      { onset: 0.5, duration: 0, label: '5' },
      { onset: 1.25, duration: 0, label: '300' },
    ];
    expect(parseEdf(bytes)).toMatchObject({ types: ['eeg', 'status'], events });
    expect(toRows(parseEdf(bytes))[1]).toEqual([0, 0, 5, 5, 0, 300, 0, 0]);
    expect(parseEdf(bytes, { channels: ['C3'] }).events).toEqual(events);
  });

  test('numbers channels that share a name', () => {
    const signals = EDF_SIGNALS.map((signal) => ({ ...signal, label: '__proto__' }));
    expect(parseEdf(buildEdf({ signals })).channels).toEqual(['__proto__-0', '__proto__-1']);
  });

  test.each([
    [
      'a truncated header',
      buildEdf({ signals: EDF_SIGNALS }).subarray(0, 300),
      'truncated: the header of 2 signals',
    ],
    ['a truncated record', buildEdf({ signals: EDF_SIGNALS }).subarray(0, -1), 'set recover'],
    [
      'a wrong record count',
      buildEdf({ signals: EDF_SIGNALS, declaredRecordCount: 99_999_999 }),
      'declares 99999999 records',
    ],
  ])('throws INVALID_FILE for %s', (_, bytes, message) => {
    expect(() => parseEdf(bytes)).toThrow(matchMiError('INVALID_FILE', message));
  });

  test('reads the complete records of a truncated file with recover', () => {
    expect(
      parseEdf(buildEdf({ signals: EDF_SIGNALS }).subarray(0, -1), { recover: true }).data.shape,
    ).toEqual([2, 4]);
  });

  test('counts the records if the header declares -1', () => {
    expect(toRows(parseEdf(buildEdf({ signals: EDF_SIGNALS, declaredRecordCount: -1 })))).toEqual(
      SAMPLE_ROWS,
    );
  });

  test('finds the gap in a file that is mislabeled as continuous', () => {
    const annotations = [formatRecordTime(0), formatRecordTime(6)];
    expect(parseEdf(buildEdf({ signals: EDF_SIGNALS, annotations, variant: 'EDF+C' })).gaps).toEqual([
      { sample: 4, duration: 5 },
    ]);
  });

  test('decodes Latin-1 annotations', () => {
    const annotations = [`${formatRecordTime(0)}+1\x14Tür öffnen\x14\0`, formatRecordTime(1)];
    expect(
      parseEdf(buildEdf({ signals: EDF_SIGNALS, annotations, encoding: 'latin1' })).events[0].label,
    ).toBe('Tür öffnen');
  });

  test('keeps the part of a BAD_ annotation that overlaps the requested span', () => {
    const annotations = [`${formatRecordTime(0)}+0.5\x151\x14BAD_ACQ_SKIP\x14\0`, formatRecordTime(1)];
    expect(parseEdf(buildEdf({ signals: EDF_SIGNALS, annotations }), { start: 1 }).events).toEqual([
      { onset: 0, duration: 0.5, label: 'BAD_ACQ_SKIP' },
    ]);
  });

  test("reads Emotiv's marker channel as events, and its counters as other channels", () => {
    const createSignal = (label: string, ...values: number[]) => ({
      label,
      records: range(8).map((record) => [values[record] ?? 0, 0, 0, 0]),
    });
    const signals = ['COUNTER', 'C3', 'CQ_C3'].map((label) => createSignal(label, 1));
    signals.push(
      createSignal('MarkerIndex', 0, 0, 1, 0, 0, 0, 2),
      createSignal('MarkerValueInt', 0, 0, 8, 0, 0, 0, 9),
    );
    expect(parseEdf(buildEdf({ signals }))).toMatchObject({
      types: ['other', 'eeg', 'other', 'status', 'status'],
      events: [
        { onset: 2, label: '8' },
        { onset: 6, label: '9' },
      ],
    });
  });

  test('reads a trigger code that directly follows a higher one', () => {
    const status = {
      label: 'Status',
      records: [
        [0, 4, 3, 3],
        [1, 0, 0, 0],
      ],
    };
    expect(parseEdf(buildEdf({ signals: [status] })).events.map(({ label }) => label)).toEqual(['4', '3']);
  });

  test.each([
    ['V', 1e-4],
    ['mV', 0.1],
  ])('throws AMBIGUOUS_INPUT if a blank unit stands for %s', (unit, limit) => {
    const records = [range(200).map((sample) => Math.round(400 * Math.sin(sample)))];
    const buildUnitlessEdf = (bound: number) =>
      buildEdf({ signals: [{ label: 'C3', unit: '', physical: [-bound, bound], records }] });
    expect(() => parseEdf(buildUnitlessEdf(limit))).toThrow(
      matchMiError('AMBIGUOUS_INPUT', `set unit, probably to ${unit}`),
    );
    expect(parseEdf(buildUnitlessEdf(100)).units).toEqual(['uV']);
  });

  test.each(['\xb5V', '\xc2\xb5V', '\x83\xcaV', '?V', '.V'])('reads the unit %j as microvolts', (unit) => {
    const recording = parseEdf(buildEdf({ signals: [{ ...EDF_SIGNALS[0], unit }] }));
    expect([recording.types, toRows(recording)]).toEqual([['eeg'], [SAMPLE_ROWS[0]]]);
  });

  test.each(['utf8', 'latin1'] as const)('decodes a channel name in %s', (encoding) => {
    const label = Buffer.from('Schläfe', encoding).toString('latin1');
    expect(parseEdf(buildEdf({ signals: [{ ...EDF_SIGNALS[0], label }] })).channels).toEqual(['Schläfe']);
  });

  test.each([
    ['', 'V', 1e6],
    ['.V', 'uV', 1],
    ['mV', 'uV', 1],
  ] as const)('overrides the unit "%s" of electrodes with %s', (declaredUnit, unit, scale) => {
    const signals = [
      { ...EDF_SIGNALS[0], unit: declaredUnit },
      { ...EDF_SIGNALS[1], label: 'Skin', unit: 'degC' },
    ];
    const recording = parseEdf(buildEdf({ signals }), { unit });
    expect([recording.types, toRows(recording)]).toEqual([
      ['eeg', 'other'],
      [SAMPLE_ROWS[0].map((value) => scale * value), SAMPLE_ROWS[1]],
    ]);
  });

  test('throws INVALID_OPTION for a sampleRate that contradicts the header', () => {
    expect(() => parseEdf(buildEdf({ signals: EDF_SIGNALS }), { sampleRate: 8 })).toThrow(
      matchMiError('INVALID_OPTION', 'contradicts'),
    );
  });
});

describe('readEeg', () => {
  const bytes = buildEdf({ signals: EDF_SIGNALS });
  const png = Buffer.from('89504e470d0a1a0a0000000d49484452', 'hex');

  test.each([
    ['a missing file', 'b.edf', {}, 'INVALID_FILE', /readEeg: .*b.edf: there is no such file/],
    ['an unknown extension', 'a.xyz', {}, 'UNSUPPORTED_FORMAT', '.edf, .bdf'],
    ['a companion file', 'a.fdt', {}, 'UNSUPPORTED_FORMAT', 'open the .set file'],
    ['an image', 'a.csv', {}, 'UNSUPPORTED_FORMAT', 'PNG, not an EEG recording'],
    ['an unknown channel', 'a.edf', { channels: ['Oz'] }, 'INVALID_OPTION', '"Oz"; the channels are C3, C4'],
    ['an unknown option', 'a.edf', { begin: 1 }, 'UNKNOWN_OPTION', 'begin'],
  ] as const)('rejects %s', async (_, name, options, code, message) => {
    const getPath = writeFiles({ 'a.edf': bytes, 'a.fdt': bytes, 'a.xyz': bytes, 'a.csv': png });
    await expect(readEeg(getPath(name), options as object)).rejects.toEqual(matchMiError(code, message));
  });

  test('reads a gzip-compressed file', async () => {
    expect(toRows(await readEeg(writeFiles({ 'a.edf.gz': gzipSync(bytes) })('a.edf.gz')))).toEqual(
      SAMPLE_ROWS,
    );
  });
});

describe('openEeg', () => {
  const createRecords = (samplesPerRecord: number) =>
    range(30).map((record) => range(samplesPerRecord).map((sample) => (record * 31 + sample) ** 2 % 97));
  const bytes = buildEdf({
    variant: 'EDF+D',
    signals: [
      { label: 'Fast', records: createRecords(10) },
      { label: 'Slow', records: createRecords(4) },
    ],
    annotations: range(30).map((record) => formatRecordTime(record < 12 ? record : record + 5)),
  });

  test('reads any block of a mixed-rate file with a gap like readEeg', async () => {
    const path = writeFiles({ 'a.edf': bytes })('a.edf');
    const { data, ...metadata } = await readEeg(path, { start: 0.35 });
    using source = await openEeg(path, { start: 0.35 });
    expect(source).toMatchObject({ ...metadata, sampleCount: data.shape[1] });
    const random = new Random(1);
    for (const start of range(30).map(() => random.integer(source.sampleCount))) {
      const end = start + 1 + random.integer(source.sampleCount - start);
      expectClose(source.readSamples(start, end), data.hi(2, end).lo(0, start), { tolerance: 0 });
    }
  });

  test('throws INVALID_INPUT after disposal', async () => {
    const source = await openEeg(writeFiles({ 'a.edf': bytes })('a.edf'));
    source[Symbol.dispose]();
    expect(() => source.readSamples(0, 1)).toThrow(matchMiError('INVALID_INPUT', 'closed'));
  });
});

describe('writeEeg', () => {
  test('writes a source of several blocks like the same recording in memory', async () => {
    const getPath = writeFiles({});
    const data = range(8).map((channel) =>
      new Float64Array(2100 * 255).map((_, sample) => (sample * (channel + 1)) % 997),
    );
    await writeEeg(getPath('a.edf'), { data, sampleRate: 255, channels: range(8).map(String), events: [] });
    using source = await openEeg(getPath('a.edf'));
    await writeEeg(getPath('b.bdf'), source);
    const { data: actual } = await readEeg(getPath('b.bdf'), { start: 2000.2, channels: ['7', '0'] });
    expectClose(
      actual,
      [data[7], data[0]].map((row) => row.subarray(510_051)),
      { tolerance: 0.01, scale: 'absolute' },
    );
  });

  test('throws ALREADY_EXISTS for the file that the recording was read from', async () => {
    const bytes = buildEdf({ signals: EDF_SIGNALS });
    const path = writeFiles({ 'a.edf': bytes })('a.edf');
    const { data, sampleRate, channels } = await readEeg(path, { duration: 1 });
    await expect(writeEeg(path, { data, sampleRate, channels: [...channels], events: [] })).rejects.toEqual(
      matchMiError('ALREADY_EXISTS', 'set overwriteSource'),
    );
    expect(readFileSync(path).equals(bytes)).toBe(true);
  });

  test('replaces its source with overwriteSource', async () => {
    const path = writeFiles({ 'a.edf': buildEdf({ signals: EDF_SIGNALS }) })('a.edf');
    await writeEeg(path, await readEeg(path, { duration: 1 }), { overwriteSource: true });
    expect((await readEeg(path)).data.shape).toEqual([2, 4]);
  });
});

describe('formatEdf', () => {
  test.each([true, undefined])('keeps simulated: %s', (simulated) => {
    const recording = { data: SAMPLE_ROWS, sampleRate: 4, channels: ['C3', 'C4'], events: [], simulated };
    expect(parseEdf(formatEdf(recording)).simulated).toBe(simulated);
  });

  test('round-trips any length and common rate within half a quantization step', async () => {
    const rates = fc.constantFrom(1, 100, 128, 160, 173.61, 250, 256, 500, 2048);
    await fc.assert(
      fc.property(
        rates,
        fc.integer({ min: 1, max: 3000 }),
        fc.constantFrom('edf', 'bdf'),
        (sampleRate, length, format) => {
          const random = new Random(length);
          const data = [range(length).map(() => random.uniform(-100, 100)), range(length).fill(7)];
          const events = [{ onset: 0, duration: 0, label: '<script>=1+1' }];
          const result = parseEdf(
            formatEdf({ data, sampleRate, channels: ['-i x', 'Flat'], events }, { format }),
          );
          expect(result.data.shape).toEqual([2, length]);
          expect(result.sampleRate).toBeCloseTo(sampleRate, 3);
          expect(result).toMatchObject({ channels: ['-i x', 'Flat'], events });
          const errors = toRows(result).flatMap((row, channel) =>
            row.map((value, sample) => Math.abs(value - data[channel][sample])),
          );
          expect(Math.max(...errors)).toBeLessThan(101 / 2 ** (format === 'edf' ? 16 : 24));
        },
      ),
      { seed: 1, numRuns: 60 },
    );
  });

  const recordingWithGap = {
    data: [range(25).map((sample) => sample - 12), range(25).map((sample) => (sample === 3 ? 4000 : 0))],
    sampleRate: 10,
    channels: ['Eye', 'Status'],
    types: ['eog', 'status'] satisfies Recording['types'],
    events: [
      { onset: 0.3, duration: 0, label: '4000' },
      { onset: 7, duration: 0.2, label: 'after' },
    ],
    gaps: [{ sample: 13, duration: 5 }],
  };

  test.each([
    ['now', () => formatEdf(recordingWithGap)],
    ['by version 1', () => readFileSync(join(import.meta.dirname, '../fixtures/recording-v1.edf'))],
  ])('keeps gaps, types and trigger codes in a file written %s', (_, contents) => {
    const result = parseEdf(contents());
    expect(result).toMatchObject({
      types: recordingWithGap.types,
      events: recordingWithGap.events,
      gaps: [{ sample: 13, duration: expect.closeTo(5) }],
    });
    expect(toRows(result)).toEqual([
      recordingWithGap.data[0].map((value) => expect.closeTo(value)),
      recordingWithGap.data[1],
    ]);
  });

  test('throws INVALID_INPUT if recording is not an object', () => {
    expect(() => formatEdf('a.edf' as never)).toThrow(matchMiError('INVALID_INPUT', 'recording'));
  });

  test('round-trips a gap of zero duration', () => {
    const gaps = [
      { sample: 3, duration: 0 },
      { sample: 13, duration: 5 },
      { sample: 20, duration: 0 },
    ];
    expect(parseEdf(formatEdf({ ...recordingWithGap, gaps }))).toMatchObject({
      events: recordingWithGap.events,
      gaps: gaps.map(({ sample, duration }) => ({ sample, duration: expect.closeTo(duration) })),
    });
  });

  test.each([
    [{ data: [[1, Number.NaN]] }, /data\[0\]\[1\] is NaN/],
    [{ data: [[1e9, 0]] }, /"Cz" ranges from 0 to 1000000000/],
    [{ channels: ['A name of over sixteen letters'] }, /channels\[0\] must be at most 16/],
    [{ channels: ['EDF Annotations'] }, /channels\[0\]/],
    [{ channels: [] }, /1 rows, but channels has 0/],
    [{ events: [{ onset: 0, duration: 0, label: 'a\x14b' }] }, /events\[0\].label/],
  ])('rejects %j', (change, message) => {
    expect(() =>
      formatEdf({ data: [[1, 2]], sampleRate: 2, channels: ['Cz'], events: [], ...change }),
    ).toThrow(message);
  });
});
