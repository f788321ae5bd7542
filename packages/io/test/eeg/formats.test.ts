import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { Random, range, toNested } from '@mi/core';
import { type EegOptions, parseEeg } from '@mi/io';
import { readEeg } from '@mi/io/node';
import { describe, expect, test } from 'vitest';
import { createTemporaryDirectory } from '../../../../test/environment';
import { matchMiError } from '../../../../test/matchers';
import { buildBrainVision } from '../builders/brainvision';
import { concatenateParts, type FileSet, f32, MULTIPLEXED_SAMPLES, SAMPLE_ROWS } from '../builders/bytes';
import { buildGdf } from '../builders/edf';
import { buildMat5, buildMat73, createEeglabSet } from '../builders/eeglab';
import { buildXdf, type XdfStream } from '../builders/xdf';
import { matchClose } from '../helpers';

async function parseFileSet({ name, contents, companions }: FileSet, options?: EegOptions) {
  const recording = await parseEeg(name, contents, { companions, ...options });
  return { ...recording, data: toNested(recording.data) };
}

describe('parseEeg: GDF', () => {
  test.each([
    ['1.25', 'int16'],
    ['2.10', 'float32'],
    ['2.51', 'int16'],
  ] as const)('reads version %s with %s samples', async (version, type) => {
    expect(await parseFileSet({ name: 'a.gdf', contents: buildGdf(version, type) })).toMatchObject({
      data: SAMPLE_ROWS,
      sampleRate: 4,
      channels: ['C3', 'C4'],
      events: [
        { onset: 0.5, duration: 0.5, label: '769' },
        { onset: 1.25, duration: 0.25, label: '770' },
      ],
    });
  });

  test('rejects a truncated event table', async () => {
    await expect(parseEeg('a.gdf', buildGdf('2.10').subarray(0, -4))).rejects.toThrow(
      /truncated: the table of 2 events/,
    );
  });
});

describe('parseEeg: BrainVision', () => {
  const formats = ['INT_16', 'INT_32', 'IEEE_FLOAT_32', 'ASCII'] as const;
  test.each(
    formats.flatMap((format) => ['MULTIPLEXED', 'VECTORIZED'].map((order) => [format, order] as const)),
  )('reads %s samples in %s order', async (format, order) => {
    const files = buildBrainVision(format, order);
    expect(await parseFileSet(files)).toMatchObject({
      data: SAMPLE_ROWS,
      sampleRate: 4,
      positions: [matchClose([-Math.SQRT1_2, 0, Math.SQRT1_2]), matchClose([0, 1, 0])],
      events: [
        { onset: 0.5, duration: 0.5, label: 'Stimulus/S  1' },
        { onset: 1.25, label: 'Comment/zurück, los' },
      ],
    });
    expect((await parseFileSet(files, { start: 1, duration: 0.5, channels: ['C4'] })).data).toEqual([
      [50, 60],
    ]);
  });

  test("finds renamed companions, only in the header's directory", async () => {
    const directory = createTemporaryDirectory();
    const { contents, companions = {} } = buildBrainVision('INT_16');
    writeFileSync(
      join(directory, 'b.vhdr'),
      concatenateParts(contents.toString('latin1').replace('a.eeg', '../../elsewhere/a.eeg')),
    );
    await expect(readEeg(join(directory, 'b.vhdr'))).rejects.toThrow(/a.eeg is missing/);
    for (const [name, bytes] of Object.entries(companions))
      writeFileSync(join(directory, name.replace('a', 'B')), bytes);
    expect(toNested((await readEeg(join(directory, 'b.vhdr'))).data)).toEqual(SAMPLE_ROWS);
  });

  test('reads a later New Segment marker as a gap', async () => {
    const files = buildBrainVision('INT_16');
    const markers = concatenateParts(files.companions?.['a.vmrk'] ?? '', '\r\nMk4=New Segment,,7,1,0');
    const { gaps } = await parseFileSet({ ...files, companions: { ...files.companions, 'a.vmrk': markers } });
    expect(gaps).toEqual([{ sample: 6, duration: 0 }]);
  });

  test.each(['a.ahdr', 'a.vhdr'])(
    'drops the undeclared channel of a V-Amp set opened as %s',
    async (name) => {
      const { contents, companions = {} } = buildBrainVision('IEEE_FLOAT_32');
      const samples = f32(
        ...range(8).flatMap((sample) => [2 * SAMPLE_ROWS[0][sample], 2 * SAMPLE_ROWS[1][sample], 0]),
      );
      const header = concatenateParts(contents.toString('latin1').replace('a.vmrk', 'a.amrk'));
      const recording = await parseFileSet({
        name,
        contents: header,
        companions: { 'a.eeg': samples, 'a.amrk': companions['a.vmrk'] },
      });
      expect(recording.data).toEqual(SAMPLE_ROWS);
    },
  );

  test('rejects truncated vectorized data even with recover', async () => {
    const files = buildBrainVision('INT_16', 'VECTORIZED');
    const companions = { ...files.companions, 'a.eeg': new Uint8Array(28) };
    await expect(parseFileSet({ ...files, companions }, { recover: true })).rejects.toThrow(
      /a.eeg: file is truncated/,
    );
  });
});

