import { type Random, sum } from '@mi/core';
import { MixtureEstimator, MixtureLayout } from '@mi/gmm/em';
import type { HmmWorkspace } from '../kernels';
import type { EmissionEstimator, Emissions, EstimatorContext } from './emissions';

// Two logarithms per count cost about as much as this many multiply-adds.
const COST_PER_COUNT = 40;
// An initial rate of 0 could never increase. This is relative to the typical deviation.
const MIN_INITIAL_RATE = 0.05;
// A state with a lower expected frame count is reported as empty.
const EMPTY_STATE_THRESHOLD = 0.01;
const MAX_DIRECT_SAMPLING_RATE = 400;

/** Draws from a gamma distribution with unit scale and `shape` of at least 1 (Marsaglia and Tsang 2000). */
function sampleGamma(shape: number, random: Random): number {
  const offsetShape = shape - 1 / 3;
  for (;;) {
    const normal = random.normal();
    const cube = (1 + normal / Math.sqrt(9 * offsetShape)) ** 3;
    if (cube > 0 && Math.log(random.uniform()) < normal ** 2 / 2 + offsetShape * (1 - cube + Math.log(cube)))
      return offsetShape * cube;
  }
}

/** Counts the arrivals of a unit-rate Poisson process until the time `rate`. Gamma draws skip arrivals for a large `rate`. */
function samplePoisson(rate: number, random: Random): number {
  let count = 0;
  let remainingTime = rate;
  while (remainingTime > MAX_DIRECT_SAMPLING_RATE) {
    // The skipped arrivals end 10 standard deviations early, so they exceed the time with a probability below 1e-20.
    const skippedCount = Math.floor(remainingTime - 10 * Math.sqrt(remainingTime));
    count += skippedCount;
    remainingTime -= sampleGamma(skippedCount, random);
  }
  for (;;) {
    remainingTime += Math.log(1 - random.uniform());
    if (remainingTime <= 0) return count;
    count++;
  }
}

/** Independent Poisson counts, with one rate per state and dimension. */
export class PoissonEmissions implements Emissions {
  readonly kind = 'poisson';
  readonly dimensionCount: number;
  readonly sumCount: number;
  readonly costPerFrame: number;
  /** Each rate and its logarithm, as assembly/poisson.ts reads them. */
  readonly #packed: Float64Array;

  /** @param rates [stateCount, dimensionCount]. */
  constructor(
    readonly rates: Float64Array,
    readonly stateCount: number,
  ) {
    this.dimensionCount = rates.length / stateCount;
    this.sumCount = 2 * rates.length;
    this.costPerFrame = (stateCount + COST_PER_COUNT) * this.dimensionCount;
    this.#packed = new Float64Array(this.sumCount);
    for (const [index, rate] of rates.entries())
      this.#packed.set([rate, Math.log(rate)], this.getPackedOffset(index));
  }

  /** Maps an index into `rates` to the offset of its two values in the kernels' parameters and sums. */
  getPackedOffset(index: number): number {
    return 2 * ((index % this.dimensionCount) * this.stateCount + Math.floor(index / this.dimensionCount));
  }

  load(workspace: HmmWorkspace): number {
    return workspace.copyF64(this.#packed);
  }

  sampleFeatures(state: number, random: Random, features: Float64Array): void {
    for (let dimension = 0; dimension < this.dimensionCount; dimension++)
      features[dimension] = samplePoisson(this.rates[state * this.dimensionCount + dimension], random);
  }
}

/**
 * Returns the estimator of Poisson rates, which are initialized from `context.init` or by k-means++. Their gamma prior
 * is `prior` pseudo-frames whose count is the dimension's typical deviation.
 */
export function createPoissonEstimator(
  { functionName, stateCount, rows, assignment, scale, init }: EstimatorContext<PoissonEmissions>,
  { prior, frozen }: { prior: number; frozen: readonly string[] },
): EmissionEstimator<PoissonEmissions> {
  const dimensionCount = scale.length;
  const isFrozen = frozen.includes('rates');
  const createInitializer = () => {
    const layout = new MixtureLayout(functionName, {
      stateCount,
      componentCount: 1,
      dimensionCount,
      covariance: 'diagonal',
    });
    const estimator = new MixtureEstimator(functionName, layout, {
      prior,
      varianceFloor: 1,
      frozen: [],
      scale,
    });
    const initializeClusters = estimator.createInitializer(rows, assignment);
    return (random: Random) => {
      const { means } = initializeClusters(random);
      const rates = means.map((mean, index) =>
        Math.max(mean, MIN_INITIAL_RATE * scale[index % dimensionCount]),
      );
      return new PoissonEmissions(rates, stateCount);
    };
  };
  return {
    costPerFrame: (stateCount + COST_PER_COUNT) * dimensionCount,
    initialize: init ? () => init : createInitializer(),
    update(emissions, sums, notes) {
      if (isFrozen) return emissions;
      const rates = emissions.rates.map((rate, index) => {
        const offset = emissions.getPackedOffset(index);
        const dimension = index % dimensionCount;
        if (sums[offset] < EMPTY_STATE_THRESHOLD)
          notes.push(
            `no count of dimension ${dimension} is assigned to state ${Math.floor(index / dimensionCount)}`,
          );
        const frameCount = sums[offset] + prior;
        return rate > 0 && frameCount > 0 ? (sums[offset + 1] + prior * scale[dimension]) / frameCount : rate;
      });
      return new PoissonEmissions(rates, stateCount);
    },
    computeLogPrior: ({ rates }) =>
      prior *
      sum(rates.map((rate, index) => (rate > 0 ? scale[index % dimensionCount] * Math.log(rate) - rate : 0))),
    countFreeParameters: ({ rates }) => (isFrozen ? 0 : rates.filter((rate) => rate > 0).length),
  };
}
