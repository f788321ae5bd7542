import { MiError } from '@mi/core';
import type { FrameFormat } from './read-frames';

/**
 * Returns the `checkValues` of frames whose observed columns are symbols or counts.
 *
 * @param inputColumns The columns that may hold any number.
 * @param maxValue The largest valid integer.
 * @param isScalar Whether messages name a frame without a column index.
 */
export function createIntegerCheck(
  inputColumns: readonly number[],
  maxValue: number,
  isScalar: boolean,
): FrameFormat['checkValues'] {
  return (functionName, name, frames, columnCount) => {
    for (let index = 0; index < frames.length; index++) {
      const value = frames[index];
      if ((Number.isInteger(value) && value >= 0 && value <= maxValue) || Number.isNaN(value)) continue;
      const column = index % columnCount;
      if (inputColumns.includes(column)) continue;
      const frameIndex = name === 'frame' ? '' : `[${Math.floor(index / columnCount)}]`;
      const message = `${name}${frameIndex}${isScalar ? '' : `[${column}]`} must be an integer from 0 to ${maxValue}, or NaN where missing, got ${value}`;
      throw new MiError('INVALID_INPUT', functionName, message);
    }
  };
}
