import { join } from 'node:path';
import { type NdArray, Random, type Recording, range, rowsOf, toNdArray } from '@mi/core';
import {
  bandCovariances,
  bandpass,
  cleanRecording,
  computeMorletPower,
  EegDecoder,
  Fbcsp,
  Ica,
  type IcaMethod,
  PAPER_BANDS,
  resample,
  TangentSpace,
  welch,
} from '@mi/eeg-dsp';
import { readEeg } from '@mi/io/node';
import { type Benchmark, MEMORY_BOUND_TIMING, measureMilliseconds, type Row, runPeer } from '../harness';

const SAMPLE_RATE = 256;
const ICA_TOLERANCE = 1e-5;
const ICA_MAX_ITERATION_COUNT = 500;
const BAND = { lowHz: 1, highHz: 49 };
const SINGLE_RUN = { warmups: 0, repeats: 1 };

interface PeerTiming {
  name: string;
  milliseconds: number;
  /** The times of the slower candidates. */
  others: string[];
}

/** Generates noise with an EEG-like spectrum, in microvolts. */
function generateColoredNoise(length: number, seed = 1): Float64Array {
  const random = new Random(seed);
  const values = new Float64Array(length);
  for (let index = 1; index < length; index++)
    values[index] = 0.95 * values[index - 1] + random.uniform(-10, 10);
  return values;
}

const createChannelNames = (channelCount: number) => range(channelCount).map((channel) => `E${channel}`);

function toRecording(values: Float64Array, channelCount: number): Recording {
  return {
    data: toNdArray(values, [channelCount, values.length / channelCount]),
    sampleRate: SAMPLE_RATE,
    channels: createChannelNames(channelCount),
    events: [],
  };
}

function generateEpochs(trialCount: number, channelCount: number) {
  return {
    data: toNdArray(generateColoredNoise(trialCount * channelCount * 768), [trialCount, channelCount, 768]),
    sampleRate: SAMPLE_RATE,
    channels: createChannelNames(channelCount),
    labels: range(trialCount).map((trial) => String(trial % 4)),
  };
}

/** Mixes sources by a seeded Gaussian matrix. */
function mixSources(sources: Float64Array[]): { recording: Recording; mixing: NdArray } {
  const [sourceCount, sampleCount] = [sources.length, sources[0].length];
  const random = new Random(2);
  const mixing = toNdArray(
    new Float64Array(sourceCount * sourceCount).map(() => random.normal()),
    [sourceCount, sourceCount],
  );
  const recording = toRecording(new Float64Array(sourceCount * sampleCount), sourceCount);
  for (const [channel, row] of rowsOf(recording.data).entries()) {
    for (const [index, source] of sources.entries()) {
      const weight = mixing.get(channel, index);
      for (let sample = 0; sample < sampleCount; sample++) row[sample] += weight * source[sample];
    }
  }
  return { recording, mixing };
}

/** Mixes ten Laplace and five uniform sources. */
function generateKnownMixture(sampleCount: number) {
  const random = new Random(3);
  const drawLaplace = () => Math.log((1 - random.uniform()) / (1 - random.uniform()));
  return mixSources(
    range(15).map((source) =>
      new Float64Array(sampleCount).map(() => (source < 10 ? drawLaplace() : random.uniform(-2, 2))),
    ),
  );
}

/** Mixes colored sources whose amplitudes change each second, and whose variances fall as 1 / rank. */
function generateModulatedMixture(channelCount: number, seconds: number): Recording {
  const random = new Random(4);
  const sources = range(channelCount).map((source) => {
    const gains = range(seconds).map(() => Math.exp(0.4 * random.normal()) / Math.sqrt(source + 1));
    return generateColoredNoise(seconds * SAMPLE_RATE, source + 1).map(
      (value, sample) => value * gains[Math.floor(sample / SAMPLE_RATE)],
    );
  });
  return mixSources(sources).recording;
}

const formatScalingRatio = (ratio: number) => `${ratio.toFixed(1)} times the time of a tenth`;

/** Creates the benchmark of an operation on a recording, whose result the peer must reproduce. */
function createSignalBenchmark(
  name: string,
  { channelCount, minutes, ...row }: Pick<Row, 'work' | 'target'> & { channelCount: number; minutes: number },
  operation: (recording: Recording) => NdArray,
  settings = {},
): Benchmark {
  return {
    name: `eeg/${name}`,
    async *run() {
      const [recording, shortRecording] = [minutes, minutes / 10].map((durationMinutes) =>
        toRecording(generateColoredNoise(channelCount * durationMinutes * 60 * SAMPLE_RATE), channelCount),
      );
      const milliseconds = await measureMilliseconds(() => operation(recording), MEMORY_BOUND_TIMING);
      const scalingRatio =
        milliseconds / (await measureMilliseconds(() => operation(shortRecording), MEMORY_BOUND_TIMING));
      const { error, ...peer } = await runPeer<PeerTiming & { error: number }>(
        'eeg',
        `time_${name}`,
        { sample_rate: SAMPLE_RATE, timing: MEMORY_BOUND_TIMING, ...settings },
        { data: recording.data, ours: operation(recording) },
      );
      const note = [
        `differs by ${error.toExponential(0)}`,
        formatScalingRatio(scalingRatio),
        ...peer.others,
      ].join('; ');
      yield {
        ...row,
        work: `${row.work}, ${channelCount} channels x ${minutes} min`,
        milliseconds,
        peer,
        note,
      };
    },
  };
}

