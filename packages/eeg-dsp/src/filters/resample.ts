import {
  type ChannelType,
  type Gap,
  getChannelTypes,
  MiError,
  mean,
  type RecordingSource,
  range,
  readOptions,
  rule,
} from '@mi/core';
import { type BufferPair, copyWithOddPadding, groupByLength, runInBatches } from '../engine/batches';
import { acquireWorkspace } from '../engine/workspace';
import { type Processed, type Signals, SignalView } from '../signals';
import { openReader, type RecordingInput, toRecordingSource } from '../sources/reader';
import { findLastSorted, getSegments, type Timeline } from '../timeline';
import { designWindowedSinc } from './fir-design';

interface Ratio {
  up: number;
  down: number;
}

const MAX_FACTOR = 20_000;
const MAX_VALUE_COUNT = 2 ** 30;
const TILE_LENGTH = 2 ** 14;
// The design of SciPy's `resample_poly`.
const KAISER_BETA = 5;
const ZERO_CROSSINGS = 10;

/** Returns the last continued-fraction convergent of `value` whose terms are at most `MAX_FACTOR`. */
function approximateRatio(value: number): Ratio {
  let [previous, current] = [
    { up: 0, down: 1 },
    { up: 1, down: 0 },
  ];
  for (let remainder = value; ; remainder = 1 / (remainder % 1)) {
    const integerPart = Math.floor(remainder);
    const next = {
      up: integerPart * current.up + previous.up,
      down: integerPart * current.down + previous.down,
    };
    if (!(Math.max(next.up, next.down) <= MAX_FACTOR)) return current;
    [previous, current] = [current, next];
  }
}

function computeBesselI0(x: number): number {
  let total = 1;
  for (let k = 1, term = 1; term > 1e-17 * total; k++) {
    term *= (x / (2 * k)) ** 2;
    total += term;
  }
  return total;
}

/** Designs `weights`, [up, width]: per phase, the taps of `width` input samples that start `margin` before the output sample. */
function designPolyphaseWeights({ up, down }: Ratio): {
  weights: Float64Array;
  width: number;
  margin: number;
} {
  const halfLength = ZERO_CROSSINGS * Math.max(up, down);
  const kaiser = new Float64Array(2 * halfLength + 1).map((_, tap) =>
    computeBesselI0(KAISER_BETA * Math.sqrt(1 - (tap / halfLength - 1) ** 2)),
  );
  const taps = designWindowedSinc(kaiser, 0.5 / Math.max(up, down));
  const margin = Math.ceil(halfLength / up);
  const width = 4 * Math.ceil((2 * margin + 1) / 4);
  const weights = new Float64Array(up * width).map((_, index) => {
    const tap = halfLength + Math.floor(index / width) + (margin - (index % width)) * up;
    return tap >= 0 && tap < taps.length ? up * taps[tap] : 0;
  });
  return { weights, width, margin };
}

/**
 * Resamples each row minus its mean. The DC gain differs slightly between phases, and would turn an offset into a
 * tone.
 */
function resampleRows(pairs: BufferPair[], ratio: Ratio): void {
  const { up, down } = ratio;
  const { weights, width, margin } = designPolyphaseWeights(ratio);
  for (const [length, group] of groupByLength(pairs)) {
    const periodCount = Math.ceil(Math.min(length / down, TILE_LENGTH / Math.max(up, down)));
    const [inputLength, outputLength] = [1 + periodCount * down + width, periodCount * up];
    const items = group.flatMap((pair) => {
      const rowMean = mean(pair.input);
      return range(Math.ceil(length / (periodCount * down))).map((tileIndex) => ({
        ...pair,
        tileIndex,
        rowMean,
      }));
    });
    using workspace = acquireWorkspace();
    const weightsAddress = workspace.copyF64(weights);
    runInBatches(workspace, {
      items,
      inputLength,
      outputLength,
      load({ input, tileIndex, rowMean }, row) {
        row[0] = rowMean;
        copyWithOddPadding(row.subarray(1), input, tileIndex * periodCount * down - margin, margin);
      },
      launch: (run, itemCount, inputAddress, outputAddress) =>
        run(
          workspace.exports.resamplePolyphase,
          itemCount,
          inputAddress,
          outputAddress,
          inputLength,
          outputLength,
          up,
          down,
          weightsAddress,
          width,
        ),
      store: ({ output, tileIndex }, row) =>
        output.set(row.subarray(0, output.length - tileIndex * outputLength), tileIndex * outputLength),
    });
  }
}

/** Resamples a status channel by sample-and-hold. A new nonzero code within an output sample takes priority, so that short pulses are kept. */
function resampleStatusCodes({ input, output }: BufferPair, { up, down }: Ratio): void {
  for (let sample = 0; sample < output.length; sample++) {
    const [startIndex, endIndex] = [Math.floor((sample * down) / up), Math.floor(((sample + 1) * down) / up)];
    const codes = input.subarray(startIndex, endIndex);
    output[sample] = codes.find((code) => code !== output[sample - 1] && code !== 0) ?? input[startIndex];
  }
}

/** Resamples segments, each of which has one buffer pair per entry of `types`. */
function resampleSegments(segments: BufferPair[][], types: readonly ChannelType[], ratio: Ratio): void {
  const selectPairs = (isStatus: boolean) =>
    segments.flatMap((pairs) => pairs.filter((_, channel) => (types[channel] === 'status') === isStatus));
  resampleRows(selectPairs(false), ratio);
  for (const pair of selectPairs(true)) resampleStatusCodes(pair, ratio);
}

