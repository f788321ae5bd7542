import ndarray from 'ndarray';
import { describeValue, MiError } from './errors';

/** Anything laid out like an `ndarray`. Without `stride` and `offset` it is row-major from index 0. */
export interface StridedArray {
  readonly data: ArrayLike<number> | ndarray.Data<number>;
  readonly shape: readonly number[];
  readonly stride?: readonly number[];
  readonly offset?: number;
}

export type Array1d = ArrayLike<number> | StridedArray;
export type Array2d = readonly ArrayLike<number>[] | StridedArray;
export type Array3d = readonly Array2d[] | StridedArray;

export type NumericData = Float64Array | Float32Array | Int32Array | Uint8Array;

/** The array type that the packages return: row-major, and owned by the caller. */
export type NdArray<Data extends NumericData = Float64Array> = ndarray.NdArray<Data>;

/** A row-major array. Its `data` may be the caller's own memory, so it must only be read. */
export interface Dense<Data extends NumericData = Float64Array> {
  readonly data: Data;
  readonly shape: number[];
}

/** The options of {@link toDense}. */
export interface DenseOptions<Data extends NumericData = NumericData> {
  /** The number of axes, or the numbers that are allowed. */
  rank: number | readonly number[];
  /** `'missing'` accepts NaN; `'any'` skips the scan, for callers whose kernel checks as it goes. */
  values?: 'finite' | 'missing' | 'any';
  /** Returns the memory for a copy, if one is needed, instead of a new array. */
  allocate?: (length: number) => Data;
}

type NumericType<Data extends NumericData> = new (length: number) => Data;

/** Wraps row-major `data` as an ndarray, without copying. */
export function toNdArray<Data extends NumericData>(data: Data, shape: readonly number[]): NdArray<Data> {
  return ndarray(data, [...shape]) as NdArray<Data>;
}

/** Returns the product of the axis lengths. */
export function countElements(shape: readonly number[]): number {
  return shape.reduce((count, length) => count * length, 1);
}

/**
 * Validates an array argument and returns it as row-major Float64, copying only if necessary.
 *
 * @param functionName The public function that error messages name.
 * @param name The argument's name.
 * @param input Nested arrays, a typed array or a strided array.
 * @throws `SHAPE_MISMATCH` for another rank or a ragged array; `INVALID_INPUT` for an entry that is not a number; `NON_FINITE`.
 */
export function toDense(
  functionName: string,
  name: string,
  input: unknown,
  options: DenseOptions<Float64Array>,
): Dense {
  return toTypedDense(Float64Array, functionName, name, input, options);
}

/** {@link toDense} for another element type. */
export function toTypedDense<Data extends NumericData>(
  Type: NumericType<Data>,
  functionName: string,
  name: string,
  input: unknown,
  { rank, values = 'finite', allocate }: DenseOptions<Data>,
): Dense<Data> {
  const ranks = typeof rank === 'number' ? [rank] : rank;
  const shape = getShape(input);
  // An empty nested array has no inner axes to count.
  while (shape.at(-1) === 0 && shape.length < Math.min(...ranks)) shape.push(0);
  if (!ranks.includes(shape.length)) {
    const actual = shape.length > 0 ? `shape [${shape.join(', ')}]` : describeValue(input);
    throw new MiError(
      'SHAPE_MISMATCH',
      functionName,
      `${name} must be a ${ranks.join('-D or ')}-D array, got ${actual}`,
    );
  }

  let data = getContiguousView(Type, input, shape);
  if (data === undefined) {
    if (isStrided(input)) checkBounds(functionName, name, input);
    data = allocate?.(countElements(shape)) ?? new Type(countElements(shape));
    copyInto(data, 0, input, shape, functionName, () => name);
  }
  const dense = { data, shape };
  if (values !== 'any') checkFinite(functionName, name, dense, values === 'missing');
  return dense;
}

/** Throws `NON_FINITE`, naming the first entry that is infinite or, unless allowed, NaN. */
export function checkFinite(
  functionName: string,
  name: string,
  array: Dense<NumericData>,
  allowNaN = false,
): void {
  const { data, shape } = array;
  for (let index = 0; index < data.length; index++) {
    const value = data[index];
    if (value - value === 0 || (allowNaN && Number.isNaN(value))) continue;
    const position = computeRowMajorStride(shape).map(
      (step, axis) => `[${Math.floor(index / step) % shape[axis]}]`,
    );
    const allowed = allowNaN ? 'finite, or NaN where missing' : 'finite';
    throw new MiError(
      'NON_FINITE',
      functionName,
      `${name}${position.join('')} is ${value}; values must be ${allowed}`,
    );
  }
}

/** Returns the rows of a 2-D array as views of its data. */
export function rowsOf<Data extends NumericData>({
  data,
  shape: [rowCount, columnCount],
}: Dense<Data>): Data[] {
  return Array.from(
    { length: rowCount },
    (_, row) => data.subarray(row * columnCount, (row + 1) * columnCount) as Data,
  );
}

/** Copies a row-major array to nested plain arrays, for JSON serialization. */
export function toNested<Nested = number[][]>({ data, shape }: Dense<NumericData>): Nested {
  const stride = computeRowMajorStride(shape);
  const buildNested = (axis: number, start: number): unknown =>
    axis === shape.length
      ? data[start]
      : Array.from({ length: shape[axis] }, (_, index) =>
          buildNested(axis + 1, start + index * stride[axis]),
        );
  return buildNested(0, 0) as Nested;
}

