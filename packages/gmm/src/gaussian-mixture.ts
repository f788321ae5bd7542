import {
  type Array2d,
  createSeedRule,
  type Envelope,
  MiError,
  type NdArray,
  Random,
  range,
  readFields,
  readOptions,
  readSaved,
  rule,
  sum,
  toDense,
  toNdArray,
  toNested,
} from '@mi/core';
import { BatchRunner } from './em/batch-runner';
import {
  checkInitConflicts,
  type EmOptions,
  emRules,
  type GaussianOptions,
  rejectOptions,
} from './em/options';
import { type EmProblem, type FitReport, runEm } from './em/run-em';
import { measureScale } from './em/scale';
import { Sequences } from './em/sequences';
import { workspaces } from './kernels';
import { MixtureEstimator } from './mixtures/estimator';
import { COVARIANCE_TYPES, type CovarianceType, MixtureLayout } from './mixtures/layout';
import { MixtureMoments } from './mixtures/moments';
import { PackedMixtures } from './mixtures/packed-mixtures';
import type { MixtureParameters } from './mixtures/parameters';
import { limitScale } from './mixtures/scale-limits';

/** The options of {@link GaussianMixture.fit}. */
export interface GaussianMixtureOptions extends EmOptions, GaussianOptions {
  /** The number of Gaussians. The default is 1. */
  components?: number;
  /** The default is `'full'`. */
  covariance?: CovarianceType;
  /** The initial mixture, instead of k-means++. */
  init?: GaussianMixture;
  /** Parameters that keep their initial values. */
  frozen?: readonly ('weights' | 'means' | 'covariances')[];
  /** By default, a large fit uses the process-wide thread count. The result does not depend on it. */
  threads?: number;
}

/** The JSON form of a {@link GaussianMixture}: format `@mi/gmm/gaussian-mixture`, version 1. */
export interface SavedGaussianMixture extends Envelope {
  covariance: CovarianceType;
  weights: number[];
  means: number[][];
  covariances: number[] | number[][] | number[][][];
  report?: FitReport;
}

const SAVED_FORMAT = { format: '@mi/gmm/gaussian-mixture', version: 1 };
const ROWS_PER_BLOCK = 1024;
// The kernels interleave responsibilities in groups of this many rows; see assembly/mixtures.ts.
const LANE_COUNT = 8;
const MAX_SAMPLE_COUNT = 1e8;

/** Validates `rows` and divides them into blocks. */
function readRowBlocks(functionName: string, rows: Array2d, expectedDimensionCount?: number): Sequences {
  const { data, shape } = toDense(functionName, 'rows', rows, { rank: 2, values: 'missing' });
  const [rowCount, dimensionCount] = shape;
  if (data.length === 0)
    throw new MiError('INSUFFICIENT_DATA', functionName, 'rows is empty; it must have at least one value');
  if (expectedDimensionCount !== undefined && dimensionCount !== expectedDimensionCount) {
    const message = `rows must have the model's ${expectedDimensionCount} dimensions, got ${dimensionCount}`;
    throw new MiError('SHAPE_MISMATCH', functionName, message);
  }
  const blockSize = ROWS_PER_BLOCK * dimensionCount;
  return new Sequences(
    dimensionCount,
    range(Math.ceil(rowCount / ROWS_PER_BLOCK)).map((block) =>
      Math.min(ROWS_PER_BLOCK, rowCount - block * ROWS_PER_BLOCK),
    ),
    (block) => data.subarray(block * blockSize, (block + 1) * blockSize),
  );
}

/**
 * An immutable mixture of Gaussians. Rows are [rowCount, dimensionCount]. NaN is a missing value, which is marginalized.
 * Methods throw `SHAPE_MISMATCH` for another dimension count, `NON_FINITE` for infinite values, and
 * `INSUFFICIENT_DATA` for no rows.
 */
export class GaussianMixture {
  readonly #mixtures: PackedMixtures;
  #report?: FitReport;