function createIcaBenchmark(method: IcaMethod, work: string, target: number): Benchmark {
  return {
    name: `eeg/${method}`,
    async *run() {
      const [{ recording, mixing }, shortMixture] = [128_000, 12_800].map(generateKnownMixture);
      const fitIca = (input: Recording) => Ica.fit(input, { method, tolerance: ICA_TOLERANCE });
      const milliseconds = await measureMilliseconds(() => fitIca(recording));
      const scalingRatio = milliseconds / (await measureMilliseconds(() => fitIca(shortMixture.recording)));
      const arrays = { data: recording.data, mixing, ours: fitIca(recording).unmixing };
      const { amari, ourAmari, ...peer } = await runPeer<PeerTiming & { amari: number; ourAmari: number }>(
        'eeg',
        `time_${method}`,
        { tolerance: ICA_TOLERANCE },
        arrays,
      );
      const note = `Amari distance ${ourAmari.toFixed(4)} against ${amari.toFixed(4)}; ${formatScalingRatio(scalingRatio)}`;
      yield { work: `${work}, 15 x 128,000`, milliseconds, peer, target, note };
    },
  };
}

const recordedIca: Benchmark = {
  name: 'eeg/ica-64',
  async *run() {
    if (!process.env.MI_DATA) return;
    const recording = bandpass(
      await readEeg(join(process.env.MI_DATA, 'eeg/physionet-mi/S001R04.edf')),
      BAND,
    );
    const fitIca = () => Ica.fit(recording, { tolerance: ICA_TOLERANCE });
    const milliseconds = await measureMilliseconds(fitIca, { warmups: 1, repeats: 3 });
    const { report, unmixing } = fitIca();
    const { loss, ourLoss, iterations, ...peer } = await runPeer<
      PeerTiming & Record<'loss' | 'ourLoss' | 'iterations', number>
    >('eeg', 'time_recorded_infomax', { tolerance: ICA_TOLERANCE }, { data: recording.data, ours: unmixing });
    const note = `${report.iterations} iterations against ${iterations}; loss ${ourLoss.toFixed(3)} against ${loss.toFixed(3)}`;
    yield {
      work: `Extended Infomax, recorded EEG, ${recording.data.shape.join(' x ')}`,
      milliseconds,
      peer,
      target: 5,
      note,
    };
  },
};

const denseCleaning: Benchmark = {
  name: 'eeg/clean-256',
  async *run() {
    const recording = generateModulatedMixture(256, 300);
    let ica: Ica | undefined;
    const milliseconds = await measureMilliseconds(
      () => ({ ica } = cleanRecording(recording, { mainsHz: 50 })),
      SINGLE_RUN,
    );
    const { components, report } = ica as Ica;
    const settings = {
      sample_rate: SAMPLE_RATE,
      component_count: components,
      tolerance: ICA_TOLERANCE,
      max_iteration_count: ICA_MAX_ITERATION_COUNT,
    };
    const peer = await runPeer<PeerTiming>('eeg', 'time_cleaning', settings, {
      data: recording.data,
    });
    const note = [
      `${components} components`,
      `${report.iterations} iterations`,
      report.stopReason,
      ...peer.others,
    ].join('; ');
    yield { work: 'Cleaning, 256 channels x 5 min', milliseconds, peer, target: 5, note };
  },
};

const fbcsp: Benchmark = {
  name: 'eeg/fbcsp',
  async *run() {
    const [epochs, fewerEpochs] = [300, 30].map((trialCount) => generateEpochs(trialCount, 16));
    const computeFeatures = (input: typeof epochs) => Fbcsp.fitTransform(input, { preset: 'paper' }).features;
    const milliseconds = await measureMilliseconds(() => computeFeatures(epochs));
    const scalingRatio = milliseconds / (await measureMilliseconds(() => computeFeatures(fewerEpochs)));
    const arrays = {
      data: epochs.data,
      labels: { data: Int32Array.from(epochs.labels, Number), shape: [300] },
      ours: computeFeatures(epochs),
    };
    const { error, ...peer } = await runPeer<PeerTiming & { error: number }>(
      'eeg',
      'time_fbcsp',
      { sample_rate: SAMPLE_RATE, bands: PAPER_BANDS },
      arrays,
    );
    const note = `differs by ${error.toExponential(0)}; ${formatScalingRatio(scalingRatio)}`;
    yield { work: 'FBCSP fit and features, 300 x 16 x 768', milliseconds, peer, target: 2, note };
  },
};

