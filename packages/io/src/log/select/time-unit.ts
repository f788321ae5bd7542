import { StepSampler } from '../resample/rate';
import type { ChannelLookup } from './lookup';

/** In seconds, the range of Unix times from 2001 to 2100. */
const [MIN_UNIX_TIME, MAX_UNIX_TIME] = [1e9, 4.1e9];
const UNIT_FACTORS = Object.entries({
  seconds: 1,
  milliseconds: 1e-3,
  microseconds: 1e-6,
  nanoseconds: 1e-9,
});

/**
 * Returns a function that converts successive batches of a time column to seconds, in place. Without a declared unit,
 * the column must hold Unix times or advance by 0.001 to 1 per row; `onNote` then receives the inferred unit.
 *
 * @throws `AMBIGUOUS_INPUT`, also from the returned function, if the unit is unknown.
 */
export function createTimeConverter(
  lookup: ChannelLookup,
  index: number,
  onNote: (note: string) => void,
): (times: Float64Array) => void {
  let isVerified = lookup.getUnit('time', index) !== undefined;
  let factor = isVerified ? lookup.requireFactor('time', index) : undefined;
  let unixUnit: string | undefined;
  const steps = new StepSampler();
  return (times) => {
    const first = factor === undefined ? times.find(Number.isFinite) : undefined;
    if (first !== undefined) {
      const isUnixTime = ([, scale]: [string, number]) =>
        first * scale >= MIN_UNIX_TIME && first * scale < MAX_UNIX_TIME;
      [unixUnit, factor] = UNIT_FACTORS.find(isUnixTime) ?? [undefined, 1];
    }
    if (factor !== undefined && factor !== 1)
      for (let row = 0; row < times.length; row++) times[row] *= factor;
    if (isVerified) return;
    steps.addAll(times);
    const rate = steps.estimateRate();
    if (!rate) return;
    const step = 1 / rate.sampleRate;
    if (!(unixUnit ? step <= 5 : step > 0.00099 && step < 0.99)) lookup.requireFactor('time', index);
    onNote(
      `${lookup.quoteName(index)} has no unit, and is read as ${unixUnit ?? 'seconds'} with a step of ${step.toPrecision(2)} s`,
    );
    isVerified = true;
  };
}

/** Returns a function that generates the times of successive batches of rows at `sampleRate`. Throws if that is not set. */
export function createRowClock({ context, settings }: ChannelLookup): (rowCount: number) => Float64Array {
  const { sampleRate } = settings;
  if (!sampleRate) throw context.createError('there is no time column; set columns.time or set sampleRate');
  let nextRow = 0;
  return (rowCount) => new Float64Array(rowCount).map(() => nextRow++ / sampleRate);
}
