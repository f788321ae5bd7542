import { readFileSync } from 'node:fs';
import {
  type Epochs,
  type NdArray,
  Random,
  type Recording,
  type RecordingSource,
  range,
  rowsOf,
  toNdArray,
  toNested,
} from '@mi/core';
import type { CloseOptions } from '../../../test/matchers';

export const readFixture = (name: string) =>
  JSON.parse(readFileSync(new URL(`fixtures/${name}.json`, import.meta.url), 'utf8'));

export const MONTAGE = ['Fp1', 'Fp2', 'F3', 'F4', 'C3', 'Cz', 'C4', 'T7', 'T8', 'P3', 'P4', 'O1', 'O2'];

/** Options of `expectClose` for a tolerance relative to the largest expected magnitude. */
export const createPeakTolerance = (tolerance = 1e-10): CloseOptions => ({ tolerance, scale: 'peak' });

export const createChannelNames = (channelCount: number) =>
  range(channelCount).map((channel) => `E${channel}`);

export function toRecording(
  rows: ArrayLike<number>[],
  sampleRate = 256,
  channels = createChannelNames(rows.length),
): Recording {
  const data = new Float64Array(rows.length * rows[0].length);
  for (const [index, row] of rows.entries()) data.set(row, index * row.length);
  return { data: toNdArray(data, [rows.length, rows[0].length]), sampleRate, channels, events: [] };
}

export function toSource({ data, ...fields }: Recording): RecordingSource {
  return {
    ...fields,
    sampleCount: data.shape[1],
    readSamples: (start, end) => toRecording(rowsOf(data).map((row) => row.subarray(start, end))).data,
  };
}

/** Uniform noise from -10 to 10. */
export function generateNoise(rowCount: number, sampleCount: number, seed = 1): Float64Array[] {
  const random = new Random(seed);
  return range(rowCount).map(() => new Float64Array(sampleCount).map(() => random.uniform(-10, 10)));
}

export const generateSine = (frequencyHz: number, sampleCount: number, sampleRate = 256) =>
  new Float64Array(sampleCount).map((_, sample) =>
    Math.sin((2 * Math.PI * frequencyHz * sample) / sampleRate),
  );

export function mixSources(matrix: number[][], sources: ArrayLike<number>[]): Float64Array[] {
  return matrix.map((weights) => {
    const row = new Float64Array(sources[0].length);
    for (const [index, source] of sources.entries()) {
      for (let sample = 0; sample < row.length; sample++) row[sample] += weights[index] * source[sample];
    }
    return row;
  });
}

export const generateMatrix = (size: number, seed = 5) =>
  generateNoise(size, size, seed).map((row) => Array.from(row, (value) => value / 10));

export const getMaxMagnitude = (values: Float64Array) =>
  values.reduce((max, value) => Math.max(max, Math.abs(value)), 0);

/** Two-second trials at 128 Hz of mixed noise, in which source k has three times the amplitude in class k. */
export function generateSeparableEpochs({
  trialCount = 40,
  channelCount = 8,
  classCount = 4,
  seed = 1,
} = {}): Epochs<Float64Array[][]> {
  const matrix = generateMatrix(channelCount);
  const data = range(trialCount).map((trial) =>
    mixSources(
      matrix,
      generateNoise(channelCount, 256, 1000 * seed + trial).map((row, source) =>
        source === trial % classCount ? row.map((value) => 3 * value) : row,
      ),
    ),
  );
  return {
    data,
    sampleRate: 128,
    channels: createChannelNames(channelCount),
    labels: range(trialCount).map((trial) => 'abcd'[trial % classCount]),
  };
}

/** Splits rows into chunks whose lengths cycle through 1, 7, 0 and 100 samples. */
export function splitIntoChunks(rows: Float64Array[]): Float64Array[][] {
  const chunks: Float64Array[][] = [];
  for (let start = 0; start < rows[0].length; ) {
    const end = start + [1, 7, 0, 100][chunks.length % 4];
    chunks.push(rows.map((row) => row.subarray(start, end)));
    start = end;
  }
  return chunks;
}

export function joinChunks(chunks: NdArray[]): number[][] {
  const nested = chunks.map((chunk) => toNested(chunk));
  return range(chunks[0].shape[0]).map((row) => nested.flatMap((chunk) => chunk[row]));
}