const tangentSpace: Benchmark = {
  name: 'eeg/tangent-space',
  async *run() {
    const recording = generateModulatedMixture(64, 600);
    const data = { data: recording.data.data, shape: [200, 64, 768], stride: [768, 200 * 768, 1] };
    const covariances = bandCovariances({ ...recording, data, labels: [] }, { bands: [[8, 30]] });
    // These are pyRiemann's defaults, which are stricter than ours.
    const computeFeatures = () =>
      TangentSpace.fit(covariances, { shrinkage: 0, tolerance: 1e-8 }).transform(covariances);
    const milliseconds = await measureMilliseconds(computeFeatures, { warmups: 1, repeats: 3 });
    const { error, ...peer } = await runPeer<PeerTiming & { error: number }>(
      'eeg',
      'time_tangent_space',
      {},
      { covariances: covariances.data, ours: computeFeatures() },
    );
    yield {
      work: 'Tangent space fit and features, 200 x 64 x 64',
      milliseconds,
      peer,
      target: 2,
      note: `differs by ${error.toExponential(0)}`,
    };
  },
};

const morlet: Benchmark = {
  name: 'eeg/morlet',
  async *run() {
    const epochs = generateEpochs(100, 32);
    const frequenciesHz = range(20).map((index) => 4 + 2 * index);
    const computePower = () => computeMorletPower(epochs, { frequenciesHz }).power;
    const milliseconds = await measureMilliseconds(computePower, { warmups: 1, repeats: 3 });
    const settings = { sample_rate: SAMPLE_RATE, frequencies: frequenciesHz };
    const { error, ...peer } = await runPeer<PeerTiming & { error: number }>('eeg', 'time_morlet', settings, {
      data: epochs.data,
      ours: computePower(),
    });
    yield {
      work: 'Morlet power at 20 frequencies, 100 x 32 x 768',
      milliseconds,
      peer,
      target: 2,
      note: `differs by ${error.toExponential(0)}`,
    };
  },
};

const liveDecision: Benchmark = {
  name: 'eeg/decision',
  async *run() {
    for (const channelCount of [16, 64]) {
      const events = range(40).map((trial) => ({ label: 'ab'[trial % 2], onset: 3 * trial, duration: 0 }));
      const recording = { ...generateModulatedMixture(channelCount, 120), events };
      const saved = EegDecoder.fit([{ recording }], { start: 0, end: 3 }).toJSON();
      // Every kind of feature gets a weight, which is the slowest case.
      const stream = EegDecoder.fromJSON({
        ...saved,
        classifiers: saved.classifiers.map((classifier) => ({ ...classifier, scale: 1 })),
      }).stream();
      let start = 0;
      const pushStep = () => {
        start = (start + 64) % (100 * SAMPLE_RATE);
        stream.push(rowsOf(recording.data).map((row) => row.subarray(start, start + 64)));
      };
      yield {
        work: `One live decision, ${channelCount} channels x 3 s`,
        milliseconds: await measureMilliseconds(pushStep, { warmups: 100, repeats: 101 }),
      };
    }
  },
};

const ONE_HOUR_RECORDING = { channelCount: 16, minutes: 60 };

export const benchmarks: Benchmark[] = [
  createSignalBenchmark(
    'fir',
    { work: '1-49 Hz FIR', channelCount: 19, minutes: 50, target: 2 },
    (input) => bandpass(input, BAND).data,
  ),
  createSignalBenchmark(
    'iir',
    { work: 'Zero-phase IIR', ...ONE_HOUR_RECORDING, target: 2 },
    (input) => bandpass(input, { ...BAND, method: 'iir' }).data,
  ),
  createSignalBenchmark(
    'welch',
    { work: 'Welch spectrum', ...ONE_HOUR_RECORDING, target: 2 },
    (input) => welch(input).power,
  ),
  createSignalBenchmark(
    'resample',
    { work: 'Resampling to 160 Hz', ...ONE_HOUR_RECORDING },
    (input) => resample(input, { sampleRate: 160 }).data,
    { target_rate: 160 },
  ),
  createIcaBenchmark('fastica', 'FastICA', 2),
  createIcaBenchmark('infomax', 'Extended Infomax', 5),
  recordedIca,
  denseCleaning,
  fbcsp,
  tangentSpace,
  morlet,
  liveDecision,
];
