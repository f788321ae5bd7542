import { type Dense, isList, MiError, mean, readLabels, type Scaler, toDense } from '@mi/core';
import type { Rows } from '../layer/neurons';
import type { FitOptions } from '../options';
import { fitScaler } from './rows';

// The limit on features plus outputs. A neuron's Kalman covariance grows with the square of their number.
const MAX_COLUMNS = 500;
// The limit on the entries of all covariances, so that the JSON of a saved network fits in one string.
const MAX_COVARIANCE_VALUES = 20_000_000;
// The maximum magnitude of a scaled value. A larger one would overflow the Kalman filter.
const MAX_SCALED_MAGNITUDE = 1e12;

/** Throws `SHAPE_MISMATCH` without features or outputs, and `LIMIT_EXCEEDED` if the network would be too large. */
export function checkSize(
  functionName: string,
  featureCount: number,
  outputCount: number,
  maxNeurons: number,
): void {
  if (featureCount === 0 || outputCount === 0) {
    throw new MiError(
      'SHAPE_MISMATCH',
      functionName,
      `at least 1 feature and 1 output are required, got ${featureCount} and ${outputCount}`,
    );
  }
  if (featureCount + outputCount > MAX_COLUMNS) {
    const message = `features and outputs must number at most ${MAX_COLUMNS} together, got ${featureCount} and ${outputCount}; reduce them first, as by PCA`;
    throw new MiError('LIMIT_EXCEEDED', functionName, message);
  }
  const neuronLimit = Math.floor((2 * MAX_COVARIANCE_VALUES) / (featureCount + 1 + outputCount) ** 2);
  if (maxNeurons > neuronLimit) {
    const message = `maxNeurons must be at most ${neuronLimit} for ${featureCount} features and ${outputCount} outputs, got ${maxNeurons}`;
    throw new MiError('LIMIT_EXCEEDED', functionName, message);
  }
}

/** A scaler's parameters, as typed arrays, which are faster to index. */
export interface Scaling {
  offset: Float64Array;
  scale: Float64Array;
}

/** Copies a scaler's parameters to typed arrays. */
export function getScaling({ offset, scale }: Scaler): Scaling {
  return { offset: Float64Array.from(offset), scale: Float64Array.from(scale) };
}

/** Checks one row and writes it, scaled, into `scaled`. A valid plain or typed array allocates nothing. */
export function scaleRow(
  functionName: string,
  name: string,
  row: unknown,
  { offset, scale }: Scaling,
  scaled: Float64Array,
): void {
  const values = isList(row)
    ? (row as ArrayLike<number>)
    : toDense(functionName, name, row, { rank: 1 }).data;
  if (values.length !== scaled.length) {
    const message = `${name} must have ${scaled.length} values, as when fitted, got ${values.length}`;
    throw new MiError('SHAPE_MISMATCH', functionName, message);
  }
  for (let index = 0; index < scaled.length; index++) {
    const value = values[index];
    // `toDense` throws the error that names the invalid entry.
    if (!Number.isFinite(value)) toDense(functionName, name, row, { rank: 1 });
    scaled[index] = (value - offset[index]) / scale[index];
  }
}

/** Checks [rows, features] and returns it scaled. */
export function scaleRows(functionName: string, inputs: unknown, scaler: Scaler): Float64Array {
  const dense = toDense(functionName, 'inputs', inputs, { rank: 2 });
  const [rowCount, featureCount] = dense.shape;
  if (rowCount > 0 && featureCount !== scaler.offset.length) {
    const message = `inputs must have ${scaler.offset.length} columns, as when fitted, got ${featureCount}`;
    throw new MiError('SHAPE_MISMATCH', functionName, message);
  }
  return scaler.transform(dense).data;
}

/** Throws for scaled values that are too large to learn from. */
export function checkLearnable(functionName: string, name: string, scaled: Float64Array): void {
  for (let index = 0; index < scaled.length; index++) {
    if (Math.abs(scaled[index]) <= MAX_SCALED_MAGNITUDE) continue;
    const message = `${name} has a value ${scaled[index].toExponential(1)} times its column's range, and the limit is ${MAX_SCALED_MAGNITUDE.toExponential()}; check its units`;
    throw new MiError('LIMIT_EXCEEDED', functionName, message);
  }
}

function readWeights(functionName: string, weights: unknown, rowCount: number): Float64Array {
  if (weights === undefined) return new Float64Array(rowCount).fill(1);
  const { data } = toDense(functionName, 'weights', weights, { rank: 1 });
  if (data.length !== rowCount) {
    throw new MiError(
      'SHAPE_MISMATCH',
      functionName,
      `weights must have ${rowCount} entries, got ${data.length}`,
    );
  }
  const row = data.findIndex((weight) => weight <= 0);
  if (row >= 0)
    throw new MiError('INVALID_OPTION', functionName, `weights[${row}] must be above 0, got ${data[row]}`);
  const meanWeight = mean(data);
  return data.map((weight) => weight / meanWeight);
}

/** Validates [rowCount, featureCount] inputs. Throws `INSUFFICIENT_DATA` without rows. */
export function readInputs(functionName: string, inputs: unknown): Dense {
  const dense = toDense(functionName, 'inputs', inputs, { rank: 2 });
  if (dense.shape[0] > 0) return dense;
  throw new MiError('INSUFFICIENT_DATA', functionName, 'inputs must have at least 1 row');
}

/** Scales the inputs and joins them with `targets`, which are scaled already. */
export function toRows(functionName: string, inputs: Dense, targets: Float64Array, options: FitOptions) {
  const [rowCount, featureCount] = inputs.shape;
  const outputCount = targets.length / rowCount;
  if (options.groups) readLabels(functionName, 'groups', options.groups, rowCount);
  const inputScaler = fitScaler(inputs.data, featureCount, options.scaling);
  const weights = readWeights(functionName, options.weights, rowCount);
  const rows: Rows = {
    rowCount,
    featureCount,
    outputCount,
    inputs: inputScaler.transform(inputs).data,
    targets,
    weights,
  };
  checkLearnable(functionName, 'inputs', rows.inputs);
  checkLearnable(functionName, 'targets', targets);
  return { rows, inputScaler };
}
