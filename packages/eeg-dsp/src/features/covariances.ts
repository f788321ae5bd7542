import {
  type Array3d,
  checkFinite,
  type Epochs,
  MiError,
  type Migration,
  Rule,
  range,
  readOptions,
  rule,
  toNdArray,
} from '@mi/core';
import type { Matrix } from 'ml-matrix';
import { checkCount, requireEegIndices } from '../channels/info';
import { checkSameRate, findChannels, selectChannelInfo } from '../channels/names';
import { copyWithOddPadding, runInBatches } from '../engine/batches';
import { acquireWorkspace, allocatePerThread } from '../engine/workspace';
import {
  type BandCovariances,
  isCovariances,
  readTrials,
  selectSubmatrices,
  type Trials,
} from '../epochs/trials';
import { type Band, checkBelowNyquist } from '../filters/band';
import { designPassTaps } from '../filters/fir-design';
import { loadFilterBank } from '../filters/fir-rows';
import { isAllFinite } from '../finite';
import { addScaled, toMatrix } from '../linear-algebra/matrices';
import { SignalView } from '../signals';

/** The paper's twelve bands: 4-8, 6-10, ..., 26-30 Hz. */
export const PAPER_BANDS: readonly Band[] = /* @__PURE__ */ Array.from({ length: 12 }, (_, band) => [
  4 + 2 * band,
  8 + 2 * band,
]);

const MAX_VALUE_COUNT = 2 ** 30;

/** Returns the validation rule of a non-empty list of bands. */
export function createBandsRule(): Rule<Band[]> {
  const bandRule = rule.predicate<Band>(
    '[lowHz, highHz], with 0 < lowHz < highHz',
    (value) =>
      Array.isArray(value) &&
      value.length === 2 &&
      value.every(Number.isFinite) &&
      value[0] > 0 &&
      value[0] < value[1],
  );
  return new Rule((value, context) => {
    const bands = rule.array(bandRule).read(value, context);
    if (bands.length === 0)
      throw new MiError(context.code, context.functionName, `${context.name} must contain at least one band`);
    return bands.map(([lowHz, highHz]) => [lowHz, highHz]);
  });
}

/**
 * Designs the zero-phase FIR taps of each band.
 *
 * @throws `INVALID_OPTION` for an edge at or above the Nyquist frequency.
 */
export function designBandFilters(
  functionName: string,
  bands: readonly Band[],
  sampleRate: number,
): Float64Array[] {
  return bands.map(([lowHz, highHz], index) => {
    checkBelowNyquist(functionName, `the upper edge of bands[${index}]`, highHz, sampleRate);
    return designPassTaps(functionName, { lowHz, highHz }, sampleRate);
  });
}

/**
 * Filters each trial separately with each filter, and computes its covariances.
 *
 * @param trials Per trial, one row per channel.
 * @param filters Symmetric taps per band.
 * @returns [trialCount, bandCount, channelCount, channelCount], row-major.
 */
export function computeFilteredCovariances(trials: Float64Array[][], filters: Float64Array[]): Float64Array {
  const [channelCount, sampleCount] = [trials[0].length, trials[0][0].length];
  const outputLength = filters.length * channelCount * channelCount;
  const data = new Float64Array(trials.length * outputLength);
  using workspace = acquireWorkspace();
  const { fftSize, halfLength, hop, planAddress, gainsAddress } = loadFilterBank(
    workspace,
    filters,
    sampleCount,
  );
  const blocksPerRow = Math.ceil(sampleCount / hop);
  const rowLength = blocksPerRow * hop + 2 * halfLength;
  const scratchLength = 8 * fftSize * (1 + 2 * Math.ceil((channelCount * blocksPerRow) / 8));
  const scratchAddress = allocatePerThread(workspace, scratchLength);
  runInBatches(workspace, {
    items: range(trials.length),
    inputLength: channelCount * rowLength,
    outputLength,
    minBatchSize: 4 * workspace.kernels.threads,
    load(trial, input) {
      for (const [channel, row] of trials[trial].entries()) {
        const target = input.subarray(channel * rowLength, (channel + 1) * rowLength);
        // Filtering a constant leaves rounding errors, which the trace normalization of equation 1 would amplify.
        if (row.every((value) => value - row[0] === 0)) target.fill(0);
        else copyWithOddPadding(target, row, -halfLength, halfLength);
      }
    },
    launch: (run, itemCount, inputAddress, outputAddress) =>
      run(
        workspace.exports.computeBandCovariances,
        itemCount,
        inputAddress,
        outputAddress,
        channelCount,
        sampleCount,
        filters.length,
        blocksPerRow,
        halfLength,
        planAddress,
        gainsAddress,
        scratchAddress,
        8 * scratchLength,
      ),
    store: (trial, output) => data.set(output, trial * outputLength),
  });
  return data;
}

