/** A row-major symmetric matrix. Only its lower triangle is valid. */
export interface SymmetricMatrix {
  size: number;
  /** A multiple of 4. */
  stride: number;
  values: Float64Array;
}

/** Returns the row stride that the kernels require for `length` values. */
export function computeStride(length: number): number {
  return (length + 3) & ~3;
}

/** Creates a matrix of zeros. */
export function createSymmetricMatrix(size: number): SymmetricMatrix {
  const stride = computeStride(size);
  return { size, stride, values: new Float64Array(size * stride) };
}

/** Returns the index of entry (`a`, `b`) in the lower triangle. */
export function getEntryIndex(stride: number, a: number, b: number): number {
  return a > b ? a * stride + b : b * stride + a;
}

/** Returns the index of diagonal entry `row` in a lower triangle that is packed row after row. */
export function getPackedDiagonalIndex(row: number): number {
  return (row * (row + 3)) >> 1;
}

/** Returns the number of entries in a packed lower triangle. */
export function getPackedLength(size: number): number {
  return (size * (size + 1)) >> 1;
}

/** Multiplies a symmetric matrix, given as its lower triangle row after row, by a vector. */
export function multiplyTriangle(triangle: Float64Array, vector: Float64Array, product: Float64Array): void {
  // Two rows at a time, which halves the loads and stores of `vector` and `product`.
  const firstRow = vector.length % 2;
  if (firstRow) product[0] = triangle[0] * vector[0];
  for (let row = firstRow, upper = firstRow; row < vector.length; upper += 2 * row + 3, row += 2) {
    const lower = upper + row + 1;
    const upperFactor = vector[row];
    const lowerFactor = vector[row + 1];
    let upperTotal = 0;
    let lowerTotal = 0;
    for (let column = 0; column < row; column++) {
      const upperEntry = triangle[upper + column];
      const lowerEntry = triangle[lower + column];
      upperTotal += upperEntry * vector[column];
      lowerTotal += lowerEntry * vector[column];
      product[column] = product[column] + upperEntry * upperFactor + lowerEntry * lowerFactor;
    }
    const corner = triangle[lower + row];
    product[row] = upperTotal + triangle[upper + row] * upperFactor + corner * lowerFactor;
    product[row + 1] = lowerTotal + corner * upperFactor + triangle[lower + row + 1] * lowerFactor;
  }
}

/** Subtracts `scale` times the outer product of `vector` with itself from a packed lower triangle. */
export function downdateTriangle(triangle: Float64Array, vector: Float64Array, scale: number): void {
  const firstRow = vector.length % 2;
  if (firstRow) triangle[0] -= vector[0] * scale * vector[0];
  for (let row = firstRow, upper = firstRow; row < vector.length; upper += 2 * row + 3, row += 2) {
    const lower = upper + row + 1;
    const upperFactor = vector[row] * scale;
    const lowerFactor = vector[row + 1] * scale;
    for (let column = 0; column <= row; column++) {
      const value = vector[column];
      triangle[upper + column] -= upperFactor * value;
      triangle[lower + column] -= lowerFactor * value;
    }
    triangle[lower + row + 1] -= lowerFactor * vector[row + 1];
  }
}

/** Adds `scale` times the outer product of `vector` with itself. */
export function addOuterProduct(
  { size, stride, values }: SymmetricMatrix,
  vector: Float64Array,
  scale: number,
): void {
  for (let row = 0; row < size; row++) {
    const factor = scale * vector[row];
    if (factor === 0) continue;
    for (let column = 0; column <= row; column++) values[row * stride + column] += factor * vector[column];
  }
}
