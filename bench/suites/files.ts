import { appendFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { mean, Random, type Recording, range, toNdArray } from '@mi/core';
import { readClips, readEeg, readSignalLog, writeEeg, writeVideo } from '@mi/io/node';
import { renderClip, simulateScenes } from '@mi/simulate';
import {
  type Benchmark,
  MEMORY_BOUND_TIMING,
  measureMilliseconds,
  type Row,
  runPeer,
  type Timing,
  withTemporaryDirectory,
} from '../harness';

const SAMPLE_RATE = 256;
const TIMING = { warmups: 1, repeats: 5 };
/** For peers that take seconds. */
const SLOW_PEER_TIMING = { warmups: 0, repeats: 3 };

interface Comparison {
  /** Describes the file. */
  description: string;
  path: string;
  peerName: string;
  /** A function of peers/files.py. */
  peerFunction: string;
  peerTiming?: Timing;
  dbc?: string;
}

function generateNoise(channelCount: number, seconds: number): Recording {
  const random = new Random(1);
  const data = new Float64Array(channelCount * seconds * SAMPLE_RATE);
  const noiseBlock = new Float64Array(60 * SAMPLE_RATE + 1).map(() => random.normal(0, 30));
  for (let offset = 0; offset < data.length; offset += noiseBlock.length)
    data.set(noiseBlock.subarray(0, data.length - offset), offset);
  return {
    data: toNdArray(data, [channelCount, seconds * SAMPLE_RATE]),
    sampleRate: SAMPLE_RATE,
    channels: range(channelCount).map((channel) => `E${channel + 1}`),
    events: range(Math.floor(seconds / 6)).map((trial) => ({
      onset: 6 * trial,
      duration: 4,
      label: 'trial',
    })),
  };
}

function writeCsv(path: string, seconds: number): void {
  const { data, channels } = generateNoise(16, 60);
  const lines = range(data.shape[1]).map((sample) =>
    channels.map((_, channel) => data.get(channel, sample).toFixed(3)).join(),
  );
  writeFileSync(path, `time,${channels.join()}\n`);
  for (let start = 0; start < seconds; start += 60) {
    appendFileSync(
      path,
      lines.map((line, sample) => `${(start + sample / SAMPLE_RATE).toFixed(4)},${line}\n`).join(''),
    );
  }
}

function computeMeanMagnitude(values: Float64Array): number {
  let total = 0;
  for (let index = 0; index < values.length; index++) total += Math.abs(values[index]);
  return total / values.length;
}

/** Times `readSignals`, which returns the signals, and the peer on the same file. */
async function compareReaders(
  { description, path, peerName, peerFunction, peerTiming = MEMORY_BOUND_TIMING, dbc }: Comparison,
  readSignals: () => Promise<Float64Array[]>,
): Promise<Row> {
  const milliseconds = await measureMilliseconds(readSignals, MEMORY_BOUND_TIMING);
  const magnitude = mean((await readSignals()).map(computeMeanMagnitude));
  const settings = { path, timing: peerTiming, ...(dbc && { dbc }) };
  const peer = await runPeer<{ milliseconds: number; magnitude: number }>('files', peerFunction, settings);
  return {
    work: `Read ${Math.round(statSync(path).size / 1e6)} MB of ${description}`,
    milliseconds,
    peer: { name: peerName, milliseconds: peer.milliseconds },
    note: `mean magnitude differs by ${Math.abs(magnitude / peer.magnitude - 1).toExponential(0)}`,
  };
}

function compareEegReaders(description: string, path: string): Promise<Row> {
  const peerName = path.endsWith('.csv') ? 'pandas' : 'MNE';
  const comparison = { description, path, peerName, peerFunction: `read_with_${peerName.toLowerCase()}` };
  return compareReaders(comparison, async () => [(await readEeg(path)).data.data]);
}

function compareLogReaders(comparison: Comparison): Promise<Row> {
  const { path, dbc } = comparison;
  return compareReaders(comparison, async () => Object.values((await readSignalLog(path, { dbc })).signals));
}

/** Creates a benchmark whose files are in a temporary directory. */
function createFileBenchmark(name: string, measure: (directory: string) => Promise<Row[]>): Benchmark {
  return {
    name: `files/${name}`,
    async *run() {
      yield* await withTemporaryDirectory(measure);
    },
  };
}

function createCanBenchmark(format: string, extension: string): Benchmark {
  return createFileBenchmark(`can-${extension}`, async (directory) => {
    const [path, dbc] = [join(directory, `frames.${extension}`), join(directory, 'frames.dbc')];
    const { frameCount } = await runPeer<{ frameCount: number }>('files', 'write_can_log', { path, dbc });
    const peer =
      extension === 'mf4'
        ? { peerName: 'asammdf', peerFunction: 'decode_with_asammdf' }
        : { peerName: 'python-can + cantools', peerFunction: 'decode_with_cantools' };
    const description = `${format}, ${frameCount.toLocaleString('en-US')} CAN frames`;
    return [await compareLogReaders({ description, path, dbc, peerTiming: SLOW_PEER_TIMING, ...peer })];
  });
}

export const benchmarks: Benchmark[] = [
  createFileBenchmark('edf', async (directory) => {
    const [shortPath, longPath] = [join(directory, 'short.edf'), join(directory, 'long.edf')];
    await writeEeg(shortPath, generateNoise(64, 610));
    await writeEeg(longPath, generateNoise(64, 6100));
    const milliseconds = await measureMilliseconds(() => readEeg(longPath, { start: 3000, duration: 60 }));
    return [
      await compareEegReaders('EDF, 64 channels', shortPath),
      await compareEegReaders('EDF, 64 channels', longPath),
      { work: 'Read one minute from the middle of 200 MB of EDF', milliseconds },
    ];
  }),
  createFileBenchmark('bdf', async (directory) => {
    const path = join(directory, 'recording.bdf');
    const recording = generateNoise(64, 1020);
    const milliseconds = await measureMilliseconds(() => writeEeg(path, recording), TIMING);
    return [await compareEegReaders('BDF, 64 channels', path), { work: 'Write 50 MB of BDF', milliseconds }];
  }),
  createFileBenchmark('csv', async (directory) => {
    const [shortPath, longPath] = [join(directory, 'short.csv'), join(directory, 'long.csv')];
    writeCsv(shortPath, 300);
    writeCsv(longPath, 3120);
    return [
      await compareEegReaders('CSV, 16 channels', shortPath),
      await compareEegReaders('CSV, 16 channels', longPath),
    ];
  }),
  createCanBenchmark('candump', 'log'),
  createCanBenchmark('ASC', 'asc'),
  createCanBenchmark('BLF', 'blf'),
  createCanBenchmark('MF4', 'mf4'),
  createFileBenchmark('video', async (directory) => {
    const path = join(directory, 'video.mp4');
    const scene = renderClip(simulateScenes({ count: 1 })[0], { frames: 40, size: 224 });
    await writeVideo(
      path,
      range(30).map(() => scene),
      { frameRate: 10 },
    );
    const spans = range(100).map((start) => ({ start, duration: 3 }));
    const milliseconds = await measureMilliseconds(
      () => readClips(path, spans, { frames: 16, size: 112 }),
      TIMING,
    );
    return [{ work: '100 clips of 16 x 112 x 112 from 2 min of H.264 at 224 x 224, 10 fps', milliseconds }];
  }),
];
