// Copies of Float32 rows of any length. Loads may run past a row's end, as the heap allows; stores never do.
import { loadHigh, loadLow, storeWidePartial, WIDE_BYTES } from './wide-f32';

/** Copies `byteCount` bytes of Float32 values. */
// @inline
export function copyRow(source: usize, target: usize, byteCount: i32): void {
  for (; byteCount > 0; byteCount -= WIDE_BYTES, source += WIDE_BYTES, target += WIDE_BYTES) {
    storeWidePartial(target, loadLow(source), loadHigh(source), byteCount);
  }
}

/** target += source. */
// @inline
export function addRow(source: usize, target: usize, byteCount: i32): void {
  for (; byteCount > 0; byteCount -= WIDE_BYTES, source += WIDE_BYTES, target += WIDE_BYTES) {
    const low = f32x4.add(loadLow(target), loadLow(source));
    const high = f32x4.add(loadHigh(target), loadHigh(source));
    storeWidePartial(target, low, high, byteCount);
  }
}

/** Fills `byteCount` bytes with `value`. */
// @inline
export function fillRow(target: usize, byteCount: i32, value: f32): void {
  const vector = f32x4.splat(value);
  for (; byteCount > 0; byteCount -= WIDE_BYTES, target += WIDE_BYTES) {
    storeWidePartial(target, vector, vector, byteCount);
  }
}

/** Copies `rowCount` rows of `rowBytes` each. Strides are in bytes. */
export function copyMatrix(
  rowCount: i32,
  rowBytes: i32,
  source: usize,
  sourceStride: i32,
  target: usize,
  targetStride: i32,
): void {
  for (; rowCount > 0; rowCount--, source += sourceStride, target += targetStride)
    copyRow(source, target, rowBytes);
}

/** Writes the transpose of a `rowCount` x `columnCount` matrix. Strides are in bytes. */
export function transposeMatrix(
  rowCount: i32,
  columnCount: i32,
  source: usize,
  sourceStride: i32,
  target: usize,
  targetStride: i32,
): void {
  const alignedRowCount = rowCount & ~3;
  const alignedColumnCount = columnCount & ~3;
  // Blocks of 16 rows fill whole cache lines of the target.
  for (let blockStart = 0; blockStart < alignedRowCount; blockStart += 16) {
    const blockEnd = min(blockStart + 16, alignedRowCount);
    for (let column = 0; column < alignedColumnCount; column += 4) {
      let sourceAddress = source + blockStart * sourceStride + 4 * column;
      let targetAddress = target + column * targetStride + 4 * blockStart;
      for (
        let row = blockStart;
        row < blockEnd;
        row += 4, sourceAddress += 4 * sourceStride, targetAddress += 16
      ) {
        const row0 = v128.load(sourceAddress);
        const row1 = v128.load(sourceAddress + sourceStride);
        const row2 = v128.load(sourceAddress + 2 * sourceStride);
        const row3 = v128.load(sourceAddress + 3 * sourceStride);
        const left01 = v128.shuffle<f32>(row0, row1, 0, 4, 1, 5);
        const left23 = v128.shuffle<f32>(row2, row3, 0, 4, 1, 5);
        const right01 = v128.shuffle<f32>(row0, row1, 2, 6, 3, 7);
        const right23 = v128.shuffle<f32>(row2, row3, 2, 6, 3, 7);
        v128.store(targetAddress, v128.shuffle<f64>(left01, left23, 0, 2));
        v128.store(targetAddress + targetStride, v128.shuffle<f64>(left01, left23, 1, 3));
        v128.store(targetAddress + 2 * targetStride, v128.shuffle<f64>(right01, right23, 0, 2));
        v128.store(targetAddress + 3 * targetStride, v128.shuffle<f64>(right01, right23, 1, 3));
      }
    }
  }
  for (let row = alignedColumnCount < columnCount ? 0 : alignedRowCount; row < rowCount; row++) {
    for (let column = row < alignedRowCount ? alignedColumnCount : 0; column < columnCount; column++) {
      store<i32>(
        target + column * targetStride + 4 * row,
        load<i32>(source + row * sourceStride + 4 * column),
      );
    }
  }
}