/** Validates the options, and returns the ratio and the resampled time axis. */
function planResampling(functionName: string, timeline: Timeline, options: unknown) {
  const { sampleRate: targetRate } = readOptions(functionName, options, {
    sampleRate: rule.number({ min: timeline.sampleRate / MAX_FACTOR, max: timeline.sampleRate * MAX_FACTOR }),
  });
  const ratio = approximateRatio(targetRate / timeline.sampleRate);
  const exactRate = (timeline.sampleRate * ratio.up) / ratio.down;
  const sampleRate = Math.abs(exactRate - targetRate) < 1e-12 * targetRate ? targetRate : exactRate;
  const gaps: Gap[] = [];
  let [sampleCount, endTime] = [0, 0];
  for (const { start, end, time } of getSegments(timeline)) {
    if (sampleCount > 0 || time !== 0) gaps.push({ sample: sampleCount, duration: time - endTime });
    const length = Math.ceil(((end - start) * ratio.up) / ratio.down);
    sampleCount += length;
    endTime = time + length / sampleRate;
  }
  return { ratio, sampleRate, sampleCount, gaps };
}

/**
 * Changes the sample rate with an anti-aliasing filter, as SciPy's `resample_poly` does. Events keep their times.
 * It filters the signal minus its mean, with `padtype='antireflect'`, and then restores the mean.
 *
 * @param signals A recording or epochs.
 * @param options The new `sampleRate` in hertz. If the rates have no ratio of integers up to 20,000, the nearest
 * ratio is used, and the result states its rate.
 * @returns A resampled copy.
 * @throws `LIMIT_EXCEEDED` above 2^30 values; `NON_FINITE`.
 */
export function resample<Input extends Signals>(
  signals: Input,
  options: { sampleRate: number },
): Processed<Input> {
  const functionName = 'resample';
  const view = SignalView.read(functionName, signals);
  const { ratio, sampleRate, sampleCount, gaps } = planResampling(functionName, view.timeline, options);
  if (ratio.up === ratio.down) return view.copyExcept().toSignals();
  if ((view.dense.data.length * ratio.up) / ratio.down > MAX_VALUE_COUNT) {
    throw new MiError(
      'LIMIT_EXCEEDED',
      functionName,
      `at ${sampleRate} Hz the data would exceed the limit of ${MAX_VALUE_COUNT} values`,
    );
  }
  const result = view.createEmpty({ sampleRate, ...(view.fields.gaps && { gaps }) }, sampleCount);
  resampleSegments(
    view.pairSegmentsWith(result, range(view.fields.channels.length), getSegments),
    getChannelTypes(view.fields),
    ratio,
  );
  return result.toSignals();
}

/**
 * Applies {@link resample} on demand, so that memory does not depend on the recording's length. The mean that bypasses
 * the filter is that of each block, so samples differ from those of `resample` by up to 0.1% of the drift.
 *
 * @param source A recording, or a source such as `openEeg` returns.
 * @param options The new `sampleRate` in hertz.
 * @returns A source at that rate.
 * @throws `INVALID_INPUT` or `INVALID_OPTION`.
 */
export function resampleSource(source: RecordingInput, options: { sampleRate: number }): RecordingSource {
  const functionName = 'resampleSource';
  const reader = openReader(functionName, source);
  const { ratio, ...timing } = planResampling(functionName, reader.timeline, options);
  const { up, down } = ratio;
  if (up === down) return toRecordingSource(reader);
  const timeline = { ...reader.timeline, ...timing };
  const [inputSegments, outputSegments] = [getSegments(reader.timeline), getSegments(timeline)];
  const marginPeriods = Math.ceil(ZERO_CROSSINGS / Math.min(up, down)) + 1;
  const types = getChannelTypes(reader.fields);
  const readRows = (start: number, end: number) => {
    const rows = types.map(() => new Float64Array(end - start));
    const firstIndex = findLastSorted(outputSegments, (segment) => segment.start <= start);
    for (
      let index = firstIndex;
      index < outputSegments.length && outputSegments[index].start < end;
      index++
    ) {
      const [input, output] = [inputSegments[index], outputSegments[index]];
      const [copyStart, copyEnd] = [Math.max(start, output.start), Math.min(end, output.end)];
      const firstPeriod = Math.max(Math.floor((copyStart - output.start) / up) - marginPeriods, 0);
      const endPeriod = Math.ceil((copyEnd - output.start) / up) + marginPeriods;
      const pairs = reader
        .readRows(input.start + firstPeriod * down, Math.min(input.start + endPeriod * down, input.end))
        .map((row) => ({ input: row, output: new Float64Array(Math.ceil((row.length * up) / down)) }));
      resampleSegments([pairs], types, ratio);
      const origin = output.start + firstPeriod * up;
      for (const [channel, pair] of pairs.entries())
        rows[channel].set(pair.output.subarray(copyStart - origin, copyEnd - origin), copyStart - start);
    }
    return rows;
  };
  const fields = {
    ...reader.fields,
    sampleRate: timing.sampleRate,
    ...(reader.fields.gaps && { gaps: timing.gaps }),
  };
  return toRecordingSource({ fields, timeline, readRows });
}
