import { addToF64, loadF64, storeF64, toF64Bytes } from './memory';

const MAX_SWEEPS = 50;
const OFF_DIAGONAL_TOLERANCE: f64 = 1e-17;

/**
 * Writes to `correction` what must be added to the symmetric `matrix` to raise its eigenvalues to `floor`. `matrix` is
 * overwritten, and `eigenvectors` is scratch memory of the same size. Jacobi's method computes small eigenvalues
 * accurately, and a matrix library would add a third to the bundle size.
 */
export function computeEigenvalueFloorCorrection(
  matrix: usize,
  order: i32,
  floor: f64,
  correction: usize,
  eigenvectors: usize,
): void {
  memory.fill(eigenvectors, 0, toF64Bytes(order * order));
  memory.fill(correction, 0, toF64Bytes(order * order));
  for (let index = 0; index < order; index++) storeF64(eigenvectors, index * (order + 1), 1);

  for (let sweep = 0, hasRotated = true; hasRotated && sweep < MAX_SWEEPS; sweep++) {
    hasRotated = false;
    for (let p = 0; p < order; p++) {
      for (let q = p + 1; q < order; q++) {
        const diagonalP = loadF64(matrix, p * (order + 1));
        const diagonalQ = loadF64(matrix, q * (order + 1));
        const offDiagonal = loadF64(matrix, p * order + q);
        if (abs(offDiagonal) <= OFF_DIAGONAL_TOLERANCE * (Math.sqrt(abs(diagonalP * diagonalQ)) + floor))
          continue;
        const cotangent = (diagonalQ - diagonalP) / (2 * offDiagonal);
        const tangent = copysign(1.0, cotangent) / (abs(cotangent) + Math.sqrt(cotangent * cotangent + 1));
        const cosine = 1 / Math.sqrt(tangent * tangent + 1);
        const sine = tangent * cosine;
        const rowP = toF64Bytes(p * order);
        const rowQ = toF64Bytes(q * order);
        applyGivensRotation(matrix + rowP, matrix + rowQ, 1, order, cosine, sine);
        applyGivensRotation(matrix + toF64Bytes(p), matrix + toF64Bytes(q), order, order, cosine, sine);
        applyGivensRotation(eigenvectors + rowP, eigenvectors + rowQ, 1, order, cosine, sine);
        storeF64(matrix, p * order + q, 0);
        storeF64(matrix, q * order + p, 0);
        hasRotated = true;
      }
    }
  }

  for (let index = 0; index < order; index++) {
    const deficit = floor - loadF64(matrix, index * (order + 1));
    const vector = eigenvectors + toF64Bytes(index * order);
    for (let row = 0; deficit > 0 && row < order; row++) {
      for (let column = 0; column < order; column++)
        addToF64(
          correction,
          row * order + column,
          deficit * (loadF64(vector, row) * loadF64(vector, column)),
        );
    }
  }
}

function applyGivensRotation(
  first: usize,
  second: usize,
  stride: i32,
  count: i32,
  cosine: f64,
  sine: f64,
): void {
  for (let index = 0; index < count * stride; index += stride) {
    const a = loadF64(first, index);
    const b = loadF64(second, index);
    storeF64(first, index, cosine * a - sine * b);
    storeF64(second, index, sine * a + cosine * b);
  }
}
