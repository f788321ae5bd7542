import { loadI32 } from '../../gmm/assembly/memory';
import { multiplyAddF64x2, storeF64x8 } from '../../kernels/assembly/simd';

export const PANEL_ROW_BYTES: usize = 64;

/**
 * A block-sparse matrix in panels of eight columns. A panel stores only its nonzero rows, padded to an even count, so
 * a dense matrix runs at the speed of a dense kernel, and a left-right chain in linear time.
 */
@unmanaged
export class PanelMatrix {
  panelCount: i32;
  /** The first stored row of each panel, then the number of stored rows (Int32). */
  panelStarts: usize;
  /** The matrix row of each stored row, times 8 (Int32). */
  rowOffsets: usize;
  /** Eight Float64 values per stored row. */
  values: usize;
}

// @inline
function accumulateTerm(sum: v128, factor: v128, value: v128, isMaxPlus: bool): v128 {
  return isMaxPlus ? f64x2.pmax(sum, f64x2.add(factor, value)) : multiplyAddF64x2(factor, value, sum);
}

// @inline
function combineSums(first: v128, second: v128, isMaxPlus: bool): v128 {
  return isMaxPlus ? f64x2.pmax(first, second) : f64x2.add(first, second);
}

/**
 * Writes the product of the row `vector` and a matrix with the structure of `matrix` and the entries `values` to
 * `result`, in whole panels. With `isMaxPlus`, the product is that of the max-plus semiring.
 */
// @inline
export function multiplyByPanels(
  vector: usize,
  matrix: PanelMatrix,
  values: usize,
  isMaxPlus: bool,
  result: usize,
): void {
  const rowOffsets = matrix.rowOffsets;
  const identity = f64x2.splat(isMaxPlus ? -Infinity : 0);
  for (let panel = 0, rowOffset = rowOffsets, row = values; panel < matrix.panelCount; panel++) {
    const end = rowOffsets + 4 * loadI32(matrix.panelStarts, panel + 1);
    let even0 = identity;
    let even1 = identity;
    let even2 = identity;
    let even3 = identity;
    let odd0 = identity;
    let odd1 = identity;
    let odd2 = identity;
    let odd3 = identity;
    for (; rowOffset < end; rowOffset += 8, row += 2 * PANEL_ROW_BYTES) {
      const evenFactor = v128.load64_splat(vector + load<u32>(rowOffset));
      even0 = accumulateTerm(even0, evenFactor, v128.load(row), isMaxPlus);
      even1 = accumulateTerm(even1, evenFactor, v128.load(row, 16), isMaxPlus);
      even2 = accumulateTerm(even2, evenFactor, v128.load(row, 32), isMaxPlus);
      even3 = accumulateTerm(even3, evenFactor, v128.load(row, 48), isMaxPlus);
      const oddFactor = v128.load64_splat(vector + load<u32>(rowOffset, 4));
      odd0 = accumulateTerm(odd0, oddFactor, v128.load(row, 64), isMaxPlus);
      odd1 = accumulateTerm(odd1, oddFactor, v128.load(row, 80), isMaxPlus);
      odd2 = accumulateTerm(odd2, oddFactor, v128.load(row, 96), isMaxPlus);
      odd3 = accumulateTerm(odd3, oddFactor, v128.load(row, 112), isMaxPlus);
    }
    storeF64x8(
      result + PANEL_ROW_BYTES * panel,
      combineSums(even0, odd0, isMaxPlus),
      combineSums(even1, odd1, isMaxPlus),
      combineSums(even2, odd2, isMaxPlus),
      combineSums(even3, odd3, isMaxPlus),
    );
  }
}

// @inline
function addScaledRow(sums: usize, factors: usize, a: v128, b: v128, c: v128, d: v128): void {
  storeF64x8(
    sums,
    multiplyAddF64x2(a, v128.load(factors), v128.load(sums)),
    multiplyAddF64x2(b, v128.load(factors, 16), v128.load(sums, 16)),
    multiplyAddF64x2(c, v128.load(factors, 32), v128.load(sums, 32)),
    multiplyAddF64x2(d, v128.load(factors, 48), v128.load(sums, 48)),
  );
}

/**
 * Adds the elementwise product of `matrix` and Lᵀ R to `sums`, which has the layout of the matrix's values. `left` and
 * `right` each have `rowCount` rows of whole panels.
 */
export function addMaskedOuterProducts(
  matrix: PanelMatrix,
  left: usize,
  right: usize,
  rowCount: i32,
  sums: usize,
): void {
  const stride = PANEL_ROW_BYTES * matrix.panelCount;
  const leftEnd = left + stride * rowCount;
  const zero = f64x2.splat(0);
  for (let panel = 0, row = 0; panel < matrix.panelCount; panel++) {
    for (const endRow = loadI32(matrix.panelStarts, panel + 1); row < endRow; row += 2) {
      const evenOffset = loadI32(matrix.rowOffsets, row);
      const oddOffset = loadI32(matrix.rowOffsets, row + 1);
      let even0 = zero;
      let even1 = zero;
      let even2 = zero;
      let even3 = zero;
      let odd0 = zero;
      let odd1 = zero;
      let odd2 = zero;
      let odd3 = zero;
      for (
        let leftRow = left, rightRow = right + PANEL_ROW_BYTES * panel;
        leftRow < leftEnd;
        leftRow += stride, rightRow += stride
      ) {
        const evenFactor = v128.load64_splat(leftRow + evenOffset);
        const oddFactor = v128.load64_splat(leftRow + oddOffset);
        const right0 = v128.load(rightRow);
        even0 = multiplyAddF64x2(evenFactor, right0, even0);
        odd0 = multiplyAddF64x2(oddFactor, right0, odd0);
        const right1 = v128.load(rightRow, 16);
        even1 = multiplyAddF64x2(evenFactor, right1, even1);
        odd1 = multiplyAddF64x2(oddFactor, right1, odd1);
        const right2 = v128.load(rightRow, 32);
        even2 = multiplyAddF64x2(evenFactor, right2, even2);
        odd2 = multiplyAddF64x2(oddFactor, right2, odd2);
        const right3 = v128.load(rightRow, 48);
        even3 = multiplyAddF64x2(evenFactor, right3, even3);
        odd3 = multiplyAddF64x2(oddFactor, right3, odd3);
      }
      const offset = PANEL_ROW_BYTES * row;
      addScaledRow(sums + offset, matrix.values + offset, even0, even1, even2, even3);
      addScaledRow(
        sums + offset + PANEL_ROW_BYTES,
        matrix.values + offset + PANEL_ROW_BYTES,
        odd0,
        odd1,
        odd2,
        odd3,
      );
    }
  }
}
