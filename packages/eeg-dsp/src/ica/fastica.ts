import { Matrix } from 'ml-matrix';
import { computeMatrixPower } from '../linear-algebra/eigen';
import { multiplyMatrices } from '../linear-algebra/matrices';
import type { IcaProblem, IcaSolution } from './problem';

/** Returns the orthogonal matrix nearest to the square `matrix`: (M Mᵀ)^(-1/2) M. */
export function orthogonalizeMatrix(matrix: Matrix): Matrix {
  return multiplyMatrices(computeMatrixPower(multiplyMatrices(matrix, matrix.transpose()), -0.5), matrix);
}

/**
 * Runs symmetric FastICA with the log-cosh contrast (Hyvärinen 1999).
 *
 * @param problem The whitened samples and the stopping criteria.
 * @param initialUnmixing An orthogonal matrix.
 * @returns The solution. Its residual is 1 - |cos| of the largest rotation of a row, as in scikit-learn.
 */
export function runFastIca(problem: IcaProblem, initialUnmixing: Matrix): IcaSolution {
  const { samples, maxIterations, tolerance, onProgress } = problem;
  let unmixing = initialUnmixing;
  let residual = 1;
  for (let iteration = 1; iteration <= maxIterations; iteration++) {
    const { products, tanhSquared } = samples.computeMoments(unmixing, false);
    const rotation = orthogonalizeMatrix(
      products.sub(Matrix.diag(Array.from(tanhSquared, (value) => 1 - value))),
    );
    unmixing = multiplyMatrices(rotation, unmixing);
    residual = Math.max(...rotation.diag().map((cosine) => Math.abs(1 - Math.abs(cosine))));
    onProgress?.({ iteration, maxIterations, residual });
    if (residual < tolerance) return { unmixing, iterations: iteration, residual, stopReason: 'converged' };
  }
  return { unmixing, iterations: maxIterations, residual, stopReason: 'maxIterations' };
}
