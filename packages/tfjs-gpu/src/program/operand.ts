import type * as tf from '@tensorflow/tfjs';
import type { PooledBuffer } from '../device/buffer-pool';

/** A virtual buffer. A program maps it to a pooled buffer between its first and last use. */
export interface Slot {
  readonly id: number;
  readonly byteLength: number;
  readonly sizeClass: number;
  /** The buffer of the current run, or of the previous one. */
  buffer?: PooledBuffer;
}

/** A dense row-major tensor inside a program. Booleans are stored as `i32`. */
export interface Operand {
  readonly slot: Slot;
  readonly shape: number[];
  readonly dtype: tf.DataType;
}

/** Returns the same data with another shape. */
export function reshapeOperand(operand: Operand, shape: number[]): Operand {
  return { ...operand, shape };
}

/** Returns the size of the last axis. */
export function getChannelCount({ shape }: Operand): number {
  return shape[shape.length - 1];
}

/** Returns the WGSL type of one element. */
export function getScalarType({ dtype }: Operand): 'f32' | 'i32' {
  return dtype === 'float32' ? 'f32' : 'i32';
}