describe('parseEeg: EEGLAB', () => {
  const name = 'a.set';
  const externalDataSet = createEeglabSet({ data: 'earlier-name.fdt' });
  const companions = { 'a.fdt': f32(...MULTIPLEXED_SAMPLES) };

  test.each([
    ['MAT 5', () => buildMat5({ EEG: [createEeglabSet()] })],
    ['MAT 5, compressed, one variable per field', () => buildMat5(createEeglabSet(), { compressed: true })],
    ['MAT 5 with .fdt', () => buildMat5({ EEG: [externalDataSet] })],
    ['MAT 7.3', () => buildMat73({ EEG: [createEeglabSet()] })],
    ['MAT 7.3 with .fdt, one variable per field', () => buildMat73(externalDataSet)],
  ])('reads %s', async (_, build) => {
    expect(await parseFileSet({ name, contents: await build(), companions })).toMatchObject({
      data: SAMPLE_ROWS,
      sampleRate: 4,
      channels: ['Fpz', 'Eye'],
      types: ['eeg', 'eog'],
      positions: [matchClose([0, 1, 0]), matchClose([-1, 0, 0])],
      events: [
        { onset: 0.5, duration: 0.5, label: 'größer' },
        { onset: 1.125, duration: 0, label: '7' },
      ],
    });
  });

  test.each([buildMat5, buildMat73])(
    'reads a set with a single numeric event and no channel names (%#)',
    async (build) => {
      const contents = await build(createEeglabSet({ chanlocs: null, event: [{ type: 12, latency: 2 }] }));
      expect(await parseFileSet({ name, contents })).toMatchObject({
        channels: ['EEG 000', 'EEG 001'],
        events: [{ onset: 0.25, label: '12' }],
      });
    },
  );

  test('finds the .fdt file of a gzip-compressed set', async () => {
    const contents = gzipSync(buildMat5(externalDataSet));
    expect((await parseFileSet({ name: 'a.set.gz', contents, companions })).data).toEqual(SAMPLE_ROWS);
  });

  test('concatenates trials with gaps between them', async () => {
    const contents = buildMat5(createEeglabSet({ pnts: 4, trials: 2 }));
    expect(await parseFileSet({ name, contents })).toMatchObject({
      data: SAMPLE_ROWS,
      gaps: [{ sample: 4, duration: 0 }],
    });
  });

  test('reads a boundary event as a gap', async () => {
    const contents = buildMat5(
      createEeglabSet({ event: [{ type: 'boundary', latency: 3.5, duration: 100 }] }),
    );
    expect(await parseFileSet({ name, contents })).toMatchObject({
      data: SAMPLE_ROWS,
      gaps: [{ sample: 3, duration: 0 }],
    });
  });

  test.each([
    ['a missing .fdt', () => buildMat5(externalDataSet), 'INVALID_FILE', 'earlier-name.fdt is missing'],
    [
      'a wrong sample count',
      () => buildMat5(createEeglabSet({ pnts: 1e12 })),
      'INVALID_FILE',
      /1000000000000 samples.*8 are stored/,
    ],
    [
      'an extreme compression ratio',
      () => buildMat5({ data: new Float32Array(5e6) }, { compressed: true }),
      'LIMIT_EXCEEDED',
      'decompressed size',
    ],
  ] as const)('rejects %s', async (_, build, code, message) => {
    await expect(parseEeg(name, build())).rejects.toEqual(matchMiError(code, message));
  });
});