/** The properties that a fitted model requires of its input. */
export interface CovarianceLayout {
  sampleRate: number;
  channels: readonly string[];
  bands: readonly Band[];
  /** Whether the input must be aligned or unaligned. Null accepts both: version 1 models did not record it. */
  aligned: boolean | null;
}

/** Returns a trial's effective sample count in one band: twice the bandwidth times the duration. */
export function countIndependentSamples(
  {
    bands,
    samples: sampleCount,
    sampleRate,
  }: Pick<CovarianceLayout, 'bands' | 'sampleRate'> & { samples: number },
  bandIndex: number,
): number {
  return (2 * (bands[bandIndex][1] - bands[bandIndex][0]) * sampleCount) / sampleRate;
}

/** Returns the validation rules of a saved {@link CovarianceLayout} and trial length. */
export function createLayoutRules() {
  return {
    sampleRate: rule.number({ above: 0 }),
    channels: rule.array(rule.string()),
    bands: createBandsRule(),
    samples: rule.integer({ min: 1 }),
    aligned: rule.oneOf([true, false, null]),
  };
}

/** The migrations of every model that saves a {@link CovarianceLayout}. */
export const LAYOUT_MIGRATIONS: Record<number, Migration> = { 1: (fields) => ({ ...fields, aligned: null }) };

function computeEpochCovariances(
  functionName: string,
  epochs: Epochs<Array3d>,
  { sampleRate, channels, bands = PAPER_BANDS }: Partial<CovarianceLayout>,
): BandCovariances {
  const view = SignalView.read(functionName, epochs, [3], true);
  const { sampleCount, trialCount } = view;
  checkSameRate(functionName, sampleRate ?? view.sampleRate, view.sampleRate);
  const channelIndices = channels
    ? findChannels(functionName, view.fields.channels, channels)
    : requireEegIndices(functionName, view.fields);
  const lowestHz = Math.min(...bands.map(([lowHz]) => lowHz));
  if (sampleCount < view.sampleRate / lowestHz) {
    const message = `trials must contain a whole cycle of ${lowestHz} Hz, which is ${Math.ceil(view.sampleRate / lowestHz)} samples, got ${sampleCount}`;
    throw new MiError('INSUFFICIENT_DATA', functionName, message);
  }
  const shape = [trialCount, bands.length, channelIndices.length, channelIndices.length];
  if (trialCount * bands.length * channelIndices.length ** 2 > MAX_VALUE_COUNT) {
    throw new MiError(
      'LIMIT_EXCEEDED',
      functionName,
      `covariances of shape [${shape.join(', ')}] exceed the limit of ${MAX_VALUE_COUNT} values; select fewer channels`,
    );
  }
  const data = computeFilteredCovariances(
    view.getRows(channelIndices),
    designBandFilters(functionName, bands, view.sampleRate),
  );
  // A NaN in a trial propagates to its covariances, which are usually the smaller array to scan.
  if (!isAllFinite(data)) {
    view.checkVoltages();
    checkFinite(functionName, 'the covariances', { data, shape });
  }
  return {
    ...selectChannelInfo(view.fields, channelIndices),
    data: toNdArray(data, shape),
    bands: [...bands],
    samples: sampleCount,
    labels: [...(epochs.labels ?? [])],
    ...(epochs.trialIds && { trialIds: [...epochs.trialIds] }),
  };
}

