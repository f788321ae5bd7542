import { multiplyAddF64x2 } from '../../kernels/assembly/simd';
import { gatherF64x2, toF64Bytes } from './memory';

/**
 * Writes each row's nearest center, the first of equals, to `labels`, and its squared distance to `distances`. Both
 * need capacity for `rowCount` + 1 values.
 */
export function findNearestCenters(
  rows: usize,
  rowCount: i32,
  dimensionCount: i32,
  centers: usize,
  clusterCount: i32,
  labels: usize,
  distances: usize,
): void {
  const rowBytes = toF64Bytes(dimensionCount);
  for (let row = 0; row < rowCount; row += 2) {
    const firstRow = rows + rowBytes * row;
    const secondRow = row + 1 < rowCount ? firstRow + rowBytes : firstRow;
    let minDistance = f64x2.splat(Infinity);
    let label = f64x2.splat(0);
    for (let cluster = 0, center = centers; cluster < clusterCount; cluster++, center += rowBytes) {
      let distance = f64x2.splat(0);
      for (let offset: usize = 0; offset < rowBytes; offset += 8) {
        const values = gatherF64x2(firstRow + offset, secondRow + offset);
        const difference = f64x2.sub(values, v128.load64_splat(center + offset));
        distance = multiplyAddF64x2(difference, difference, distance);
      }
      label = v128.bitselect(f64x2.splat(cluster), label, f64x2.lt(distance, minDistance));
      minDistance = f64x2.pmin(minDistance, distance);
    }
    v128.store(labels + toF64Bytes(row), label);
    v128.store(distances + toF64Bytes(row), minDistance);
  }
}
