import { Random, range, toNested } from '@mi/core';
import { type EegOptions, parseEeg } from '@mi/io';
import { describe, expect, test } from 'vitest';
import { expectClose, matchMiError } from '../../../../test/matchers';

async function parseLines(lines: string[], options?: EegOptions) {
  const recording = await parseEeg('a.csv', Buffer.from(lines.join('\n')), options);
  return { ...recording, data: toNested(recording.data) };
}

const OPENBCI_PREAMBLE = ['%OpenBCI Raw EEG Data', '%Number of channels = 2', '%Sample Rate = 250.0 Hz'];

describe('parseEeg: text', () => {
  const OPENBCI_LINES = [
    ...OPENBCI_PREAMBLE,
    'Sample Index, EXG Channel 0, EXG Channel 1, Accel Channel 0, Other, Timestamp, Marker Channel, Timestamp (Formatted)',
    ...range(4).map(
      (row) =>
        `${row}, 6000${row}.5, -1, 0.04, 0, ${1.7e9 + row / 250}, ${row === 2 ? '3.0' : '0.0'}, 2023-11-14 22:13:20.000`,
    ),
  ];

  test('reads the electrodes and markers of an OpenBCI file', async () => {
    expect(await parseLines(OPENBCI_LINES)).toMatchObject({
      sampleRate: 250,
      channels: ['EXG Channel 0', 'EXG Channel 1'],
      data: [
        [60000.5, 60001.5, 60002.5, 60003.5],
        [-1, -1, -1, -1],
      ],
      events: [{ onset: 0.008, duration: 0, label: '3' }],
    });
  });

  test('reads an accelerometer column that channels selects', async () => {
    expect(await parseLines(OPENBCI_LINES, { channels: ['Accel Channel 0'] })).toMatchObject({
      types: ['other'],
      units: [''],
    });
  });

  test('finds no gaps in a headerless OpenBCI file whose samples arrive in bursts', async () => {
    const rows = range(2000).map(
      (row) => `${row % 256}, ${row}.25, 2.5, 0.1, 0.2, 0.3, ${1.7e12 + 480 * Math.ceil((row + 1) / 120)}`,
    );
    const recording = await parseLines([...OPENBCI_PREAMBLE, ...rows]);
    expect(recording).toMatchObject({ sampleRate: 250, channels: ['EXG Channel 0', 'EXG Channel 1'] });
    expect(recording.gaps).toBeUndefined();
    expect(recording.data[0][1999]).toBe(1999.25);
  });

  test('reads a lost Muse packet as a gap', async () => {
    const receivedSamples = range(1500).filter((sample) => sample < 600 || sample >= 612);
    const rows = receivedSamples.map(
      (sample) => `${(1.7e9 + sample / 256.1).toFixed(3)},1.5,2,3,${sample === 1024 ? 2 : 0}`,
    );
    expect(await parseLines(['timestamps,TP9,AF7,Right AUX,Marker0', ...rows])).toMatchObject({
      sampleRate: 256,
      types: ['eeg', 'eeg', 'other'],
      gaps: [{ sample: 600, duration: expect.closeTo(12 / 256, 3) }],
      events: [{ onset: expect.closeTo(4, 3), label: '2' }],
    });
  });

  test('reads a no-break space in a marker as a space', async () => {
    const { events } = await parseLines(['time,Cz,label', '0,1.5,turn left', '0.01,2,turn\u00a0left']);
    expect(events).toMatchObject([{ label: 'turn left' }]);
  });

  test('snaps the unconverged rate of a Muse to 256 Hz', async () => {
    const rows = range(40).map((sample) => `${sample / 270},1,2`);
    expect((await parseLines(['timestamps,TP9,TP10', ...rows])).sampleRate).toBe(256);
    expect((await parseLines(['timestamps,tp9,tp10', ...rows])).sampleRate).toBe(256);
    expect((await parseLines(['timestamps,C3,C4', ...rows])).sampleRate).toBe(270);
  });

  test("reads Mind Monitor's marker-only rows as events", async () => {
    const formatTime = (row: number) => `2024-01-31 10:00:00.${String(4 * row).padStart(3, '0')}`;
    const rows = range(60).map((row) => `${formatTime(row)},0.5,${800 + row},`);
    expect(
      await parseLines([
        'TimeStamp,Alpha_TP9,RAW_TP9,Elements',
        ...rows.toSpliced(10, 0, `${formatTime(10)},,,/muse/elements/blink`),
      ]),
    ).toMatchObject({
      channels: ['RAW_TP9'],
      sampleRate: 250,
      data: [range(60).map((row) => 800 + row)],
      events: [{ onset: 0.04, label: '/muse/elements/blink' }],
    });
  });

  test.each([
    [['time,Fz,Cz,label', '0,1.5,2,', '0.01,3,4,left', '0.02,5,6,left']],
    [
      [
        'Subject 1',
        '',
        'Time (ms);Fz [mV];Cz (µV);Label',
        '0;0,0015;2;',
        '10;0,003;4;left',
        '',
        '20;0,005;6;left',
      ],
    ],
    [['# Sampling rate: 100 Hz', 'index\tFz\tCz\tevent', '0\t1.5\t2\t0', '1\t3\t4\tleft', '2\t5\t6\tleft']],
    [
      [
        'timestamp,Fz,Cz,subject,marker',
        '1700000000000,1.5,2,s1,',
        '1700000000010,3,4,s1,left',
        '1700000000020,5,6,s1,left',
      ],
    ],
  ])('reads the same recording despite titles, units and other separators (%#)', async (lines) => {
    expect(await parseLines(lines)).toMatchObject({
      sampleRate: 100,
      channels: ['Fz', 'Cz'],
      data: [
        [1.5, 3, 5],
        [2, 4, 6],
      ],
      events: [{ onset: 0.01, duration: expect.closeTo(0.02, 9), label: 'left' }],
    });
  });

  test('measures an unusual rate from jittered times', async () => {
    const random = new Random(1);
    const rows = range(5000).map((row) => `${row / 173.61 + random.uniform(0, 0.02)},1`);
    const { gaps, sampleRate } = await parseLines(['time,Fz', ...rows]);
    expect(gaps).toBeUndefined();
    expect(sampleRate).toBeCloseTo(173.61, 1);
  });

  test('converts a time column in minutes', async () => {
    const rows = range(100).map((row) => `${row / 250 / 60},1`);
    expect((await parseLines(['time (min),Fz', ...rows])).sampleRate).toBe(250);
  });

  test('takes the rate and the unit as options', async () => {
    expect(await parseLines(['Fz', '0.5', '0.25'], { sampleRate: 128, unit: 'mV' })).toMatchObject({
      sampleRate: 128,
      data: [[500, 250]],
    });
  });

  const formatWaveforms = (row: number, separator = ',') =>
    range(4)
      .map((channel) => (20 * Math.sin(row + channel)).toFixed(6))
      .join(separator);
  const countEegChannels = ({ types = [] }: { types?: string[] }) =>
    types.filter((type) => type === 'eeg').length;

  test('excludes the counter and the Unix time of a table without a header', async () => {
    const recording = await parseLines(
      range(300).map((row) => `${row % 256},${formatWaveforms(row)},,${1.6e12 + 4 * row}`),
    );
    expect([recording.sampleRate, recording.channels.length]).toEqual([250, 4]);
  });

  const buildBrainFlowLines = (auxiliaryCount: number) =>
    range(400).map((row) =>
      [
        row % 256,
        formatWaveforms(row, '\t'),
        ...Array(auxiliaryCount).fill(0),
        1.6e9 + row / 200,
        { 100: 1, 300: 2 }[row] ?? 0,
      ]
        .map((value) => (typeof value === 'number' ? value.toFixed(6) : value))
        .join('\t'),
    );

  test('reads the electrodes and markers of a known BrainFlow board', async () => {
    const { channels, events } = await parseLines(buildBrainFlowLines(8));
    expect(channels).toHaveLength(4);
    expect(events).toMatchObject([
      { onset: 0.5, label: '1' },
      { onset: 1.5, label: '2' },
    ]);
  });

  test('requires channels for an unknown BrainFlow board', async () => {
    await expect(parseLines(buildBrainFlowLines(3))).rejects.toEqual(
      matchMiError('AMBIGUOUS_INPUT', 'set channels'),
    );
    expect(await parseLines(buildBrainFlowLines(3), { channels: ['column 2'] })).toMatchObject({
      sampleRate: 200,
      events: { length: 2 },
    });
  });

  test('does not classify counters and device state as EEG', async () => {
    const rows = range(512).map(
      (row) => `${5e9 + 31_250 * (row >> 3)},${row >> 3},1,0,${row % 2},${formatWaveforms(row)}`,
    );
    const recording = await parseLines([
      'timestamp,sequence,battery,flags,toggle,EEG-ch1,EEG-ch2,EEG-ch3,EEG-ch4',
      ...rows,
    ]);
    expect([recording.sampleRate, countEegChannels(recording)]).toEqual([256, 4]);
  });

  test('reads a condition column as events', async () => {
    expect(await parseLines(['time,Fz,Cz,condition', '0,1.5,2.5,1', '0.004,1.1,2.2,2'])).toMatchObject({
      channels: ['Fz', 'Cz'],
      events: [{ label: '1' }, { label: '2' }],
    });
  });

  test("labels Emotiv's markers by their values", async () => {
    const rows = range(1000).map(
      (row) => `${1.6e9 + row / 128},${row % 128},1.5,${{ 256: '1,1,8', 768: '2,1,9' }[row] ?? ',,'},4`,
    );
    const { events } = await parseLines([
      'Timestamp,EEG.Counter,EEG.AF3,MarkerIndex,MarkerType,MarkerValueInt,CQ.AF3',
      ...rows,
    ]);
    expect(events).toMatchObject([
      { onset: 2, label: '8' },
      { onset: 6, label: '9' },
    ]);
  });

  test('reads a unit in full-width parentheses', async () => {
    expect(await parseLines(['time,Fz （mV）', '0,0.04', '0.004,0.04'])).toMatchObject({
      channels: ['Fz'],
      data: [[40, 40]],
    });
  });

  test('reads a rate that is padded with dots', async () => {
    expect((await parseLines(['samplerate..= 250.000', 'FZ, C3', '1.5,2', '3,4'])).sampleRate).toBe(250);
  });

  test('reads samples and markers from many chunks', async () => {
    const rows = range(60_000).map((row) => `${row / 250},${row / 8},${-row},${row === 59_000 ? 'go' : ''}`);
    const { data, events } = await parseLines(['time,Fz,Cz,marker', ...rows]);
    expectClose(data, [range(60_000).map((row) => row / 8), range(60_000).map((row) => -row)], {
      tolerance: 0,
    });
    expect(events).toEqual([{ onset: 236, duration: 0, label: 'go' }]);
  });

  test.each([
    ['a missing rate', ['Fz,Cz', '1,2', '3,4'], {}, 'AMBIGUOUS_INPUT', 'no time column; set sampleRate'],
    [
      'an unknown time unit',
      ['time,Fz', '0,1', '4,2', '8,3'],
      {},
      'AMBIGUOUS_INPUT',
      '"time" is not in seconds',
    ],
    ['decreasing times', ['time,Fz', '0.02,1', '0.01,2', '0,3'], {}, 'INVALID_FILE', 'decrease'],
    [
      'a truncated row',
      ['time,Fz,Cz', '0,1,2', '0.01,3,4', '0.02,5'],
      {},
      'INVALID_FILE',
      'line 4: column "Cz" has no value; set recover',
    ],
    [
      'text in a signal',
      ['time,Fz', '0,1', '0.01,oops', '0.02,3'],
      {},
      'INVALID_FILE',
      'line 3: "oops" in column "Fz"',
    ],
    [
      'a table without signals',
      ['time,label', '0,a', '0.01,b'],
      {},
      'INSUFFICIENT_DATA',
      'no column holds a signal',
    ],
    [
      'a header that is wider than the rows',
      ["AF3,MARKERS['a','b'],Quality", '1,0,9', '2,0,9'],
      { sampleRate: 128 },
      'INVALID_FILE',
      '4 names, but the rows have 3',
    ],
    [
      'a rate that contradicts the times',
      ['time,Fz', ...range(9).map((row) => `10:00:0${row},1`)],
      { sampleRate: 256 },
      'INVALID_FILE',
      '(256 Hz) contradicts',
    ],
  ] as const)('rejects %s', async (_, lines, options, code, message) => {
    await expect(parseLines([...lines], options)).rejects.toEqual(matchMiError(code, message));
  });
});
