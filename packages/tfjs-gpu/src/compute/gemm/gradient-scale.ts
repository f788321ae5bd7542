// Loss scaling per tensor. Each gradient is scaled by a power of two before it is rounded to float16, and the product is
// scaled back in float32. The scale comes from a bound of the gradient itself, so no step overflows or is skipped.
import type { ProgramBuilder } from '../../program/builder';
import { type Operand, reshapeOperand } from '../../program/operand';
import { emitTotal } from '../reduction';

/** The bound is scaled into `[2^14, 2^15)`, one binade below the float16 maximum. */
const SCALED_EXPONENT = 14;
/** The biased exponent of 2^-60. It keeps elements whose squares underflow in float32 from overflowing in float16. */
const MIN_BIASED_EXPONENT = 127 - 60;
const MANTISSA_BITS = 23;

/** Returns whether any product of this program may use float16 factors. */
export function isMixedPrecision(builder: ProgramBuilder): boolean {
  return builder.target.minHalfFlopCount < Infinity;
}

/**
 * Emits the scalar by which `gradient` is divided. Its bound is the largest column norm, which reductions over rows
 * provide as one more sum. With a million rows, typical elements still lie 18 binades above the subnormal range.
 * @param gradient `[rows, columns]`.
 * @param squaredColumnNorms `[columns]`, if already known.
 */
export function emitInverseScale(
  builder: ProgramBuilder,
  gradient: Operand,
  squaredColumnNorms?: Operand,
): Operand {
  return builder.memoize(['inverse scale', gradient], () => {
    const [rowCount, columnCount] = gradient.shape;
    const norms =
      squaredColumnNorms ??
      emitTotal(
        builder,
        { label: 'Gradient norms', shape: [1, rowCount, columnCount], inputs: { gradient } },
        'gradient * gradient',
      );
    const exponent = `max((bitcast<i32>(sqrt(total0)) >> ${MANTISSA_BITS}) - ${SCALED_EXPONENT}, ${MIN_BIASED_EXPONENT})`;
    const scale = emitTotal(
      builder,
      {
        label: 'Gradient scale',
        shape: [1, columnCount, 1],
        operator: 'max',
        inputs: { norms: reshapeOperand(norms, [columnCount, 1]) },
      },
      'norms',
      `bitcast<f32>(${exponent} << ${MANTISSA_BITS})`,
    );
    return reshapeOperand(scale, []);
  });
}