/**
 * Band-passes each trial as `bandpass` does, and computes the covariances of its EEG channels.
 *
 * @param epochs [trialCount, channelCount, sampleCount], in microvolts.
 * @param options `bands` in hertz; the default is {@link PAPER_BANDS}.
 * @returns Covariances that `Fbcsp` and `TangentSpace` accept in place of epochs.
 * @throws `INSUFFICIENT_DATA` if a trial is shorter than a cycle of the lowest band; `LIMIT_EXCEEDED` above 2^30
 * values; `NON_FINITE`.
 */
export function bandCovariances(
  epochs: Epochs<Array3d>,
  options?: { bands?: readonly Band[] },
): BandCovariances {
  const functionName = 'bandCovariances';
  return computeEpochCovariances(
    functionName,
    epochs,
    readOptions(functionName, options, { bands: createBandsRule().optional() }),
  );
}

/**
 * Converts epochs or covariances to validated, row-major covariances that match the defined fields of `layout`.
 *
 * @throws `INVALID_INPUT` or `SHAPE_MISMATCH` if they cannot match it.
 */
export function toCovariances(
  functionName: string,
  trials: Trials,
  layout: Partial<CovarianceLayout>,
): BandCovariances {
  const aligned = isCovariances(trials) && trials.aligned === true;
  if ((layout.aligned ?? aligned) !== aligned) {
    const message = aligned
      ? 'the covariances are aligned, but the model or reference is not; omit alignCovariances'
      : 'the model was fitted to aligned covariances; pass alignCovariances(bandCovariances(epochs), { reference })';
    throw new MiError('INVALID_INPUT', functionName, message);
  }
  if (!isCovariances(trials)) return computeEpochCovariances(functionName, trials, layout);
  const { fields, data, shape } = readTrials(functionName, trials, true);
  const bands = createBandsRule().check(functionName, 'bands', trials.bands);
  const sampleCount = rule.integer({ min: 1 }).check(functionName, 'samples', trials.samples);
  if (shape[0] === 0)
    throw new MiError(
      'INSUFFICIENT_DATA',
      functionName,
      `data has no trials, with shape [${shape.join(', ')}]`,
    );
  if (!isAllFinite(data)) checkFinite(functionName, 'data', { data, shape });
  checkSameRate(functionName, layout.sampleRate ?? fields.sampleRate, fields.sampleRate);
  const [expected, actual] = [layout.bands ?? bands, bands].map((list) => JSON.stringify(list));
  if (expected !== actual)
    throw new MiError(
      'SHAPE_MISMATCH',
      functionName,
      `the covariances must be of the bands ${expected}, got ${actual}`,
    );
  checkCount(functionName, 'bands', bands.length, shape[1], 'matrix of a trial');
  const channelIndices = findChannels(functionName, fields.channels, layout.channels ?? fields.channels);
  const selected = selectSubmatrices(data, shape[2], channelIndices);
  return {
    ...fields,
    ...selectChannelInfo(fields, channelIndices),
    data: toNdArray(selected, [shape[0], shape[1], channelIndices.length, channelIndices.length]),
    bands,
    samples: sampleCount,
    ...(aligned && { aligned }),
  };
}

/** Returns a view of one trial's covariance in one band. */
export function getTrialCovariance(
  { data: { data, shape } }: BandCovariances,
  trialIndex: number,
  bandIndex: number,
): Float64Array {
  const matrixLength = shape[2] * shape[3];
  return data.subarray(
    (trialIndex * shape[1] + bandIndex) * matrixLength,
    (trialIndex * shape[1] + bandIndex + 1) * matrixLength,
  );
}

/** Returns the arithmetic mean covariance over all trials and the bands at `bandIndices`. */
export function computeMeanCovariance(covariances: BandCovariances, bandIndices: readonly number[]): Matrix {
  const [trialCount, , channelCount] = covariances.data.shape;
  const total = new Float64Array(channelCount * channelCount);
  for (let trialIndex = 0; trialIndex < trialCount; trialIndex++) {
    for (const bandIndex of bandIndices)
      addScaled(
        total,
        getTrialCovariance(covariances, trialIndex, bandIndex),
        1 / (trialCount * bandIndices.length),
      );
  }
  return toMatrix(total, channelCount);
}