describe('parseEeg: XDF', () => {
  const createEegStream = (
    timestamps: (number | undefined)[],
    overrides?: Partial<XdfStream>,
  ): XdfStream => ({
    name: 'Cap',
    type: 'EEG',
    sampleRate: 100,
    samples: timestamps.map((timestamp, sample) => [timestamp, [sample, 1]]),
    ...overrides,
  });
  const createMarkerStream = (samples: XdfStream['samples'], offsets?: XdfStream['offsets']) => ({
    name: 'Cues',
    type: 'Markers',
    sampleRate: 0,
    samples,
    offsets,
  });
  const parseStreams = (streams: XdfStream[], options?: EegOptions) =>
    parseFileSet({ name: 'a.xdf', contents: buildXdf(streams) }, options);

  test("converts the markers of another computer to the signal's clock", async () => {
    const description =
      '<channels><channel><label>A&amp;B</label></channel><channel><label>007</label><unit>millivolts</unit></channel></channels>';
    const offsets: XdfStream['offsets'] = [
      [500, -490],
      [505, -490],
      [510, -489.5],
      [515, -490],
      [520, -490],
    ];
    const recording = await parseStreams([
      createEegStream([10, undefined, undefined, undefined], { description }),
      createMarkerStream([[500.02, 'größer']], offsets),
    ]);
    expect(recording).toMatchObject({
      data: [
        [0, 1, 2, 3],
        [1000, 1000, 1000, 1000],
      ],
      sampleRate: 100,
      channels: ['A&B', '007'],
    });
    expect(recording.events).toEqual([{ onset: expect.closeTo(0.02, 6), duration: 0, label: 'größer' }]);
  });

  test('aligns a marker with its sample despite jitter and clock drift', async () => {
    const random = new Random(1);
    const timestamps = range(3000).map((sample) => sample / 99 + random.uniform(-0.02, 0.02));
    const { gaps, events } = await parseStreams([
      createEegStream(timestamps),
      createMarkerStream([[2900 / 99, 'late']]),
    ]);
    expect(gaps).toBeUndefined();
    expect(events[0].onset).toBeCloseTo(29, 2);
  });

  test('measures the gap across a clock reset', async () => {
    const timestamps = [
      ...range(500).map((sample) => 9000 + sample / 100),
      ...range(500).map((sample) => 20 + sample / 100),
    ];
    const offsets: XdfStream['offsets'] = [
      [9000, -8900],
      [9005, -8900],
      [20, 115],
      [25, 115],
    ];
    const { gaps, events } = await parseStreams([
      createEegStream(timestamps, { offsets }),
      createMarkerStream([[136, 'after']]),
    ]);
    expect(gaps).toEqual([{ sample: 500, duration: expect.closeTo(30, 6) }]);
    expect(events[0].onset).toBeCloseTo(36, 6);
  });

  test('requires stream if there are two EEG streams', async () => {
    const streams = [
      createEegStream([0, 0.01]),
      createEegStream([0, 0.01, 0.02], { name: 'Second' }),
      createEegStream([], { name: 'Empty' }),
    ];
    await expect(parseStreams(streams)).rejects.toEqual(
      matchMiError('AMBIGUOUS_INPUT', /stream to one of "Cap", "Second"$/),
    );
    expect((await parseStreams(streams, { stream: 'Second' })).data[0]).toEqual([0, 1, 2]);
  });

  test('selects one of two streams with the same name by its position', async () => {
    const streams = [createEegStream([0, 0.01]), createEegStream([0, 0.01, 0.02])];
    await expect(parseStreams(streams)).rejects.toThrow('"Cap#1", "Cap#2"');
    expect((await parseStreams(streams, { stream: 'Cap#2' })).data[0]).toEqual([0, 1, 2]);
  });

  test('reads a numeric marker stream with a nominal rate', async () => {
    const samples = [0, 1, 1, 0, 2].map((code, sample): XdfStream['samples'][0] => [sample / 100, [code]]);
    const { events } = await parseStreams([
      createEegStream(range(5).map((sample) => sample / 100)),
      { ...createMarkerStream(samples), sampleRate: 100 },
    ]);
    expect(events).toMatchObject([
      { onset: expect.closeTo(0.01), label: '1' },
      { onset: expect.closeTo(0.04), label: '2' },
    ]);
  });

  test('throws INVALID_FILE if all markers lie outside the recording', async () => {
    await expect(
      parseStreams([createEegStream([0, 0.01]), createMarkerStream([[1.7e9, 'go']])]),
    ).rejects.toEqual(matchMiError('INVALID_FILE', 'outside the recording'));
  });

  test('reads the complete chunks of a truncated file with recover', async () => {
    const contents = buildXdf([createEegStream([0, 0.01]), createMarkerStream([[0, 'a']])]).subarray(0, -3);
    await expect(parseEeg('a.xdf', contents)).rejects.toThrow(/truncated.*set recover/);
    expect((await parseEeg('a.xdf', contents, { recover: true })).data.shape).toEqual([2, 2]);
  });
});
