import { countElements } from '@mi/core';
import type * as tf from '@tensorflow/tfjs';
import type { Workload } from '../runtime/kernel-context';

/** A tensor as a matrix whose columns are its last axis. */
export interface RowLayout {
  rowCount: number;
  columnCount: number;
  /** A workload whose items are the rows. */
  rowWorkload: Workload;
  slabRowCount: number;
  /** A workload whose items are slabs of rows, for sums down the columns. */
  slabWorkload: Workload;
}

const MIN_SLAB_ROW_COUNT = 32;
const MAX_SLAB_COUNT = 128;

/** Splits a tensor into rows and slabs, for a kernel that takes about `cyclesPerValue` per element. */
export function computeRowLayout({ shape }: tf.TensorInfo, cyclesPerValue = 0.5): RowLayout {
  const rowCount = countElements(shape.slice(0, -1));
  const columnCount = shape[shape.length - 1];
  const cycleCount = rowCount * columnCount * cyclesPerValue;
  const slabRowCount = Math.max(MIN_SLAB_ROW_COUNT, Math.ceil(rowCount / MAX_SLAB_COUNT));
  return {
    rowCount,
    columnCount,
    rowWorkload: { itemCount: rowCount, cycleCount },
    slabRowCount,
    slabWorkload: { itemCount: Math.ceil(rowCount / slabRowCount), cycleCount },
  };
}
