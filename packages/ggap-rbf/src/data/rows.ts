import { clamp, mean, quantile, range, Scaler, standardDeviation, toNdArray } from '@mi/core';
import { GaussianMixture } from '@mi/gmm';
import type { Rows } from '../layer/neurons';
import type { Density } from '../online/density';
import type { FitOptions } from '../options';
import { type Axis, applyAxes } from './axes';

// Quantiles and mixtures need no more rows than this.
const MAX_SAMPLED_ROW_COUNT = 4096;
const TAIL_FRACTION = 0.01;

/** Copies the columns of a row-major matrix. */
export function splitColumns(values: Float64Array, columnCount: number): Float64Array[] {
  return range(columnCount).map((index) => {
    const column = new Float64Array(values.length / columnCount);
    for (let row = 0; row < column.length; row++) column[row] = values[row * columnCount + index];
    return column;
  });
}

/** Copies the rows at `indices` of a row-major matrix. */
function gatherRows(values: Float64Array, columnCount: number, indices: ArrayLike<number>): Float64Array {
  const gathered = new Float64Array(indices.length * columnCount);
  for (let row = 0; row < indices.length; row++) {
    for (let index = 0; index < columnCount; index++)
      gathered[row * columnCount + index] = values[indices[row] * columnCount + index];
  }
  return gathered;
}

/** Copies the rows at `indices`. */
export function selectRows(rows: Rows, indices: ArrayLike<number>): Rows {
  return {
    ...rows,
    rowCount: indices.length,
    inputs: gatherRows(rows.inputs, rows.featureCount, indices),
    targets: gatherRows(rows.targets, rows.outputCount, indices),
    weights: gatherRows(rows.weights, 1, indices),
  };
}

/** The training rows and the validation rows. */
export interface Split {
  training: Rows;
  heldOut: Rows;
}

/** Separates the rows whose indices are in `heldOut` from the others. */
export function splitRows(rows: Rows, heldOut: Set<number>): Split {
  const selectSide = (isHeldOut: boolean) =>
    selectRows(
      rows,
      range(rows.rowCount).filter((row) => heldOut.has(row) === isHeldOut),
    );
  return { training: selectSide(false), heldOut: selectSide(true) };
}

/** Returns a copy of a split with `axes` applied to its inputs. */
export function applyAxesToSplit({ training, heldOut }: Split, axes: Axis[] | undefined): Split {
  const transformRows = (rows: Rows) => ({ ...rows, inputs: applyAxes(rows.inputs.slice(), axes) });
  return { training: transformRows(training), heldOut: transformRows(heldOut) };
}

function subsampleRows(values: Float64Array, columnCount: number): Float64Array {
  const rowCount = values.length / columnCount;
  if (rowCount <= MAX_SAMPLED_ROW_COUNT) return values;
  return gatherRows(
    values,
    columnCount,
    range(MAX_SAMPLED_ROW_COUNT).map((index) => Math.floor((index * rowCount) / MAX_SAMPLED_ROW_COUNT)),
  );
}

function computeRange(column: Float64Array): [low: number, high: number] {
  let [low, high] = [Infinity, -Infinity];
  for (let row = 0; row < column.length; row++) {
    if (column[row] < low) low = column[row];
    if (column[row] > high) high = column[row];
  }
  return [low, high];
}

/** Returns the range, clamped to the 1st and 99th percentiles plus a margin of half their difference. */
function computeRobustRange(column: Float64Array): [low: number, high: number] {
  const [low, high] = computeRange(column);
  const sorted = subsampleRows(column, 1).toSorted();
  const [lowerQuantile, upperQuantile] = [
    quantile(sorted, TAIL_FRACTION),
    quantile(sorted, 1 - TAIL_FRACTION),
  ];
  const margin = (upperQuantile - lowerQuantile) / 2;
  // If the percentiles coincide, only the tails vary, so the full range is kept.
  const hasSpread = margin > 1e-11 * Math.max(high - low, Math.abs(upperQuantile));
  return hasSpread
    ? [Math.max(low, lowerQuantile - margin), Math.min(high, upperQuantile + margin)]
    : [low, high];
}

/** Creates the scaler that maps each `[low, high]` to 0 and 1. */
export function createRangeScaler(ranges: readonly (readonly number[])[]): Scaler {
  return Scaler.fit([ranges.map(([low]) => low), ranges.map(([, high]) => high)], { method: 'minMax' });
}

/** Fits the scaler that maps each column's range to [0, 1]. */
export function fitScaler(values: Float64Array, columnCount: number, scaling: FitOptions['scaling']): Scaler {
  const computeColumnRange = { robust: computeRobustRange, minMax: computeRange, none: () => [0, 1] }[
    scaling
  ];
  return createRangeScaler(splitColumns(values, columnCount).map(computeColumnRange));
}

const MAX_COMPONENT_COUNT = 4;

/** Fits the input density that significance assumes, in scaled units. */
export function fitDensity(rows: Rows, { density: type, scaling, seed }: FitOptions, axes?: Axis[]): Density {
  const { featureCount, rowCount } = rows;
  // One far outlier would widen the density until no neuron is significant.
  const inputs =
    scaling === 'robust'
      ? applyAxes(
          rows.inputs.map((value) => clamp(value, 0, 1)),
          axes,
        )
      : rows.inputs;
  if (type === 'mixture') {
    const sample = subsampleRows(inputs, featureCount);
    const componentCount = Math.max(
      1,
      Math.min(MAX_COMPONENT_COUNT, Math.floor(rowCount / (2 * featureCount + 2))),
    );
    const table = toNdArray(sample, [sample.length / featureCount, featureCount]);
    const { weights, means, covariances } = GaussianMixture.fit(table, {
      components: componentCount,
      covariance: 'full',
      seed,
    }).toJSON();
    return { type, weights, means, covariances: covariances as number[][][] };
  }
  const columns = splitColumns(inputs, featureCount);
  if (type === 'uniform') {
    const ranges = columns.map(computeRange);
    return { type, low: ranges.map(([low]) => low), high: ranges.map(([, high]) => high) };
  }
  const variances = columns.map((column) => (rowCount > 1 ? standardDeviation(column) ** 2 : 0));
  return { type, means: columns.map(mean), variances };
}

/** Returns the mean of each output, [outputCount]. */
export function computeTargetMeans({ targets, outputCount }: Rows): Float64Array {
  return Float64Array.from(splitColumns(targets, outputCount), mean);
}
