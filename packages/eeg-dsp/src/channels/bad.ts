import { MiError, median, quantile, range, rule } from '@mi/core';
import { mixRows } from '../engine/mix';
import { designButterworth } from '../filters/iir-design';
import { filterForwardBackward } from '../filters/iir-rows';
import { computeGramMatrix } from '../linear-algebra/matrices';
import { type Processed, type Signals, SignalView } from '../signals';
import { getMaxLength } from '../timeline';
import { requireEegIndices } from './info';
import { findChannels } from './names';
import { channelPositions } from './positions';
import { ThinPlateSpline, toMapPoint } from './spline';

/** An EEG channel without a usable signal: flat, of excessive amplitude, or uncorrelated with the others. */
export interface BadChannel {
  channel: string;
  kind: 'flat' | 'loud' | 'uncorrelated';
  reason: string;
}

const WINDOW_SECONDS = 2;
const MAX_WINDOW_COUNT = 100;
const MIN_AMPLITUDE_RATIO = 1e-3;
const MAX_AMPLITUDE_RATIO = 6;
// The threshold of the PREP pipeline (Bigdely-Shamlo et al. 2015). It applies only to dense, correlated montages.
const MIN_CORRELATION = 0.4;
const MIN_MEDIAN_CORRELATION = 0.7;
// Over fewer windows, a local rhythm can make a good channel uncorrelated.
const MIN_CORRELATION_WINDOW_COUNT = 8;
const MIN_CORRELATION_CHANNEL_COUNT = 8;

/** The number of positioned channels that a thin-plate spline needs. */
export const MIN_INTERPOLATION_SOURCE_COUNT = 3;

/** Returns evenly spaced windows, band-passed to remove offset and drift. */
function sampleWindows(view: SignalView, channelIndices: number[]): Float64Array[][] {
  const length = Math.min(Math.ceil(WINDOW_SECONDS * view.sampleRate), getMaxLength(view.goodRanges));
  const candidates = view
    .getGoodRows(channelIndices)
    .flatMap((rows) =>
      range(Math.floor(rows[0].length / length)).map((index) => ({ rows, start: index * length })),
    );
  const step = Math.ceil(candidates.length / MAX_WINDOW_COUNT);
  const windows = candidates
    .filter((_, index) => index % step === 0)
    .map(({ rows, start }) => rows.map((row) => row.slice(start, start + length)));
  const { sampleRate } = view;
  const sections = designButterworth(
    2,
    { lowHz: Math.min(2, sampleRate / 8), highHz: Math.min(40, sampleRate / 3) },
    sampleRate,
  );
  filterForwardBackward(
    windows.flat().map((row) => ({ input: row, output: row })),
    sections,
  );
  return windows;
}

/**
 * Finds EEG channels that are flat, exceed 6 times the median amplitude, or correlate below 0.4 with every other
 * channel (tested with at least 8 channels and 16 s). Statistics are medians over 2 s windows, so blinks and short
 * bursts have no effect. Call it before an average reference, which hides flat channels.
 *
 * @param signals A recording or epochs.
 * @returns The bad channels, each with a reason.
 * @throws `INSUFFICIENT_DATA` without EEG channels; `NON_FINITE`.
 */
export function findBadChannels(signals: Signals): BadChannel[] {
  const functionName = 'findBadChannels';
  const view = SignalView.read(functionName, signals);
  const eegIndices = requireEegIndices(functionName, view.fields);
  const windows = sampleWindows(view, eegIndices);
  const covariances = windows.map((rows) => computeGramMatrix(rows).div(rows[0].length));
  const amplitudes = eegIndices.map((_, index) =>
    Math.sqrt(median(covariances.map((matrix) => matrix.get(index, index)))),
  );
  const maxCorrelations = eegIndices.map((_, index) =>
    median(
      covariances.map((matrix) =>
        matrix.getRow(index).reduce((maxCorrelation, covariance, other) => {
          const scale = Math.sqrt(matrix.get(index, index) * matrix.get(other, other));
          return other === index || scale === 0
            ? maxCorrelation
            : Math.max(maxCorrelation, Math.abs(covariance) / scale);
        }, 0),
      ),
    ),
  );
  const flatThreshold = MIN_AMPLITUDE_RATIO * quantile(amplitudes, 0.75);
  const medianAmplitude = median(amplitudes.filter((amplitude) => amplitude > flatThreshold));
  const useCorrelations =
    eegIndices.length >= MIN_CORRELATION_CHANNEL_COUNT &&
    windows.length >= MIN_CORRELATION_WINDOW_COUNT &&
    median(maxCorrelations) > MIN_MEDIAN_CORRELATION;

  return eegIndices.flatMap((row, index): BadChannel[] => {
    const channel = view.fields.channels[row];
    const ratio = amplitudes[index] / medianAmplitude;
    if (amplitudes[index] <= flatThreshold)
      return [{ channel, kind: 'flat', reason: 'its amplitude is near zero' }];
    if (ratio > MAX_AMPLITUDE_RATIO)
      return [{ channel, kind: 'loud', reason: `its amplitude is ${ratio.toFixed(1)} times the median` }];
    if (!useCorrelations || maxCorrelations[index] >= MIN_CORRELATION) return [];
    return [
      {
        channel,
        kind: 'uncorrelated',
        reason: `its highest correlation with another channel is ${maxCorrelations[index].toFixed(2)}`,
      },
    ];
  });
}

/**
 * Replaces channels by a thin-plate spline through the other EEG channels that have positions.
 *
 * @param signals A recording or epochs.
 * @param channels The names of the channels to replace.
 * @returns A copy of `signals`.
 * @throws `INVALID_INPUT` if a named channel is missing or has no position; `INSUFFICIENT_DATA` if fewer than 3
 * others have one.
 */
export function interpolateChannels<Input extends Signals>(
  signals: Input,
  channels: readonly string[],
): Processed<Input> {
  const functionName = 'interpolateChannels';
  const view = SignalView.read(functionName, signals);
  const targetIndices = findChannels(
    functionName,
    view.fields.channels,
    rule.array(rule.string()).check(functionName, 'channels', channels),
  );
  const result = view.copyExcept(targetIndices);
  if (targetIndices.length === 0) return result.toSignals();
  const positions = channelPositions(view.fields);
  const getMapPoint = (channel: number) => {
    const position = positions[channel];
    if (position) return toMapPoint(position);
    throw new MiError(
      'INVALID_INPUT',
      functionName,
      `${view.fields.channels[channel]} has no position; set one with withPositions`,
    );
  };
  const points = targetIndices.map(getMapPoint);
  const sourceIndices = requireEegIndices(functionName, view.fields).filter(
    (channel) => positions[channel] && !targetIndices.includes(channel),
  );
  if (sourceIndices.length < MIN_INTERPOLATION_SOURCE_COUNT)
    throw new MiError(
      'INSUFFICIENT_DATA',
      functionName,
      `at least ${MIN_INTERPOLATION_SOURCE_COUNT} other EEG channels need positions, got ${sourceIndices.length}`,
    );
  const spline = new ThinPlateSpline(sourceIndices.map(getMapPoint));
  const outputs = result.getRows(targetIndices);
  mixRows(
    view.getRows(sourceIndices).map((inputs, trial) => ({ inputs, outputs: outputs[trial] })),
    { matrix: points.flatMap((point) => spline.computeWeights(point)), offsets: targetIndices.map(() => 0) },
  );
  return result.toSignals();
}
