// Determines the sample rate and the gaps of an EEG table.
import type { FileContext } from '../../file/context';
import { findUnit } from '../../log/select/units';
import type { Run } from '../parsed-file';
import { COMMON_RATES, createTimeline, estimatePeriod, MAX_JITTER_SECONDS, measureRate } from '../timing';

/** No EEG is sampled more slowly, so times that imply a lower rate are not in seconds. */
const MIN_SAMPLE_RATE = 8;
const MAX_RATE_MISMATCH = 0.1;
const MAX_HOST_DELAY_SECONDS = 0.5;
const SECONDS_PER_HOUR = 3600;

export interface TimeColumn {
  /** The quoted column name. */
  name: string;
  unit: string;
  /** One value per sample. They are converted to seconds in place. */
  times: Float64Array;
  /** Returns the line number of a sample. */
  getLine(sample: number): number;
}

/** A rate from the option `sampleRate` or the file's preamble. `origin` names which, for messages. */
export interface KnownRate {
  sampleRate: number;
  origin: string;
}

/** Returns the seconds per unit of a time column: as declared, or as its magnitude or the known rate implies. */
function inferTimeScale(
  { times, unit }: TimeColumn,
  period: number,
  sampleRate?: number,
): number | undefined {
  const roundToPowerOf1000 = (ratio: number) => 1000 ** Math.round(Math.log10(ratio) / 3);
  const declared = findUnit('time', unit)?.factor;
  if (declared) return declared;
  // Unix times are about 1e9 seconds.
  const unixScale = roundToPowerOf1000(1e9 / times[0]);
  const isUnixTime = times[0] * unixScale >= 1e9 && times[0] * unixScale < 4e9;
  if (sampleRate && !(isUnixTime && period * unixScale < 10))
    return roundToPowerOf1000(1 / (sampleRate * period));
  if (times[0] > 1e11 || sampleRate) return unixScale;
  if (period <= 1 / MIN_SAMPLE_RATE) return 1;
  // Milliseconds are not inferred, because such small steps could also be a sample counter.
  return [1e-6, 1e-9].find((scale) =>
    COMMON_RATES.some((rate) => Math.abs(rate * period * scale - 1) < 0.01),
  );
}

/** Returns whether both the typical step and the total duration of `seconds`, beyond `toleranceSeconds`, disagree with `sampleRate`. */
function contradictsRate(
  seconds: Float64Array,
  period: number,
  sampleRate: number,
  toleranceSeconds: number,
): boolean {
  if (Math.abs(period * sampleRate - 1) <= MAX_RATE_MISMATCH) return false;
  // One burst or pause can account for up to the largest step.
  const maxStep = seconds.reduce((max, time, index) => Math.max(max, time - (seconds[index - 1] ?? time)), 0);
  const expectedDuration = (seconds.length - 1) / sampleRate;
  return (
    Math.abs(seconds[seconds.length - 1] - expectedDuration) >
    MAX_RATE_MISMATCH * expectedDuration + maxStep + toleranceSeconds
  );
}

/**
 * Returns the rate and runs of `sampleCount` samples.
 *
 * @throws `AMBIGUOUS_INPUT` if the rate is unknown, `INVALID_FILE` if the times decrease or contradict `knownRate`.
 */
export function inferTiming(
  context: FileContext,
  sampleCount: number,
  column: TimeColumn | undefined,
  knownRate: KnownRate | undefined,
  deviceRates: number[],
): { sampleRate: number; runs: Run[] } {
  const useKnownRate = (reason: string) => {
    if (knownRate) return { sampleRate: knownRate.sampleRate, runs: [{ onset: 0, count: sampleCount }] };
    throw context.createError(`${reason}; set sampleRate`, 'AMBIGUOUS_INPUT');
  };
  if (!column) return useKnownRate('file declares no sample rate and has no time column');
  const { name, times, getLine } = column;
  if (times.includes(Number.NaN))
    return useKnownRate(`line ${getLine(times.findIndex(Number.isNaN))} has no time in column ${name}`);
  const period = estimatePeriod(times);
  if (period < 0) throw context.createError(`the times in column ${name} decrease; sort the rows by time`);
  if (!(period > 0)) return useKnownRate(`the times in column ${name} do not increase`);
  const scale = inferTimeScale(column, period, knownRate?.sampleRate);
  if (!scale) return useKnownRate(`column ${name} is not in seconds, and has no unit as in "time (ms)"`);

  const [origin] = times;
  // Integer times without a unit may be a sample counter or clock ticks.
  const mayBeTicks =
    column.unit === '' && !(origin * scale >= 1e9) && times.subarray(0, 100).every(Number.isInteger);
  times[0] = 0;
  for (let sample = 1; sample < times.length; sample++) {
    times[sample] = (times[sample] - origin) * scale;
    if (times[sample] >= times[sample - 1] - MAX_JITTER_SECONDS) continue;
    throw context.createError(
      `line ${getLine(sample)}: the time in column ${name} decreases; sort the rows, or split the recordings`,
    );
  }
  // Wall-clock times are taken by the host, whose buffering distorts them.
  const toleranceSeconds = origin * scale > SECONDS_PER_HOUR ? MAX_HOST_DELAY_SECONDS : 0;
  if (knownRate && contradictsRate(times, period * scale, knownRate.sampleRate, toleranceSeconds)) {
    if (mayBeTicks) return useKnownRate('');
    const measured = Number((1 / (period * scale)).toPrecision(3));
    throw context.createError(
      `${knownRate.origin} (${knownRate.sampleRate} Hz) contradicts column ${name}, which advances at ${measured} Hz`,
    );
  }
  const sampleRate = knownRate?.sampleRate ?? measureRate(times, deviceRates);
  return { sampleRate, runs: createTimeline(times, sampleRate).runs };
}
