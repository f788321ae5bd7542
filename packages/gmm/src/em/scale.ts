import { MiError, median, range } from '@mi/core';
import type { Sequences } from './sequences';

const SAMPLE_SIZE = 256;
// The frames that are scanned once per column, which must fit the cache.
const FRAMES_PER_BLOCK = 256;
// The standard deviation of a Gaussian divided by its median absolute deviation.
const MAD_TO_STANDARD_DEVIATION = 1.4826;
// These lower bounds of the scale keep covariances positive definite in Float64.
const MIN_FRACTION_OF_RANGE = 1e-4;
const MIN_FRACTION_OF_MAGNITUDE = 1e-10;
// Squares of these neither overflow when summed over frames nor underflow when multiplied by a variance floor.
const MAX_MAGNITUDE = 1e140;
const MIN_SCALE = 1e-140;

/** Returns a positive scale for a dimension with deviation `spread` and absolute values up to `magnitude`. */
export function regularizeScale(spread: number, magnitude: number): number {
  return spread > 0 ? Math.max(spread, MIN_FRACTION_OF_MAGNITUDE * magnitude) : magnitude || 1;
}

/**
 * Estimates the typical deviation of each column, to which variance floors and priors are relative. It uses the median
 * nonzero distance from the median, which is robust to outliers and to long runs of one value.
 *
 * @param functionName The public function that error messages name.
 * @param sequences The data; NaN is missing.
 * @param columnCount The number of leading columns to measure.
 * @returns [columnCount] positive values, in the units of the data.
 * @throws `INSUFFICIENT_DATA` for a column without values; `LIMIT_EXCEEDED` if a variance would overflow or underflow.
 */
export function measureScale(
  functionName: string,
  sequences: Sequences,
  columnCount = sequences.columnCount,
): number[] {
  const { minima, maxima } = computeColumnRanges(sequences);
  const { frames } = sequences.sampleFrames(SAMPLE_SIZE);
  return range(columnCount).map((column) => {
    const valueRange = maxima[column] - minima[column];
    if (valueRange === -Infinity) {
      const message = `dimension ${column} is NaN everywhere; remove it`;
      throw new MiError('INSUFFICIENT_DATA', functionName, message);
    }
    const values: number[] = [];
    for (let index = column; index < frames.length; index += sequences.columnCount) {
      if (!Number.isNaN(frames[index])) values.push(frames[index]);
    }
    const center = median(values);
    const distances = values.map((value) => Math.abs(value - center)).filter((distance) => distance > 0);
    const spread = distances.length > 0 ? MAD_TO_STANDARD_DEVIATION * median(distances) : valueRange;
    const magnitude = Math.max(-minima[column], maxima[column]);
    const scale = regularizeScale(Math.max(spread, MIN_FRACTION_OF_RANGE * valueRange), magnitude);
    if (magnitude <= MAX_MAGNITUDE && scale >= MIN_SCALE) return scale;
    const message =
      magnitude > MAX_MAGNITUDE
        ? `the absolute values of dimension ${column} must be at most ${MAX_MAGNITUDE}, got ${magnitude}`
        : `the typical deviation of dimension ${column} must be at least ${MIN_SCALE}, got ${scale}`;
    throw new MiError('LIMIT_EXCEEDED', functionName, `${message}; use other units`);
  });
}

function computeColumnRanges({ columnCount, lengths, readFrames }: Sequences) {
  const minima = new Float64Array(columnCount).fill(Infinity);
  const maxima = new Float64Array(columnCount).fill(-Infinity);
  for (let sequence = 0; sequence < lengths.length; sequence++) {
    const values = readFrames(sequence);
    for (let start = 0; start < values.length; start += FRAMES_PER_BLOCK * columnCount) {
      const end = Math.min(start + FRAMES_PER_BLOCK * columnCount, values.length);
      for (let column = 0; column < columnCount; column++) {
        let minimum = minima[column];
        let maximum = maxima[column];
        for (let index = start + column; index < end; index += columnCount) {
          const value = values[index];
          if (value < minimum) minimum = value;
          if (value > maximum) maximum = value;
        }
        minima[column] = minimum;
        maxima[column] = maximum;
      }
    }
  }
  return { minima, maxima };
}