/** Returns whether `value` is a plain or typed array. */
export function isList(value: unknown): value is ArrayLike<unknown> {
  return Array.isArray(value) || (ArrayBuffer.isView(value) && 'length' in value);
}

/** Returns whether `value` has the `data` and `shape` of an ndarray. */
export function isStrided(value: unknown): value is StridedArray {
  const candidate = value as Partial<StridedArray> | null | undefined;
  return Array.isArray(candidate?.shape) && isList(candidate.data);
}

/** Returns the shape of a strided array, or of a nested one as inferred from its first entries. */
export function getShape(input: unknown): number[] {
  if (isStrided(input)) return [...input.shape];
  return isList(input) ? [input.length, ...getShape(input[0])] : [];
}

function computeRowMajorStride(shape: readonly number[]): number[] {
  return shape.map((_, axis) => countElements(shape.slice(axis + 1)));
}

function getContiguousView<Data extends NumericData>(
  Type: NumericType<Data>,
  input: unknown,
  shape: number[],
): Data | undefined {
  if (input instanceof Type) return input;
  if (!isStrided(input) || !(input.data instanceof Type)) return undefined;
  const { data, stride, offset = 0 } = input;
  const end = offset + countElements(shape);
  const isRowMajor = computeRowMajorStride(shape).every(
    (step, axis) =>
      isIndex(shape[axis]) && (stride === undefined || shape[axis] === 1 || stride[axis] === step),
  );
  return isRowMajor && isIndex(offset) && end <= data.length
    ? (data.subarray(offset, end) as Data)
    : undefined;
}

function isIndex(value: number): boolean {
  return Number.isInteger(value) && value >= 0;
}

function checkBounds(functionName: string, name: string, array: StridedArray): void {
  const { shape, stride = computeRowMajorStride(shape), offset = 0 } = array;
  const { length } = array.data as ArrayLike<number>;
  const extents = shape.map((size, axis) => (size - 1) * stride[axis]);
  const minIndex = extents.reduce((sum, extent) => sum + Math.min(extent, 0), offset);
  const maxIndex = extents.reduce((sum, extent) => sum + Math.max(extent, 0), offset);
  if (
    shape.every(isIndex) &&
    (shape.includes(0) || (isIndex(minIndex) && isIndex(maxIndex) && maxIndex < length))
  )
    return;
  const layout = `shape [${shape.join(', ')}], stride [${stride.join(', ')}] and offset ${offset}`;
  throw new MiError(
    'SHAPE_MISMATCH',
    functionName,
    `${name} has ${layout}, which do not fit its ${length} values`,
  );
}

function createNonNumberError(functionName: string, name: string, value: unknown): MiError {
  return new MiError('INVALID_INPUT', functionName, `${name} must be a number, got ${describeValue(value)}`);
}

/** Copies `input` to `target` from the index `start`. `getName` is a function so that it runs only for an error. */
function copyInto(
  target: NumericData,
  start: number,
  input: unknown,
  shape: number[],
  functionName: string,
  getName: () => string,
): void {
  const hasExpectedShape = isStrided(input)
    ? input.shape.join() === shape.join()
    : isList(input) && input.length === shape[0];
  if (!hasExpectedShape) {
    const actual = isStrided(input) ? `shape [${input.shape.join(', ')}]` : describeValue(input);
    const message = `${getName()} must have shape [${shape.join(', ')}] like the first, got ${actual}`;
    throw new MiError('SHAPE_MISMATCH', functionName, message);
  }
  if (isStrided(input)) {
    checkBounds(functionName, getName(), input);
    copyStrided(target, start, input, functionName, getName);
    return;
  }
  const list = input as ArrayLike<unknown>;
  const innerShape = shape.slice(1);
  const step = countElements(innerShape);
  for (let index = 0; index < list.length; index++) {
    const entry = list[index];
    if (innerShape.length === 0) {
      if (typeof entry !== 'number')
        throw createNonNumberError(functionName, `${getName()}[${index}]`, entry);
      target[start + index] = entry;
    } else if (innerShape.length > 1 || !copyRow(target, start + index * step, entry, step)) {
      copyInto(target, start + index * step, entry, innerShape, functionName, () => `${getName()}[${index}]`);
    }
  }
}

/** Copies a well-formed row without allocating. Returns false for anything else. */
function copyRow(target: NumericData, start: number, row: unknown, length: number): boolean {
  if (!isList(row) || row.length !== length) return false;
  if (ArrayBuffer.isView(row) && typeof row[0] === 'number') {
    target.set(row as ArrayLike<number>, start);
    return true;
  }
  for (let index = 0; index < length; index++) {
    const value = row[index];
    if (typeof value !== 'number') return false;
    target[start + index] = value;
  }
  return true;
}

function copyStrided(
  target: NumericData,
  start: number,
  array: StridedArray,
  functionName: string,
  getName: () => string,
): void {
  const { shape, stride = computeRowMajorStride(shape), offset = 0 } = array;
  const source = array.data as ArrayLike<unknown>;
  let nextOffset = start;
  const copyAxis = (axis: number, sourceOffset: number): void => {
    const length = shape[axis];
    const step = stride[axis];
    if (axis < shape.length - 1) {
      for (let index = 0; index < length; index++) copyAxis(axis + 1, sourceOffset + index * step);
      return;
    }
    const targetOffset = nextOffset;
    for (let index = 0; index < length; index++) {
      const value = source[sourceOffset + index * step];
      if (typeof value !== 'number')
        throw createNonNumberError(functionName, `${getName()}.data[${sourceOffset + index * step}]`, value);
      target[targetOffset + index] = value;
    }
    nextOffset += length;
  };
  copyAxis(0, offset);
}
