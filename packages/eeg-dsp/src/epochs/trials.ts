// Operations common to epochs and band covariances: trials on the first axis, with one label each.
import {
  type Array3d,
  type ChannelInfo,
  countElements,
  type Epochs,
  MiError,
  type NdArray,
  range,
  rule,
  toDense,
  toNdArray,
} from '@mi/core';
import { checkCount, readChannelInfo } from '../channels/info';
import { checkSameRate, findChannels } from '../channels/names';
import type { Band } from '../filters/band';
import { type Processed, readTrialFields } from '../signals';

/**
 * Each trial's covariance of the EEG channels in each band. Nothing in it is fitted, so it is computed once and
 * split into folds with `selectTrials`.
 */
export interface BandCovariances extends ChannelInfo {
  /** [trialCount, bandCount, channelCount, channelCount], in square microvolts. */
  data: NdArray;
  bands: Band[];
  /** The sample count of a trial. */
  samples: number;
  labels: string[];
  trialIds?: number[];
  /** Set by `alignCovariances`. */
  aligned?: boolean;
}

/** Trials as samples, or as their band covariances. */
export type Trials = Epochs<Array3d> | BandCovariances;

/** Returns whether `trials` are band covariances rather than epochs. */
export function isCovariances(trials: Trials): trials is BandCovariances {
  return typeof trials === 'object' && trials !== null && 'bands' in trials;
}

/**
 * Validates the shape and fields of `trials`, but not their values.
 *
 * @returns The fields, the row-major data and an accessor for one trial.
 * @throws `INVALID_INPUT` or `SHAPE_MISMATCH`.
 */
export function readTrials(functionName: string, trials: Trials, allowUnlabeled = false) {
  const info = readChannelInfo(functionName, trials);
  const { data, shape } = toDense(functionName, 'data', trials.data, {
    rank: isCovariances(trials) ? 4 : 3,
    values: 'any',
  });
  for (const length of isCovariances(trials) ? shape.slice(2) : [shape[1]])
    checkCount(functionName, 'channels', info.channels.length, length, 'row of data');
  const valuesPerTrial = countElements(shape.slice(1));
  return {
    fields: { ...info, ...readTrialFields(functionName, trials, shape[0], allowUnlabeled) },
    data,
    shape,
    valuesPerTrial,
    getTrial: (index: number) => data.subarray(index * valuesPerTrial, (index + 1) * valuesPerTrial),
  };
}

/**
 * Selects trials, such as one fold's, with their labels and ids.
 *
 * @param trials Epochs or band covariances.
 * @param indices The trial indices, in output order.
 * @returns A copy with those trials.
 * @throws `INVALID_INPUT` for an index out of range.
 */
export function selectTrials<Input extends Trials>(
  trials: Input,
  indices: ArrayLike<number>,
): Processed<Input> {
  const functionName = 'selectTrials';
  const { fields, shape, valuesPerTrial, getTrial } = readTrials(functionName, trials);
  const trialIndices = rule
    .array(rule.integer({ min: 0, below: shape[0] }))
    .check(functionName, 'indices', indices);
  const data = new Float64Array(trialIndices.length * valuesPerTrial);
  for (const [outputIndex, index] of trialIndices.entries())
    data.set(getTrial(index), outputIndex * valuesPerTrial);
  const { labels, trialIds } = fields;
  return {
    ...trials,
    ...fields,
    data: toNdArray(data, [trialIndices.length, ...shape.slice(1)]),
    labels: trialIndices.map((index) => labels[index]),
    ...(trialIds && { trialIds: trialIndices.map((index) => trialIds[index]) }),
  } as Processed<Input>;
}

/**
 * Selects the rows and columns `channelIndices` of consecutive square matrices. Returns `source` itself for the
 * identity selection.
 */
export function selectSubmatrices(
  source: Float64Array,
  channelCount: number,
  channelIndices: readonly number[],
): Float64Array {
  if (
    channelIndices.length === channelCount &&
    channelIndices.every((channelIndex, index) => channelIndex === index)
  )
    return source;
  const target = new Float64Array((source.length / channelCount ** 2) * channelIndices.length ** 2);
  let offset = 0;
  for (let start = 0; start < source.length; start += channelCount * channelCount) {
    for (const row of channelIndices)
      for (const column of channelIndices) target[offset++] = source[start + row * channelCount + column];
  }
  return target;
}

function describeLayout(trials: Trials, shape: number[]): string {
  return isCovariances(trials)
    ? `${trials.aligned ? 'aligned' : 'unaligned'} covariances of ${trials.samples} samples in the bands ${JSON.stringify(trials.bands)}`
    : `epochs of ${shape[2]} samples`;
}

/**
 * Concatenates the trials of several runs. Channels are matched by name to those of the first run.
 *
 * @param runs Epochs or band covariances.
 * @returns All trials in order, without `trialIds` and `dropped`, which refer to one recording.
 * @throws `INVALID_INPUT` for another sample rate or a missing channel; `SHAPE_MISMATCH` for another trial length
 * or other bands.
 */
export function joinTrials(runs: readonly BandCovariances[]): BandCovariances;
export function joinTrials(runs: readonly Epochs<Array3d>[]): Epochs;
export function joinTrials(runs: readonly Trials[]): Trials {
  const functionName = 'joinTrials';
  const parts = rule
    .array(rule.required<Trials>())
    .check(functionName, 'runs', runs)
    .map((run) => readTrials(functionName, run));
  if (parts.length === 0) throw new MiError('INSUFFICIENT_DATA', functionName, 'runs is empty');
  const [
    {
      fields: { trialIds: _, ...fields },
      shape,
      valuesPerTrial,
    },
  ] = parts;
  const labels = parts.flatMap((part) => part.fields.labels);
  const data = new Float64Array(labels.length * valuesPerTrial);
  let offset = 0;
  for (const [index, part] of parts.entries()) {
    checkSameRate(functionName, fields.sampleRate, part.fields.sampleRate);
    const [expected, actual] = [describeLayout(runs[0], shape), describeLayout(runs[index], part.shape)];
    if (actual !== expected)
      throw new MiError(
        'SHAPE_MISMATCH',
        functionName,
        `runs[0] contains ${expected}, but runs[${index}] contains ${actual}`,
      );
    const channelIndices = findChannels(functionName, part.fields.channels, fields.channels);
    for (const trial of range(part.shape[0]).map(part.getTrial)) {
      if (shape.length === 4) data.set(selectSubmatrices(trial, part.shape[2], channelIndices), offset);
      else
        for (const [row, channelIndex] of channelIndices.entries())
          data.set(
            trial.subarray(channelIndex * shape[2], (channelIndex + 1) * shape[2]),
            offset + row * shape[2],
          );
      offset += valuesPerTrial;
    }
  }
  const firstRun = runs[0];
  const layout = isCovariances(firstRun)
    ? { bands: [...firstRun.bands], samples: firstRun.samples, ...(firstRun.aligned && { aligned: true }) }
    : { start: firstRun.start };
  return { ...fields, ...layout, data: toNdArray(data, [labels.length, ...shape.slice(1)]), labels };
}
