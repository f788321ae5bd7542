import type { Position } from '@mi/core';
import { Matrix, solve } from 'ml-matrix';

/** A point of the head seen from above: x toward the right ear, y toward the nose, and the equator at radius 1. */
export type MapPoint = readonly [x: number, y: number];

/** Applies the azimuthal equidistant projection, as EEGLAB's scalp maps do. */
export function toMapPoint([x, y, z]: Position): MapPoint {
  const horizontalRadius = Math.hypot(x, y);
  const scale =
    horizontalRadius === 0 ? 0 : Math.atan2(horizontalRadius, z) / (Math.PI / 2) / horizontalRadius;
  return [scale * x, scale * y];
}

// Keeps the system solvable when two electrodes coincide or all lie on one line.
const RIDGE = 1e-9;

/** The thin-plate spline through values at `knots`: the smoothest surface that passes through them all. */
export class ThinPlateSpline {
  readonly #system: Matrix;

  constructor(private readonly knots: readonly MapPoint[]) {
    const knotCount = knots.length;
    const rows = knots.map((knot) => this.evaluateBasis(knot));
    const constraints = [0, 1, 2].map((term) => [...rows.map((row) => row[knotCount + term]), 0, 0, 0]);
    const ridge = Array.from({ length: knotCount + 3 }, (_, index) => (index < knotCount ? RIDGE : -RIDGE));
    this.#system = new Matrix([...rows, ...constraints]).add(Matrix.diag(ridge));
  }

  /** Returns the basis functions at a point. Their dot product with the coefficients is the interpolant. */
  evaluateBasis([x, y]: MapPoint): number[] {
    const terms = this.knots.map((knot) => {
      const squaredDistance = (x - knot[0]) ** 2 + (y - knot[1]) ** 2;
      return squaredDistance === 0 ? 0 : squaredDistance * Math.log(squaredDistance);
    });
    terms.push(1, x, y);
    return terms;
  }

  /** Returns the coefficients that interpolate one value per knot. */
  fitCoefficients(values: readonly number[]): number[] {
    return solve(this.#system, Matrix.columnVector([...values, 0, 0, 0])).getColumn(0);
  }

  /** Returns the weight of each knot's value in the interpolant at `point`. */
  computeWeights(point: MapPoint): number[] {
    return solve(this.#system, Matrix.columnVector(this.evaluateBasis(point)))
      .getColumn(0)
      .slice(0, this.knots.length);
  }
}
