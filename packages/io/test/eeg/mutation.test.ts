import { range } from '@mi/core';
import { parseEeg } from '@mi/io';
import { expect, test } from 'vitest';
import { buildBrainVision } from '../builders/brainvision';
import { concatenateParts, type FileSet, f32, MULTIPLEXED_SAMPLES } from '../builders/bytes';
import { buildEdf, buildGdf, EDF_SIGNALS, formatRecordTime } from '../builders/edf';
import { buildMat5, buildMat73, createEeglabSet } from '../builders/eeglab';
import { buildXdf } from '../builders/xdf';
import { expectOnlyMiErrors, MUTATION_COUNT } from '../helpers';

const annotations = [`${formatRecordTime(0)}+0.5\x151\x14go\x14\0`, formatRecordTime(5)];
const status = { ...EDF_SIGNALS[1], label: 'Status', records: [[0], [3]] };
const xdf = buildXdf([
  {
    name: 'Cap',
    type: 'EEG',
    sampleRate: 4,
    samples: range(8).map((sample) => [sample / 4, [1, 2]]),
    offsets: [
      [0, 1],
      [5, 1],
    ],
  },
  { name: 'Cues', type: 'Markers', sampleRate: 0, samples: [[1.5, 'go']] },
]);
const table = [
  '%Sample Rate = 100 Hz',
  'time,Fz (mV),Cz,marker',
  ...range(8).map((row) => `0.0${row},1.5,-2,${row % 3}`),
];
const openBci = [
  '%OpenBCI',
  '%Sample Rate = 250 Hz',
  ...range(4).map((row) => `${row}, 1.5, 2, 3, 4, 12:00:00.00${2 * row}`),
];

const FILES: [string, FileSet][] = [
  ['EDF+D', { name: 'a.edf', contents: buildEdf({ signals: EDF_SIGNALS, annotations, variant: 'EDF+D' }) }],
  ['BDF', { name: 'a.bdf', contents: buildEdf({ signals: [EDF_SIGNALS[0], status], isBdf: true }) }],
  ['GDF 1', { name: 'a.gdf', contents: buildGdf('1.25') }],
  ['GDF 2', { name: 'a.gdf', contents: buildGdf('2.51', 'float32') }],
  ['BrainVision', buildBrainVision('INT_16')],
  ['BrainVision text', buildBrainVision('ASCII', 'VECTORIZED')],
  [
    'MAT 5',
    {
      name: 'a.set',
      contents: buildMat5({ EEG: [createEeglabSet({ data: 'a.fdt' })] }),
      companions: { 'a.fdt': f32(...MULTIPLEXED_SAMPLES) },
    },
  ],
  [
    'compressed MAT 5',
    { name: 'a.set', contents: buildMat5({ EEG: [createEeglabSet()] }, { compressed: true }) },
  ],
  ['MAT 7.3', { name: 'a.set', contents: await buildMat73({ EEG: [createEeglabSet()] }) }],
  ['XDF', { name: 'a.xdf', contents: xdf }],
  ['CSV', { name: 'a.csv', contents: concatenateParts(table.join('\n')) }],
  ['OpenBCI', { name: 'a.txt', contents: concatenateParts(openBci.join('\n')) }],
];

test.each(FILES)(
  'parseEeg returns a valid recording or throws MiError for mutated %s',
  async (format, { name, contents, companions }) => {
    // h5wasm leaks stack space on each error, and fails after about 2,000.
    const roundCount = format === 'MAT 7.3' ? Math.min(MUTATION_COUNT / 4, 1000) : MUTATION_COUNT;
    async function parseMutated(files: Record<string, Uint8Array>, round: number) {
      const {
        data,
        channels,
        sampleRate,
        events,
        gaps = [],
      } = await parseEeg(name, files[name], { companions: files, recover: round % 4 === 0 });
      expect(data.shape).toEqual([channels.length, data.data.length / channels.length]);
      const times = [
        ...events.flatMap(({ onset, duration }) => [onset, duration]),
        ...gaps.map(({ duration }) => duration),
      ];
      expect([sampleRate, ...times].filter((value) => !(value >= 0 && value < Infinity))).toEqual([]);
    }
    await expectOnlyMiErrors({ ...companions, [name]: contents }, parseMutated, roundCount);
    // The errors must not leave the parser unusable.
    expect((await parseEeg(name, contents, { companions })).data.size).toBeGreaterThan(0);
  },
);
