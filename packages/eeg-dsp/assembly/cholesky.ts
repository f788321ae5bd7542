// Solves symmetric positive definite systems. Matrices are row-major, and only their lower triangles are read.
import { addRowProductsF64 } from '../../kernels/assembly/gemm-f64';
import { toByteCount } from './rows';

/** The number of columns that are factored together, so that most of the work is a matrix product. */
const PANEL_WIDTH = 32;

// @inline
function computeShortDot(a: usize, b: usize, length: i32): f64 {
  let sum: f64 = 0;
  for (let offset: usize = 0; offset < toByteCount(length); offset += 8)
    sum += load<f64>(a + offset) * load<f64>(b + offset);
  return sum;
}

/**
 * Replaces the lower triangle of `matrix` by its Cholesky factor. `scratch` holds `PANEL_WIDTH` × `size` values.
 * A pivot that rounding makes smaller than `minPivot` is raised to it.
 */
export function factorCholesky(matrix: usize, size: i32, minPivot: f64, scratch: usize): void {
  const stride = toByteCount(size);
  for (let first = 0; first < size; first += PANEL_WIDTH) {
    const width = min(PANEL_WIDTH, size - first);
    const panelRows = matrix + stride * first;
    const panel = panelRows + toByteCount(first);
    memory.fill(scratch, 0, toByteCount((size - first) * width));
    if (first > 0)
      addRowProductsF64(panelRows, panelRows, stride, scratch, size - first, width, first, false);
    for (let row = 0; row < size - first; row++) {
      const entries = panel + stride * row;
      for (let column = 0; column < min(row + 1, width); column++) {
        const pivotRow = panel + stride * column;
        const remainder =
          load<f64>(entries + toByteCount(column)) -
          load<f64>(scratch + toByteCount(row * width + column)) -
          computeShortDot(entries, pivotRow, column);
        store<f64>(
          entries + toByteCount(column),
          row === column
            ? sqrt(max(remainder, minPivot))
            : remainder / load<f64>(pivotRow + toByteCount(column)),
        );
      }
    }
  }
}

/** Replaces `vector` by the solution x of L Lᵀ x = `vector`, where L is `factor`. */
export function solveCholesky(factor: usize, size: i32, vector: usize): void {
  for (let row = 0; row < size; row++) {
    const entries = factor + toByteCount(row * size);
    const remainder = load<f64>(vector + toByteCount(row)) - computeShortDot(entries, vector, row);
    store<f64>(vector + toByteCount(row), remainder / load<f64>(entries + toByteCount(row)));
  }
  for (let row = size - 1; row >= 0; row--) {
    const entries = factor + toByteCount(row * size);
    const value = load<f64>(vector + toByteCount(row)) / load<f64>(entries + toByteCount(row));
    store<f64>(vector + toByteCount(row), value);
    for (let offset: usize = 0; offset < toByteCount(row); offset += 8) {
      store<f64>(vector + offset, load<f64>(vector + offset) - value * load<f64>(entries + offset));
    }
  }
}
