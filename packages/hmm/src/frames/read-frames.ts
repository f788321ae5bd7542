import {
  type Array2d,
  type DenseOptions,
  describeValue,
  isList,
  isStrided,
  MiError,
  range,
  toDense,
} from '@mi/core';
import { BatchRunner, Sequences } from '@mi/gmm/em';

/** The frames that a model accepts. */
export interface FrameFormat {
  /** The number of values per frame, unless the data determine it. */
  columnCount?: number;
  /** Whether a frame is a number, so that a sequence has one axis. */
  isScalar?: boolean;
  /** Throws for values that the emissions do not support. `frames` is row-major. */
  checkValues?(functionName: string, name: string, frames: Float64Array, columnCount: number): void;
}

/** Returns whether `input` is a list of frames rather than one frame. */
export function isChunk(input: unknown, { isScalar }: FrameFormat = {}): boolean {
  if (isScalar) return typeof input === 'object';
  if (Array.isArray(input)) return input.length === 0 || (typeof input[0] === 'object' && input[0] !== null);
  return isStrided(input) && input.shape.length > 1;
}

/**
 * Validates one sequence.
 *
 * @returns Its row-major values, which may be the caller's own array, and its shape.
 * @throws `INSUFFICIENT_DATA` if it is empty; `SHAPE_MISMATCH`; `NON_FINITE` for an infinite value.
 */
export function readSequence(
  functionName: string,
  name: string,
  sequence: unknown,
  format: FrameFormat,
  { values = 'missing', allocate }: Omit<DenseOptions<Float64Array>, 'rank'> = {},
) {
  const { data, shape } = toDense(functionName, name, sequence, {
    rank: format.isScalar ? 1 : 2,
    values,
    allocate,
  });
  const [frameCount, columnCount = 1] = shape;
  if (data.length === 0)
    throw new MiError('INSUFFICIENT_DATA', functionName, `${name} is empty; it must have at least one value`);
  if (format.columnCount !== undefined && columnCount !== format.columnCount) {
    const message = `${name} must have ${format.columnCount} dimensions per frame, got ${columnCount}`;
    throw new MiError('SHAPE_MISMATCH', functionName, message);
  }
  format.checkValues?.(functionName, name, data, columnCount);
  return { data, frameCount, columnCount };
}

/**
 * Validates one frame and copies it to `target`. A valid plain or typed array allocates nothing.
 *
 * @throws `SHAPE_MISMATCH` unless it has the length of `target`; `NON_FINITE` for an infinite value.
 */
export function readFrame(
  functionName: string,
  input: unknown,
  format: FrameFormat,
  target: Float64Array,
): void {
  const frame = format.isScalar ? [input] : input;
  const list = isList(frame) && frame.length === target.length ? frame : [];
  let copiedCount = 0;
  for (; copiedCount < list.length; copiedCount++) {
    const value = list[copiedCount];
    if (typeof value !== 'number' || Math.abs(value) === Infinity) break;
    target[copiedCount] = value;
  }
  if (copiedCount < target.length) {
    const { data } = toDense(functionName, 'frame', frame, { rank: 1, values: 'missing' });
    if (data.length !== target.length)
      throw new MiError(
        'SHAPE_MISMATCH',
        functionName,
        `frame must have ${target.length} dimensions, got ${data.length}`,
      );
    target.set(data);
  }
  format.checkValues?.(functionName, 'frame', target, target.length);
}

/** Returns the entries of a list of sequences, which may be one strided array with a leading sequence axis. */
function listSequences(
  functionName: string,
  sequences: unknown,
  { isScalar }: FrameFormat,
): readonly unknown[] {
  const expected = `sequences must be a list of ${isScalar ? '[frames]' : '[frames, dimensions]'} arrays`;
  let list = sequences;
  if (isStrided(sequences) && sequences.shape.length === (isScalar ? 2 : 3)) {
    const [sequenceCount, ...shape] = sequences.shape;
    const {
      data,
      stride = isScalar ? [shape[0], 1] : [shape[0] * shape[1], shape[1], 1],
      offset = 0,
    } = sequences;
    list = range(sequenceCount).map(
      (index): Array2d => ({ data, shape, stride: stride.slice(1), offset: offset + index * stride[0] }),
    );
  }
  if (!Array.isArray(list)) {
    const actual = isStrided(sequences) ? `shape [${sequences.shape.join(', ')}]` : describeValue(sequences);
    throw new MiError('SHAPE_MISMATCH', functionName, `${expected}, got ${actual}`);
  }
  if (list.length === 0)
    throw new MiError(
      'INSUFFICIENT_DATA',
      functionName,
      'sequences is empty; it must have at least one sequence',
    );
  if (!isScalar && isList(list[0]) && typeof list[0][0] === 'number') {
    const message = `${expected}, got one such array; wrap a single sequence as [sequence], and a single value as [value]`;
    throw new MiError('SHAPE_MISMATCH', functionName, message);
  }
  return list;
}

const SLAB_VALUE_COUNT = 4096;

/** Returns an allocator of views into larger arrays, since creating an array costs as much as copying hundreds of values. */
function createSlabAllocator(): (length: number) => Float64Array {
  let slab = new Float64Array(0);
  let usedCount = 0;
  return (length) => {
    if (usedCount + length > slab.length) {
      slab = new Float64Array(Math.max(length, SLAB_VALUE_COUNT));
      usedCount = 0;
    }
    usedCount += length;
    return slab.subarray(usedCount - length, usedCount);
  };
}

/**
 * Validates every sequence as {@link readSequence} does. The converted values of the first batch are cached, and the
 * rest are converted again at each read.
 *
 * @param values `'any'` skips the scan for infinite values.
 */
export function readSequences(
  functionName: string,
  sequences: unknown,
  format: FrameFormat,
  values?: 'any',
): Sequences {
  const list = listSequences(functionName, sequences, format);
  const sharedFormat = { ...format };
  const cache: Float64Array[] = [];
  const allocate = createSlabAllocator();
  let valueCount = 0;
  const lengths = Array.from(list, (sequence, index) => {
    const { data, frameCount, columnCount } = readSequence(
      functionName,
      `sequences[${index}]`,
      sequence,
      sharedFormat,
      { values, allocate },
    );
    sharedFormat.columnCount = columnCount;
    if (valueCount < BatchRunner.BATCH_VALUE_COUNT) cache.push(data);
    valueCount += data.length;
    return frameCount;
  });
  const readFrames = (index: number) =>
    cache[index] ??
    toDense(functionName, `sequences[${index}]`, list[index], { rank: [1, 2], values: 'any', allocate }).data;
  return new Sequences(sharedFormat.columnCount as number, lengths, readFrames);
}
