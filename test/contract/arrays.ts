import { getShape, range, type StridedArray, toDense, toNdArray } from '@mi/core';
import type { Nested, Untyped } from './contract';

/** Rounds to Float32, so that every layout holds the same values. */
export function roundToFloat32(array: Untyped): Untyped {
  return typeof array === 'number' ? Math.fround(array) : Array.from(array, roundToFloat32);
}

/** Transposes a matrix that is stored as rows. */
export function transposeRows(rows: ArrayLike<number>[]): number[][] {
  return range(rows[0].length).map((column) => rows.map((row) => row[column]));
}

/** Returns each row of a strided matrix, as a view of the same memory. */
export function getRowViews({
  data,
  shape: [rowCount, columnCount],
  stride = [columnCount, 1],
  offset = 0,
}: StridedArray) {
  return range(rowCount).map((row) => ({
    data,
    shape: [columnCount],
    stride: [stride[1]],
    offset: offset + row * stride[0],
  }));
}

function toDenseArray(array: Nested) {
  return toDense('test', 'array', array, { rank: getShape(array).length });
}

function mapRows(array: Untyped, map: (row: number[]) => unknown): unknown {
  return typeof array[0] === 'number' ? map(array) : array.map((inner: Nested) => mapRows(inner, map));
}

/** Writes `array` into a view of NaNs, so that a read outside the view gives NaN. */
function writeToView(array: Nested, shape: number[], createView: (block: Untyped) => Untyped) {
  const view = createView(toNdArray(new Float64Array(shape.reduce((a, b) => a * b)).fill(Number.NaN), shape));
  const writeValues = (values: Untyped, position: number[]): void => {
    if (typeof values === 'number') view.set(...position, values);
    else for (const [index, inner] of values.entries()) writeValues(inner, [...position, index]);
  };
  writeValues(array, []);
  return view;
}

export const LIST_LAYOUTS: Record<string, (array: Nested) => unknown> = {
  'Float64Array rows': (array) => mapRows(array, (row) => Float64Array.from(row)),
  'Float32Array rows': (array) => mapRows(array, (row) => Float32Array.from(row)),
};

export const STRIDED_LAYOUTS: Record<string, (array: Nested) => unknown> = {
  'data and shape alone': toDenseArray,
  'a Float32 ndarray': (array) => toNdArray(Float32Array.from(toDenseArray(array).data), getShape(array)),
  'a transposed view': (array) =>
    writeToView(array, getShape(array).reverse(), (block) =>
      block.transpose(...range(block.dimension).reverse()),
    ),
  'a view at an offset': (array) => writeToView(array, [3, ...getShape(array)], (block) => block.pick(1)),
  'a view with negative strides and gaps': (array) =>
    writeToView(
      array,
      getShape(array).map((length) => 2 * length),
      (block) => block.step(...block.shape.map(() => -2)),
    ),
};

/** Returns the innermost row that comes last in `array`. */
function getLastRow(array: Untyped): Untyped[] {
  return typeof array[0] === 'number' ? array : getLastRow(array.at(-1));
}

/** Returns a copy of `array` with `value` in its last row. */
export function replaceValue(array: Nested, value: unknown): Nested {
  const copy = structuredClone(array);
  getLastRow(copy)[1] = value;
  return copy;
}

/** Returns a copy of `array` whose last row is one element shorter. */
export function createRaggedCopy(array: Nested): Nested {
  const copy = structuredClone(array);
  getLastRow(copy).pop();
  return copy;
}

/** Collects every number in `value`, recursively. For an ndarray, only `data` is read. */
export function collectNumbers(value: Untyped, numbers: number[] = []): number[] {
  if (typeof value === 'number') numbers.push(value);
  else if (typeof value === 'object' && value !== null) {
    for (const inner of Object.values(value.shape ? value.data : value)) collectNumbers(inner, numbers);
  }
  return numbers;
}

/** Returns every NaN or infinite number in `value`. */
export function findNonFinite(value: unknown): number[] {
  return collectNumbers(value).filter((number) => !Number.isFinite(number));
}

/** Overwrites every number and string in `value`, except for frozen ones. */
export function mutateInPlace(value: Untyped): void {
  if (typeof value !== 'object' || value === null) return;
  if (value.shape) value.data.fill(77);
  else {
    for (const [key, inner] of Object.entries(value)) {
      if (typeof inner === 'object') mutateInPlace(inner);
      else Reflect.set(value, key, typeof inner === 'string' ? 'overwritten' : 77);
    }
  }
}
