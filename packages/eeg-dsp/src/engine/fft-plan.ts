/** Returns the radix of each stage: odd primes, then at most one 2, then 4s. */
function factorIntoRadices(size: number): number[] {
  const fours: number[] = [];
  const otherRadices: number[] = [];
  let remainder = size;
  for (; remainder % 4 === 0; remainder /= 4) fours.push(4);
  for (let prime = 2; remainder > 1; prime++)
    for (; remainder % prime === 0; remainder /= prime) otherRadices.unshift(prime);
  return [...otherRadices, ...fours];
}

function buildPlan(size: number): Float64Array {
  const radices = factorIntoRadices(size);
  const header = [size, radices.length];
  const factors: number[] = [];
  const addRoot = (cycles: number) =>
    factors.push(Math.cos(2 * Math.PI * cycles), -Math.sin(2 * Math.PI * cycles));
  let span = size;
  for (const radix of radices) {
    span /= radix;
    header.push(radix, span, 2 + 3 * radices.length + factors.length);
    for (let root = 0; root < radix; root++) addRoot(root / radix);
    for (let point = 0; point < span; point++) {
      for (let output = 1; output < radix; output++) addRoot((point * output) / (radix * span));
    }
  }
  return Float64Array.from(header.concat(factors));
}

let cachedPlan: Float64Array | undefined;

/**
 * Returns the plan that assembly/fft.ts reads. The last plan is cached, since streams repeat one size.
 *
 * @param size The transform size.
 * @returns The size and the stage count; each stage's radix, span and factor offset; then each stage's roots of
 * unity and twiddle factors.
 */
export function getFftPlan(size: number): Float64Array {
  if (cachedPlan?.[0] !== size) cachedPlan = buildPlan(size);
  return cachedPlan;
}

/** Returns the frequency bin at each index of a digit-reversed transform of `size` points. */
export function computeBinOrder(size: number): number[] {
  return factorIntoRadices(size).reduceRight(
    (bins, radix) =>
      Array.from({ length: radix }, (_, digit) => bins.map((bin) => digit + radix * bin)).flat(),
    [0],
  );
}