  /**
   * @throws `INVALID_INPUT` for weights that are not probabilities or a covariance that is not symmetric positive
   * definite; `AMBIGUOUS_INPUT` if `covariance` is absent and cannot be inferred; `SHAPE_MISMATCH`.
   */
  constructor(parameters: MixtureParameters) {
    const functionName = 'GaussianMixture';
    const context = { functionName, name: 'parameters', code: 'INVALID_INPUT' } as const;
    this.#mixtures = PackedMixtures.read(
      functionName,
      readFields(parameters, emRules.createMixtureRules(), context),
    );
  }

  /**
   * Fits a mixture by expectation-maximization.
   *
   * @param rows [rowCount, dimensionCount]; NaN is missing.
   * @returns The mixture, with its `report`.
   * @throws `INSUFFICIENT_DATA` for a dimension without values; `LIMIT_EXCEEDED` for values above 1e140 or more than
   * 2^23 covariance values; `INVALID_OPTION` for an option that conflicts with `init`.
   */
  static fit(rows: Array2d, options?: GaussianMixtureOptions): GaussianMixture & { report: FitReport } {
    const functionName = 'GaussianMixture.fit';
    const settings = readOptions(functionName, options, {
      components: rule.integer({ min: 1 }).optional(),
      covariance: rule.oneOf(COVARIANCE_TYPES).optional(),
      init: rule
        .predicate<GaussianMixture>('a GaussianMixture', (value) => value instanceof GaussianMixture)
        .optional(),
      frozen: rule.array(rule.oneOf(['weights', 'means', 'covariances'])).default([]),
      threads: emRules.createThreadsRule(),
      ...emRules.createFitRules(),
      ...emRules.createGaussianRules(),
    });
    const { init, components: componentCount = 1, covariance = 'full', threads } = settings;
    if (init)
      checkInitConflicts(functionName, settings, {
        components: init.components,
        covariance: init.covariance,
      });
    const blocks = readRowBlocks(functionName, rows, init?.dimensions);
    const layout = init
      ? init.#mixtures.layout
      : new MixtureLayout(functionName, { componentCount, dimensionCount: blocks.columnCount, covariance });
    const measuredScale = measureScale(functionName, blocks);

    using runner = new BatchRunner(workspaces, blocks, { threads, costPerFrame: layout.matrixValueCount });
    const runPass = (mixtures: PackedMixtures, sumCount: number) =>
      runner.runPass((workspace) => mixtures.load(workspace), sumCount);
    const runFit = (scale: readonly number[]) => {
      const estimator = new MixtureEstimator(functionName, layout, { ...settings, scale });
      const problem: EmProblem<PackedMixtures> = {
        frameCount: blocks.frameCount,
        initializeModel: init
          ? () => estimator.applyVarianceFloor(init.#mixtures)
          : estimator.createInitializer(blocks),
        computeLogLikelihood: (mixtures) => sum(runPass(mixtures, 0).logLikelihoods),
        runExpectationStep(mixtures) {
          const { logLikelihoods, sums } = runPass(mixtures, MixtureMoments.countSums(layout));
          return {
            logLikelihood: sum(logLikelihoods),
            runMaximizationStep: (notes) =>
              estimator.update(mixtures, MixtureMoments.fromSums(mixtures, sums), notes),
          };
        },
        computeLogPrior: (mixtures) => estimator.computeLogPrior(mixtures),
        countFreeParameters: (mixtures) => estimator.countFreeParameters(mixtures),
      };
      return runEm(problem, settings);
    };
    const firstFit = runFit(settings.scale ?? measuredScale);
    const limitedScale = !settings.scale && limitScale(measuredScale, firstFit.model);
    const { model, report } = limitedScale ? runFit(limitedScale) : firstFit;
    const mixture = new GaussianMixture(model.toParameters());
    mixture.#report = report;
    return mixture as GaussianMixture & { report: FitReport };
  }

  /**
   * Loads the result of {@link GaussianMixture.toJSON}.
   *
   * @throws `INVALID_MODEL`; `UNSUPPORTED_VERSION` for a newer format version.
   */
  static fromJSON(json: unknown): GaussianMixture {
    const rules = { ...emRules.createMixtureRules(), report: emRules.createReportRule() };
    return readSaved('GaussianMixture.fromJSON', json, SAVED_FORMAT, rules, ({ report, ...parameters }) => {
      const mixture = new GaussianMixture(parameters);
      mixture.#report = report;
      return mixture;
    });
  }

  /** The outcome of the fit; `undefined` for a mixture that was constructed from parameters. */
  get report(): FitReport | undefined {
    return structuredClone(this.#report);
  }

  /** The number of Gaussians. */
  get components(): number {
    return this.#mixtures.layout.componentCount;
  }

  /** The number of values per row. */
  get dimensions(): number {
    return this.#mixtures.layout.dimensionCount;
  }

  get covariance(): CovarianceType {
    return this.#mixtures.layout.covariance;
  }

  /** A copy, [components]. */
  get weights(): NdArray {
    return this.#mixtures.copyParameter('weights');
  }

  /** A copy, [components, dimensions]. */
  get means(): NdArray {
    return this.#mixtures.copyParameter('means');
  }

  /** A copy, in the shape that {@link MixtureParameters} lists for the covariance type. */
  get covariances(): NdArray {
    return this.#mixtures.copyParameter('covariances');
  }

  /** Returns the log-density of each row, [rowCount]. */
  logDensity(rows: Array2d, options?: never): NdArray {
    const logDensities = this.#evaluateRows('GaussianMixture.logDensity', rows, options, 'logDensities');
    return toNdArray(logDensities, [logDensities.length]);
  }

  /** Returns the sum of {@link GaussianMixture.logDensity} over the rows. */
  logLikelihood(rows: Array2d, options?: never): number {
    return sum(this.#evaluateRows('GaussianMixture.logLikelihood', rows, options, 'logDensities'));
  }

  /** Returns the posterior probability of each component, [rowCount, components]. */
  probabilities(rows: Array2d, options?: never): NdArray {
    const responsibilities = this.#evaluateRows(
      'GaussianMixture.probabilities',
      rows,
      options,
      'responsibilities',
    );
    return toNdArray(responsibilities, [responsibilities.length / this.components, this.components]);
  }

  /** Returns the index of each row's most probable component. */
  predict(rows: Array2d, options?: never): number[] {
    const componentCount = this.components;
    const responsibilities = this.#evaluateRows('GaussianMixture.predict', rows, options, 'responsibilities');
    return range(responsibilities.length / componentCount).map((row) => {
      const start = row * componentCount;
      let bestComponent = 0;
      for (let component = 1; component < componentCount; component++)
        if (responsibilities[start + component] > responsibilities[start + bestComponent])
          bestComponent = component;
      return bestComponent;
    });
  }

  /**
   * Draws random rows.
   *
   * @param count The number of rows, from 1 to 1e8.
   * @returns `rows`, [count, dimensions], and the component of each as `labels`.
   */
  sample(count: number, options?: { seed?: number }): { rows: NdArray; labels: number[] } {
    const functionName = 'GaussianMixture.sample';
    rule.integer({ min: 1, max: MAX_SAMPLE_COUNT }).check(functionName, 'count', count);
    const random = new Random(readOptions(functionName, options, { seed: createSeedRule() }).seed);
    const features = new Float64Array(this.dimensions);
    const rows = new Float64Array(count * features.length);
    const labels = range(count).map((row) => {
      const component = this.#mixtures.sampleFeatures(0, random, features);
      rows.set(features, row * features.length);
      return component;
    });
    return { rows: toNdArray(rows, [count, features.length]), labels };
  }

  /** Returns the parameters and the report as plain JSON. */
  toJSON(): SavedGaussianMixture {
    return {
      ...SAVED_FORMAT,
      covariance: this.covariance,
      weights: toNested(this.weights),
      means: toNested(this.means),
      covariances: toNested(this.covariances),
      ...(this.#report && { report: this.report }),
    };
  }

  /** Returns log-densities, [rowCount], or responsibilities, [rowCount, components]. */
  #evaluateRows(
    functionName: string,
    rows: Array2d,
    options: unknown,
    output: 'logDensities' | 'responsibilities',
  ): Float64Array {
    rejectOptions(functionName, options);
    const componentCount = this.components;
    const { lengths, frameCount, readFrames } = readRowBlocks(functionName, rows, this.dimensions);
    if (output === 'responsibilities' && componentCount === 1) return new Float64Array(frameCount).fill(1);
    const result = new Float64Array(output === 'logDensities' ? frameCount : frameCount * componentCount);
    using workspace = workspaces.acquire();
    const { evaluateRows, getScratchBytes } = workspace.exports;
    const mixturesAddress = this.#mixtures.load(workspace);
    const framesAddress = workspace.allocateF64(lengths[0] * this.dimensions);
    const logDensitiesAddress = workspace.allocateF64(lengths[0]);
    const responsibilitiesAddress =
      output === 'responsibilities' ? workspace.allocateF64((lengths[0] + LANE_COUNT) * componentCount) : 0;
    const scratchAddress = workspace.allocate(getScratchBytes(mixturesAddress, 0, false));
    const memory = workspace.heap.float64;
    for (const [block, rowCount] of lengths.entries()) {
      memory.set(readFrames(block), framesAddress / 8);
      evaluateRows(
        mixturesAddress,
        framesAddress,
        rowCount,
        logDensitiesAddress,
        responsibilitiesAddress,
        scratchAddress,
      );
      if (output === 'logDensities') {
        result.set(workspace.viewF64(logDensitiesAddress, rowCount), block * ROWS_PER_BLOCK);
        continue;
      }
      for (let row = 0, targetIndex = block * ROWS_PER_BLOCK * componentCount; row < rowCount; row++) {
        const lane = row % LANE_COUNT;
        const sourceIndex = responsibilitiesAddress / 8 + (row - lane) * componentCount + lane;
        for (let component = 0; component < componentCount; component++)
          result[targetIndex++] = memory[sourceIndex + LANE_COUNT * component];
      }
    }
    return result;
  }
}
