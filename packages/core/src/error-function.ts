const SERIES_LIMIT = 2;
const CONTINUED_FRACTION_DEPTH = 100;

/** Returns exp(x²) erfc(x) for `x` of at least 0, with a relative error below 1e-12. It does not underflow in the tail. */
export function computeScaledErfc(x: number): number {
  if (x < SERIES_LIMIT) {
    // The series of exp(x²) erf(x), whose terms are all positive.
    let total = 0;
    for (let term = 2 * x, index = 1; total + term > total; index++) {
      total += term;
      term *= (2 * x * x) / (2 * index + 1);
    }
    return Math.exp(x * x) - total / Math.sqrt(Math.PI);
  }
  // Laplace's continued fraction.
  let denominator = x;
  for (let index = CONTINUED_FRACTION_DEPTH; index > 0; index--) denominator = x + index / 2 / denominator;
  return 1 / (Math.sqrt(Math.PI) * denominator);
}

/** Returns the complementary error function, with a relative error below 1e-12. */
export function erfc(x: number): number {
  return x < 0 ? 2 - erfc(-x) : Math.exp(-x * x) * computeScaledErfc(x);
}
