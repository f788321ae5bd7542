import { type Array1d, type Array2d, MiError, mean, toDense } from '@mi/core';

/**
 * Computes the root of the mean squared difference over all entries.
 *
 * @param actual [rowCount] or [rowCount, outputCount].
 * @param predicted The same shape as `actual`.
 * @throws `INSUFFICIENT_DATA` if `actual` is empty; `SHAPE_MISMATCH`; `NON_FINITE`.
 */
export function rootMeanSquareError(actual: Array1d | Array2d, predicted: Array1d | Array2d): number {
  const functionName = 'rootMeanSquareError';
  const actualValues = toDense(functionName, 'actual', actual, { rank: [1, 2] });
  const predictedValues = toDense(functionName, 'predicted', predicted, { rank: [1, 2] });
  if (actualValues.data.length === 0) throw new MiError('INSUFFICIENT_DATA', functionName, 'actual is empty');
  if (
    predictedValues.shape[0] !== actualValues.shape[0] ||
    predictedValues.data.length !== actualValues.data.length
  ) {
    const message = `predicted must have shape [${actualValues.shape.join(', ')}] like actual, got [${predictedValues.shape.join(', ')}]`;
    throw new MiError('SHAPE_MISMATCH', functionName, message);
  }
  return Math.sqrt(mean(actualValues.data.map((value, index) => (value - predictedValues.data[index]) ** 2)));
}
