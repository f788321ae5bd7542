import { getShape, Random, range, toNested } from '@mi/core';
import { Asr, EegDecoder, Fbcsp, Ica, TangentSpace } from '@mi/eeg-dsp';
import { roundToFloat32, transposeRows } from '../arrays';
import type { Contract, StreamContract, Untyped } from '../contract';
import { labels } from './rows';

const random = new Random(2);
const TRIAL_SAMPLE_COUNT = 64;
const createInfo = () => ({ sampleRate: 64, channels: ['C3', 'Cz', 'C4'] });

/** Generates three channels that each mix three super-Gaussian sources. */
function generateSignal(sampleCount: number): number[][] {
  const sources = range(sampleCount).map(() => range(3).map(() => random.normal() ** 3));
  return roundToFloat32(
    range(3).map((channel) =>
      sources.map((values) => 3 * values[channel] + values[0] - values[1] + values[2]),
    ),
  );
}

const trials = range(6).map(() => generateSignal(TRIAL_SAMPLE_COUNT));
const toRecording = (data: unknown) => ({ ...createInfo(), data, events: [] });
const toEpochs = (data: unknown) => ({ ...createInfo(), data, labels: labels.slice(0, getShape(data)[0]) });
const toChunk = (samples: number[][]) => (samples.length > 0 ? transposeRows(samples) : [[], [], []]);

/** Streams the concatenated trials, with one window per trial. */
const windowStream: StreamContract = {
  getSteps: (query) => query.flatMap(transposeRows),
  openStream: (model) => model.stream({ stepSeconds: 1 }),
  pushSteps: (stream, samples) => stream.push(toChunk(samples)).map(({ features }: Untyped) => features),
  computeLastOutput: (model, input) => toNested(model.transform(input)).at(-1),
};

const featureModel = {
  data: trials,
  createArguments: (data: unknown) => [toEpochs(data)],
  options: { bands: [[8, 20]] },
  query: trials.slice(0, 2),
  createInput: toEpochs,
  computeOutputs: (model: Untyped, input: unknown) => model.transform(input),
  stream: windowStream,
};

const DECODER_WINDOW = { start: 0, end: 1 };
const events = range(6).map((trial) => ({ label: labels[trial % 2], onset: trial, duration: 1 }));
const toEventRecording = (data: unknown) => ({ ...toRecording(data), events: structuredClone(events) });

/** The models of EEG. */
export const eegModels: Contract[] = [
  {
    Model: Ica,
    data: generateSignal(400),
    createArguments: (data) => [toRecording(data)],
    options: { seed: 1 },
    query: trials[0],
    createInput: toRecording,
    computeOutputs: (model, input) => [model.sources(input), model.remove(input, [0])],
    stream: {
      getSteps: transposeRows,
      openStream: (model) => model.stream({ remove: [0] }),
      pushSteps: (stream, samples) => transposeRows(toNested(stream.push(toChunk(samples)))),
      computeLastOutput: (model, input) => transposeRows(toNested(model.remove(input, [0]).data)).at(-1),
    },
  },
  { Model: Fbcsp, ...featureModel, uncheckedFields: /^(selected|aligned)$/ },
  { Model: TangentSpace, ...featureModel, uncheckedFields: /^aligned$/ },
  {
    Model: Asr,
    data: generateSignal(1280),
    createArguments: (data) => [toRecording(data)],
    options: { cutoff: 3 },
    query: generateSignal(2 * TRIAL_SAMPLE_COUNT),
    createInput: toRecording,
    computeOutputs: (model, input) => model.transform(input),
    stream: {
      getSteps: transposeRows,
      pushSteps: (stream, samples) => transposeRows(toNested(stream.push(toChunk(samples)))),
      // The stream has a latency of 0.25 s, which is 16 samples.
      computeLastOutput: (model, input) => transposeRows(toNested(model.transform(input).data)).at(-17),
    },
  },
  {
    Model: EegDecoder,
    data: generateSignal(6 * TRIAL_SAMPLE_COUNT),
    createArguments: (data) => [[{ recording: toEventRecording(data) }]],
    options: DECODER_WINDOW,
    query: generateSignal(2 * TRIAL_SAMPLE_COUNT),
    createInput: toEventRecording,
    computeOutputs: (model, input) => model.predict(input),
    stream: {
      getSteps: transposeRows,
      openStream: (model) => model.stream({ stepSeconds: 1 }),
      pushSteps: (stream, samples) => stream.push(toChunk(samples)),
      computeLastOutput: (model, input) => model.predict(input, { stepSeconds: 1 }).at(-1),
    },
    uncheckedFields: /^(profile|classifiers|report\.features|pipeline\.(events|notchesHz))$/,
  },
];
