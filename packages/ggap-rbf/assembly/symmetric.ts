// Symmetric matrices are row-major with a stride that is a multiple of 4. Only the lower triangle is valid; the
// kernels also write a few entries above the diagonal.

import { multiplyAddF64x2 } from '../../kernels/assembly/simd';

// @inline
function addFourValues(address: usize, low: v128, high: v128): void {
  v128.store(address, f64x2.add(v128.load(address), low));
  v128.store(address, f64x2.add(v128.load(address, 16), high), 16);
}

/** Adds XᵀX to the Gram matrix, in tiles of 4 by 4. X is the [rowCount, stride] matrix at `tableAddress`. */
export function addGram(gramAddress: usize, tableAddress: usize, rowCount: i32, stride: i32): void {
  const rowBytes = usize(stride) << 3;
  const endAddress = tableAddress + usize(rowCount) * rowBytes;
  for (let rowOffset: usize = 0; rowOffset < rowBytes; rowOffset += 32) {
    for (let columnOffset: usize = 0; columnOffset <= rowOffset; columnOffset += 32) {
      let low0 = f64x2.splat(0);
      let low1 = low0;
      let low2 = low0;
      let low3 = low0;
      let high0 = low0;
      let high1 = low0;
      let high2 = low0;
      let high3 = low0;
      for (let rowAddress = tableAddress; rowAddress < endAddress; rowAddress += rowBytes) {
        const low = v128.load(rowAddress + columnOffset);
        const high = v128.load(rowAddress + columnOffset, 16);
        let factor = v128.load64_splat(rowAddress + rowOffset);
        low0 = multiplyAddF64x2(factor, low, low0);
        high0 = multiplyAddF64x2(factor, high, high0);
        factor = v128.load64_splat(rowAddress + rowOffset, 8);
        low1 = multiplyAddF64x2(factor, low, low1);
        high1 = multiplyAddF64x2(factor, high, high1);
        factor = v128.load64_splat(rowAddress + rowOffset, 16);
        low2 = multiplyAddF64x2(factor, low, low2);
        high2 = multiplyAddF64x2(factor, high, high2);
        factor = v128.load64_splat(rowAddress + rowOffset, 24);
        low3 = multiplyAddF64x2(factor, low, low3);
        high3 = multiplyAddF64x2(factor, high, high3);
      }
      const tileAddress = gramAddress + rowOffset * usize(stride) + columnOffset;
      addFourValues(tileAddress, low0, high0);
      addFourValues(tileAddress + rowBytes, low1, high1);
      addFourValues(tileAddress + 2 * rowBytes, low2, high2);
      addFourValues(tileAddress + 3 * rowBytes, low3, high3);
    }
  }
}

// @inline
function getEntryAddress(matrixAddress: usize, stride: i32, a: i32, b: i32): usize {
  return matrixAddress + (usize(max(a, b) * stride + min(a, b)) << 3);
}

/** Copies the pivot's column to `columnAddress`, and subtracts `inverse` times its outer product from the matrix. */
function eliminatePivot(
  matrixAddress: usize,
  size: i32,
  stride: i32,
  pivot: i32,
  inverse: f64,
  columnAddress: usize,
): void {
  for (let index = 0; index < size; index++) {
    store<f64>(
      columnAddress + (usize(index) << 3),
      load<f64>(getEntryAddress(matrixAddress, stride, index, pivot)),
    );
  }
  // Two rows at a time; the matrix has a spare row for an odd size.
  const rowBytes = usize(stride) << 3;
  for (let diagonalOffset: usize = 0; diagonalOffset < usize(size) << 3; diagonalOffset += 16) {
    const rowAddress = matrixAddress + diagonalOffset * usize(stride);
    const factor0 = f64x2.splat(-inverse * load<f64>(columnAddress + diagonalOffset));
    const factor1 = f64x2.splat(-inverse * load<f64>(columnAddress + diagonalOffset, 8));
    for (let offset: usize = 0; offset <= diagonalOffset; offset += 32) {
      const low = v128.load(columnAddress + offset);
      const high = v128.load(columnAddress + offset, 16);
      const targetAddress0 = rowAddress + offset;
      const targetAddress1 = targetAddress0 + rowBytes;
      v128.store(targetAddress0, multiplyAddF64x2(factor0, low, v128.load(targetAddress0)));
      v128.store(targetAddress0, multiplyAddF64x2(factor0, high, v128.load(targetAddress0, 16)), 16);
      v128.store(targetAddress1, multiplyAddF64x2(factor1, low, v128.load(targetAddress1)));
      v128.store(targetAddress1, multiplyAddF64x2(factor1, high, v128.load(targetAddress1, 16)), 16);
    }
  }
}

/** Applies the sweep operator, with `ridge` added to the pivot. `columnAddress` is scratch space for one row. */
export function sweepPivot(
  matrixAddress: usize,
  size: i32,
  stride: i32,
  pivot: i32,
  ridge: f64,
  columnAddress: usize,
): void {
  const diagonalAddress = getEntryAddress(matrixAddress, stride, pivot, pivot);
  // In exact arithmetic a Gram matrix never has a negative pivot.
  const inverse = 1 / (max(load<f64>(diagonalAddress), 0) + ridge);
  eliminatePivot(matrixAddress, size, stride, pivot, inverse, columnAddress);
  for (let index = 0; index < size; index++) {
    store<f64>(
      getEntryAddress(matrixAddress, stride, index, pivot),
      load<f64>(columnAddress + (usize(index) << 3)) * inverse,
    );
  }
  store<f64>(diagonalAddress, -inverse);
}

/** Reverses a sweep, and moves the last row and column to index `pivot`. */
export function dropPivot(
  matrixAddress: usize,
  size: i32,
  stride: i32,
  pivot: i32,
  columnAddress: usize,
): void {
  eliminatePivot(
    matrixAddress,
    size,
    stride,
    pivot,
    1 / load<f64>(getEntryAddress(matrixAddress, stride, pivot, pivot)),
    columnAddress,
  );
  const last = size - 1;
  for (let index = 0; index < last; index++) {
    const value = load<f64>(getEntryAddress(matrixAddress, stride, index === pivot ? last : index, last));
    store<f64>(getEntryAddress(matrixAddress, stride, index, pivot), value);
  }
}

/** Returns the swept index after `targetCount` whose removal increases the targets' squared error least. */
export function findLeastUsefulPivot(matrixAddress: usize, size: i32, stride: i32, targetCount: i32): i32 {
  let leastUsefulPivot = targetCount + 1;
  let minLoss: f64 = Infinity;
  for (let index = targetCount + 1; index < size; index++) {
    let squares: f64 = 0;
    for (let target = 0; target < targetCount; target++) {
      const coefficient = load<f64>(getEntryAddress(matrixAddress, stride, index, target));
      squares += coefficient * coefficient;
    }
    const loss = squares / abs(load<f64>(getEntryAddress(matrixAddress, stride, index, index)));
    if (loss < minLoss) {
      minLoss = loss;
      leastUsefulPivot = index;
    }
  }
  return leastUsefulPivot;
}
