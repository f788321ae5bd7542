import { range } from '@mi/core';
import { acquireWorkspace } from '../engine/workspace';
import { addScaled, computeLongDot, computeRowProducts } from './matrices';

// PANEL_WIDTH of assembly/cholesky.ts.
const PANEL_WIDTH = 32;
// Rows that are transposed together, so that each write fills whole cache lines.
const TRANSPOSE_BLOCK_LENGTH = 32;

const isWide = (rows: readonly Float64Array[]) => rows[0].length > rows.length;

/** Returns the smaller of ZZᵀ and ZᵀZ, which have the same trace and norm, in row-major order. */
export function computeSmallerGram(rows: readonly Float64Array[]): Float64Array {
  if (isWide(rows)) return computeRowProducts(rows);
  const columns = range(rows[0].length).map(() => new Float64Array(rows.length));
  for (let start = 0; start < rows.length; start += TRANSPOSE_BLOCK_LENGTH) {
    const end = Math.min(start + TRANSPOSE_BLOCK_LENGTH, rows.length);
    for (let column = 0; column < columns.length; column++) {
      const target = columns[column];
      for (let row = start; row < end; row++) target[row] = rows[row][column];
    }
  }
  return computeRowProducts(columns);
}

/**
 * Prepares to solve (ZᵀZ + ridge I) x = b. With fewer rows than columns, it uses the Woodbury identity.
 *
 * @param rows Z, [rowCount][columnCount].
 * @returns A function from a positive ridge and right-hand sides, each [columnCount], to their solutions.
 */
export function createRidgeSolver(
  rows: readonly Float64Array[],
): (ridge: number, targets: Float64Array[]) => Float64Array[] {
  const gram = computeSmallerGram(rows);
  const size = Math.sqrt(gram.length);
  return (ridge, targets) => {
    using workspace = acquireWorkspace();
    const factorAddress = workspace.copyF64(gram);
    const scratchAddress = workspace.allocateF64(PANEL_WIDTH * size);
    const entries = workspace.viewF64(factorAddress, gram.length);
    for (let index = 0; index < entries.length; index += size + 1) entries[index] += ridge;
    workspace.exports.factorCholesky(factorAddress, size, ridge, scratchAddress);
    const solveSystem = (vector: ArrayLike<number>) => {
      const address = workspace.copyF64(vector);
      workspace.exports.solveCholesky(factorAddress, size, address);
      return workspace.readF64(address, size);
    };
    if (!isWide(rows)) return targets.map(solveSystem);
    return targets.map((target) => {
      const dualWeights = solveSystem(rows.map((row) => computeLongDot(row, target)));
      const solution = target.slice();
      for (const [index, row] of rows.entries()) addScaled(solution, row, -dualWeights[index]);
      return solution.map((value) => value / ridge);
    });
  };
}
