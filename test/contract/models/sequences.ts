import { range } from '@mi/core';
import { CategoricalHmm, GmmHmm, HmmClassifier, HmmSpotter, HmmStatistics, PoissonHmm } from '@mi/hmm';
import type { Contract, StreamContract, Untyped } from '../contract';
import { labels, rows } from './rows';

const sequences = range(4).map((index) => rows.slice(9 * index, 9 * index + 9));
const symbols = sequences.map((sequence) => sequence.map(([x, y]) => Number(x > 0) + Number(y > 1)));
const counts = sequences.map((sequence) =>
  sequence.map((frame) => frame.map((value) => Math.round(value ** 2))),
);
const hmm = GmmHmm.fit(sequences);

const runInference = (model: Untyped, input: unknown) =>
  ['logLikelihood', 'filter', 'smooth', 'decode'].map((method) => model[method](input));

const filterStream: StreamContract = {
  pushSteps: (stream, frames) => stream.push(frames).map(({ logLikelihood }: Untyped) => logLikelihood),
  computeLastOutput: (model, input) => model.logLikelihood(input),
};

/** The hidden Markov models. */
export const sequenceModels: Contract[] = [
  {
    Model: GmmHmm,
    data: sequences,
    options: { mixtures: 2, covariance: 'full', seed: 1 },
    query: sequences[0],
    computeOutputs: runInference,
    stream: filterStream,
    missingValues: [Number.NaN],
    uncheckedFields: /^(covariance|report|report\.(history|notes))$/,
  },
  {
    Model: CategoricalHmm,
    data: symbols,
    options: { restarts: 1, seed: 1 },
    query: symbols[0],
    computeOutputs: runInference,
    stream: filterStream,
    missingValues: [Number.NaN],
    uncheckedFields: /^(report|report\.(history|notes))$/,
  },
  {
    Model: GmmHmm,
    variant: 'with inputs, autoregression and minimum durations',
    data: sequences,
    options: {
      autoregressiveOrder: 1,
      emissionInputs: [2],
      transitionInputs: [2],
      minDurations: 2,
      restarts: 1,
      seed: 1,
    },
    query: sequences[0],
    computeOutputs: runInference,
    stream: filterStream,
    missingValues: [Number.NaN],
  },
  {
    Model: PoissonHmm,
    data: counts,
    options: { states: 4, restarts: 1, seed: 1 },
    query: counts[0],
    computeOutputs: runInference,
    stream: filterStream,
    missingValues: [Number.NaN],
    uncheckedFields: /^(report|report\.(history|notes))$/,
  },
  {
    Model: HmmClassifier,
    data: sequences,
    createArguments: (data) => [data, labels.slice(0, 4)],
    options: { mixtures: 2, seed: 1 },
    query: sequences[0],
    computeOutputs: (model, input) => [
      model.predict(input),
      model.probabilities(input),
      model.logLikelihoods(input),
    ],
    stream: {
      pushSteps: (stream, frames) => stream.push(frames).map(({ probabilities }: Untyped) => probabilities),
      computeLastOutput: (model, input) => model.probabilities(input),
    },
    missingValues: [Number.NaN],
  },
  {
    Model: HmmSpotter,
    data: sequences,
    createArguments: (data) => [data, labels.slice(0, 4).map((label) => [{ label, start: 2, end: 7 }])],
    options: { states: 2, backgroundStates: 3, seed: 1 },
    query: sequences[0],
    computeOutputs: (model, input) => [model.decode(input), model.probabilities(input)],
    stream: {
      pushSteps: (stream, frames) => stream.push(frames).map(({ label }: Untyped) => labels.indexOf(label)),
      computeLastOutput: (model, input) => labels.indexOf(model.decode(input).labels.at(-1)),
    },
    missingValues: [Number.NaN],
  },
  {
    Model: HmmStatistics,
    data: sequences,
    options: {},
    createModel: (data, options) => hmm.statistics(data, options),
    query: sequences[0],
    computeOutputs: (statistics, input) => hmm.update(statistics).logLikelihood(input),
    missingValues: [Number.NaN],
  },
];
