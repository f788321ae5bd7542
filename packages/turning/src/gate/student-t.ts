const MAX_ITERATIONS = 10_000;
const RELATIVE_TOLERANCE = 1e-14;
const ASYMPTOTIC_LIMIT = 30;

/** Returns ln B(a, 1/2), from the asymptotic series of Γ(a + 1/2) / Γ(a), which has no cancellation for large a. */
function computeLogBetaHalf(a: number): number {
  if (a < ASYMPTOTIC_LIMIT) return computeLogBetaHalf(a + 1) + Math.log((a + 0.5) / a);
  const logGammaRatio =
    Math.log(a) / 2 - 1 / (8 * a) + 1 / (192 * a ** 3) - 1 / (640 * a ** 5) + 17 / (14_336 * a ** 7);
  return Math.log(Math.PI) / 2 - logGammaRatio;
}

/** Evaluates the continued fraction of the incomplete beta function by Lentz's method. */
function evaluateBetaFraction(a: number, b: number, x: number): number {
  let numeratorRatio = 1;
  let denominatorRatio = 1 / (1 - ((a + b) * x) / (a + 1));
  let value = denominatorRatio;
  for (let m = 1; m < MAX_ITERATIONS; m++) {
    const previousValue = value;
    const evenTerm = (m * (b - m) * x) / ((a + 2 * m - 1) * (a + 2 * m));
    const oddTerm = (-(a + m) * (a + b + m) * x) / ((a + 2 * m) * (a + 2 * m + 1));
    for (const term of [evenTerm, oddTerm]) {
      denominatorRatio = 1 / (1 + term * denominatorRatio);
      numeratorRatio = 1 + term / numeratorRatio;
      value *= denominatorRatio * numeratorRatio;
    }
    if (Math.abs(value / previousValue - 1) < RELATIVE_TOLERANCE) break;
  }
  return value;
}

/**
 * Computes the value that Student's t distribution exceeds with a given probability, as SciPy's `t.isf` does.
 *
 * @param tailProbability Above 0 and at most 0.5.
 * @param degreesOfFreedom Above 0.
 */
export function computeStudentTCriticalValue(tailProbability: number, degreesOfFreedom: number): number {
  const a = degreesOfFreedom / 2;
  const logBeta = computeLogBetaHalf(a);
  // The tail is convex, so Newton's method approaches the root from below without overshooting.
  let t = 0;
  for (let iteration = 0; iteration < MAX_ITERATIONS; iteration++) {
    const ratio = (t * t) / degreesOfFreedom;
    const x = 1 / (1 + ratio);
    const density = Math.exp(-(a + 0.5) * Math.log1p(ratio) - logBeta) / Math.sqrt(degreesOfFreedom);
    const tail =
      x < (a + 1) / (a + 2.5)
        ? (density * t * evaluateBetaFraction(a, 0.5, x)) / degreesOfFreedom
        : 0.5 - density * t * evaluateBetaFraction(0.5, a, ratio * x);
    const step = (tail - tailProbability) / density;
    if (!(step > RELATIVE_TOLERANCE * t && step < Infinity)) break;
    t += step;
  }
  return t;
}
