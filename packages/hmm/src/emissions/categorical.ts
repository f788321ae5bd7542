import type { Random } from '@mi/core';
import { ProbabilityTable } from '@mi/gmm/em';
import type { HmmWorkspace } from '../kernels';
import type { EmissionEstimator, Emissions, EstimatorContext } from './emissions';

function transposeMatrix(matrix: Float64Array, rowCount: number): Float64Array {
  const columnCount = matrix.length / rowCount;
  return matrix.map((_, index) => matrix[(index % rowCount) * columnCount + Math.floor(index / rowCount)]);
}

/** One distribution over symbols per state. */
export class CategoricalEmissions implements Emissions {
  readonly kind = 'categorical';
  readonly sumCount: number;
  readonly costPerFrame: number;
  /** [symbolCount, stateCount], as assembly/categorical.ts reads them. */
  readonly #logProbabilities: Float64Array;

  /** @param probabilities [stateCount, symbolCount]. */
  constructor(readonly probabilities: ProbabilityTable) {
    const [stateCount] = probabilities.shape;
    this.sumCount = probabilities.values.length;
    this.costPerFrame = stateCount;
    this.#logProbabilities = transposeMatrix(probabilities.values, stateCount).map(Math.log);
  }

  load(workspace: HmmWorkspace): number {
    return workspace.copyF64(this.#logProbabilities);
  }

  sampleFeatures(state: number, random: Random, features: Float64Array): void {
    features[0] = random.sampleIndex(this.probabilities.getRow(state));
  }
}

/** Returns the estimator of symbol probabilities, which are initialized from `context.init` or at random. */
export function createCategoricalEstimator(
  { stateCount, init }: EstimatorContext<CategoricalEmissions>,
  symbolCount: number,
  { prior, frozen }: { prior: number; frozen: readonly string[] },
): EmissionEstimator<CategoricalEmissions> {
  const isFrozen = frozen.includes('emissions');
  return {
    costPerFrame: stateCount,
    initialize(random) {
      if (init) return init;
      const weights = new Float64Array(stateCount * symbolCount).map(() => Math.exp(random.normal()));
      return new CategoricalEmissions(
        new ProbabilityTable(weights, [stateCount, symbolCount]).update(weights, 0),
      );
    },
    update: (emissions, sums) =>
      isFrozen
        ? emissions
        : new CategoricalEmissions(emissions.probabilities.update(transposeMatrix(sums, symbolCount), prior)),
    computeLogPrior: ({ probabilities }) => probabilities.computeLogPrior(prior),
    countFreeParameters: ({ probabilities }) => (isFrozen ? 0 : probabilities.countFreeParameters()),
  };
}
