import { logF64 } from '../../kernels/assembly/math-f64';
import { loadF64, storeF64 } from './memory';

// A pivot below this fraction of its diagonal entry is rounding error.
const MIN_RELATIVE_PIVOT: f64 = 1e-15;

/**
 * Replaces a symmetric matrix, of which the lower triangle is read, by the inverse W of its Cholesky factor.
 * Returns ln det W, or NaN if the matrix is not positive definite.
 */
export function computeWhitening(matrix: usize, order: i32): f64 {
  let logDeterminant: f64 = 0;
  for (let row = 0; row < order; row++) {
    const start = row * order;
    // The rows above are already inverted, so this row of the factor is a product and needs no triangular solve.
    let pivot = loadF64(matrix, start + row);
    for (let column = row - 1; column >= 0; column--) {
      let factor: f64 = 0;
      for (let k = 0; k <= column; k++)
        factor += loadF64(matrix, column * order + k) * loadF64(matrix, start + k);
      storeF64(matrix, start + column, factor);
      pivot -= factor * factor;
    }
    if (!(pivot > MIN_RELATIVE_PIVOT * abs(loadF64(matrix, start + row)))) return NaN;
    const inverse = 1 / Math.sqrt(pivot);
    for (let column = 0; column < row; column++) {
      let sum: f64 = 0;
      for (let k = column; k < row; k++)
        sum += loadF64(matrix, start + k) * loadF64(matrix, k * order + column);
      storeF64(matrix, start + column, -sum * inverse);
    }
    storeF64(matrix, start + row, inverse);
    for (let column = row + 1; column < order; column++) storeF64(matrix, start + column, 0);
    logDeterminant += logF64(inverse);
  }
  return logDeterminant;
}
