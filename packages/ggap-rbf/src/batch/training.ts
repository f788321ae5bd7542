import { childSeed, Random, range } from '@mi/core';
import { type Axis, applyAxes } from '../data/axes';
import {
  applyAxesToSplit,
  computeTargetMeans,
  fitDensity,
  type Split,
  selectRows,
  splitRows,
} from '../data/rows';
import { Neurons, type Rows } from '../layer/neurons';
import { createLearner } from '../online/create-learner';
import type { Density } from '../online/density';
import type { Learner } from '../online/learner';
import { NearestLearner } from '../online/nearest-learner';
import {
  type FitOptions,
  type GrowthSettings,
  type PartialGrowthSettings,
  selectUpdateRule,
} from '../options';
import { selectAxes } from './input-scaling';
import { refitOutputWeights } from './least-squares';
import { Refinement } from './refinement';
import {
  computeRmse,
  createValidationFolds,
  type Fold,
  selectIterationCount,
  selectSize,
} from './validation';

/** A summary of a fit. Errors are root mean squares over rows and outputs, in scaled units. */
export interface FitReport {
  /** What determined the size: the lowest validation error, `maxNeurons`, or the end of the data. */
  stopReason: 'validation' | 'maxNeurons' | 'endOfData';
  rows: number;
  /** The neurons that were added during the fit, and those that were removed again. */
  added: number;
  pruned: number;
  trainingError: number;
  /** The penalty of the least-squares refit, in batch mode. */
  ridge?: number;
  /** The iterations that moved all centers and widths together, in batch mode. */
  iterations?: number;
  /** The error on held-out rows, where there was validation. It selected the settings, so it is slightly optimistic. */
  validationError?: number;
  /** The error on held-out rows with 0, 1, 2... neurons, before refinement. */
  errorsBySize?: number[];
}

/** Rows and a network's outputs for them. With validation, the network was not trained on these rows. */
export interface ScoredRows {
  rows: Rows;
  outputs: Float64Array;
}

export interface TrainingResult {
  axes?: Axis[];
  learner: Learner;
  report: FitReport;
  scoreRows(): ScoredRows[];
}

const CANDIDATES_PER_NEURON = 4;
// Elimination takes cubic time, so large networks get fewer spare candidates.
const MAX_SPARE_CANDIDATES = 400;
// Small data sets are passed over several times, so that centers and widths converge.
const MIN_GROWTH_STEPS = 1000;
const MAX_GROWTH_STEPS = 50_000;
const MAX_REFINEMENT_ROWS = 20_000;
// Validation selects no neurons if no row predicts another, as in a truth table. Up to this many rows, it is then ignored.
const MAX_EXACT_FIT_ROWS = 9;
const DEFAULT_ITERATIONS = 100;
const [TRIAL_NEURONS, TRIAL_ITERATIONS] = [32, 20];
const DEFAULT_RIDGE = 1e-3;
// After a batch fit, the Kalman covariance is the posterior of this many rows, which limits one online row's influence.
const POSTERIOR_ROW_COUNT = 100;
// After a batch fit, `minError` defaults to this multiple of the fit's error.
const MIN_ERROR_FACTOR = 3;

function resolveSettings(
  partialSettings: PartialGrowthSettings,
  stepCount: number,
  minError = 0,
): GrowthSettings {
  return {
    decay: (partialSettings.minDistance / partialSettings.maxDistance) ** (1 / stepCount),
    minError,
    update: 'nearest',
    ...partialSettings,
  };
}

function growNetwork(
  rows: Rows,
  density: Density,
  settings: PartialGrowthSettings,
  stepCount: number,
): Learner {
  const learner = createLearner(
    new Neurons(rows.featureCount, computeTargetMeans(rows)),
    density,
    resolveSettings(settings, stepCount),
  );
  learner.learnRows(rows, stepCount);
  return learner;
}

function growCandidates(rows: Rows, density: Density, settings: PartialGrowthSettings): Learner {
  const { maxNeurons, prune } = settings;
  const extraCount = prune ? Math.min((CANDIDATES_PER_NEURON - 1) * maxNeurons, MAX_SPARE_CANDIDATES) : 0;
  const stepCount = Math.min(Math.max(rows.rowCount, MIN_GROWTH_STEPS), MAX_GROWTH_STEPS);
  return growNetwork(rows, density, { ...settings, maxNeurons: maxNeurons + extraCount }, stepCount);
}

function createReport({ neurons, history, settings }: Learner, rows: Rows): FitReport {
  const pruned = history.filter(({ change }) => change === 'pruned').length;
  return {
    stopReason: neurons.size === settings.maxNeurons ? 'maxNeurons' : 'endOfData',
    rows: rows.rowCount,
    added: neurons.size + pruned,
    pruned,
    trainingError: computeRmse(neurons, rows),
  };
}

function growFold(split: Split, density: Density, { settings }: FitOptions): Fold {
  const candidates = growCandidates(split.training, density, settings).neurons;
  return { ...split, candidates, gram: candidates.computeGram(split.training) };
}

/** Creates a refinement on at most `MAX_REFINEMENT_ROWS` rows, which are a random sample because `rows` is shuffled. */
function createRefinement(neurons: Neurons, rows: Rows, ridge: number): Refinement {
  const rowCount = Math.min(rows.rowCount, MAX_REFINEMENT_ROWS);
  return new Refinement(neurons, selectRows(rows, range(rowCount)), (ridge * rowCount) / rows.rowCount);
}

/** Selects the ridge, the size and the iteration count, and returns their held-out error. */
function selectHyperparameters(folds: Fold[], options: FitOptions) {
  const { ridge, size: bestSize, errors } = selectSize(folds, options);
  const size = options.settings.prune ? bestSize : options.settings.maxNeurons;
  const refinements = folds.map(({ training, candidates, gram }) =>
    createRefinement(refitOutputWeights(candidates, gram, ridge, size), training, ridge),
  );
  const refined = selectIterationCount(folds, refinements, options.maxIterations ?? DEFAULT_ITERATIONS);
  return { ridge, size, errors, ...refined };
}

/** The held-out error of a small, briefly refined network along `axes`. */
function computeTrialError(splits: Split[], options: FitOptions, axes?: Axis[]): number {
  const trial = {
    ...options,
    maxIterations: Math.min(options.maxIterations ?? DEFAULT_ITERATIONS, TRIAL_ITERATIONS),
    settings: { ...options.settings, maxNeurons: Math.min(options.settings.maxNeurons, TRIAL_NEURONS) },
  };
  const density = fitDensity(splits[0].training, options, axes);
  return selectHyperparameters(
    splits.map((split) => growFold(applyAxesToSplit(split, axes), density, trial)),
    trial,
  ).meanSquare;
}

/** Creates a learner that continues from `grownLearner` with the neurons that backward elimination kept. */
function createResumedLearner(
  grownLearner: Learner,
  neurons: Neurons,
  rows: Rows,
  settings: GrowthSettings,
): Learner {
  const learner = new NearestLearner(neurons, grownLearner.density, settings);
  learner.steps = grownLearner.steps;
  learner.history = grownLearner.history;
  for (let remainingCount = grownLearner.neurons.size - 1; remainingCount >= neurons.size; remainingCount--)
    learner.recordChange('pruned', remainingCount);
  const posteriorRowCount = Math.min(rows.rowCount, POSTERIOR_ROW_COUNT);
  learner.covariances = range(neurons.size).map((neuron) =>
    learner.filter.computePosteriorCovariance(neurons.read(neuron), rows, posteriorRowCount),
  );
  return learner;
}

function trainBatch(inputRows: Rows, options: FitOptions): TrainingResult {
  const { settings } = options;
  const order = new Random(childSeed(options.seed, 'order')).toShuffled(range(inputRows.rowCount));
  const rows = selectRows(inputRows, order);
  const heldOutSets = createValidationFolds(order, options);
  const axes =
    options.scaling === 'robust'
      ? selectAxes(rows, heldOutSets, (splits, candidateAxes) =>
          computeTrialError(splits, options, candidateAxes),
        )
      : undefined;
  const density = fitDensity(inputRows, options, axes);
  applyAxes(rows.inputs, axes);
  const folds = heldOutSets.map((heldOut, index) => {
    const fold = growFold(splitRows(rows, heldOut), density, options);
    options.onProgress?.({ done: index + 1, total: heldOutSets.length + 1 });
    return fold;
  });
  let validated = folds.length > 0 ? selectHyperparameters(folds, options) : undefined;
  if (validated?.size === 0 && rows.rowCount <= MAX_EXACT_FIT_ROWS) validated = undefined;
  const { ridge, size, iterations } = validated ?? {
    ridge: options.ridge ?? DEFAULT_RIDGE,
    size: settings.maxNeurons,
    iterations: options.maxIterations ?? 0,
  };

  const grownLearner = growCandidates(rows, density, settings);
  const refinement = createRefinement(
    refitOutputWeights(grownLearner.neurons, grownLearner.neurons.computeGram(rows), ridge, size),
    rows,
    ridge,
  );
  for (let iteration = 0; iteration < iterations; iteration++) refinement.step();
  const neurons = refitOutputWeights(refinement.neurons, refinement.neurons.computeGram(rows), ridge, size);

  const validationError = validated && Math.sqrt(validated.meanSquare);
  const noise = (validationError ?? computeRmse(neurons, rows)) * Math.sqrt(rows.outputCount);
  const learner = createResumedLearner(
    grownLearner,
    neurons,
    rows,
    resolveSettings(settings, grownLearner.steps, MIN_ERROR_FACTOR * noise),
  );
  const report: FitReport = { ...createReport(learner, rows), ridge, iterations };
  if (validated) Object.assign(report, { validationError, errorsBySize: validated.errors });
  if (neurons.size < Math.min(grownLearner.neurons.size, settings.maxNeurons))
    report.stopReason = 'validation';
  options.onProgress?.({ done: folds.length + 1, total: folds.length + 1 });
  const scoreRows = () =>
    validated?.networks.map((network, fold) => scoreNetwork(network, folds[fold].heldOut)) ?? [
      scoreNetwork(neurons, rows),
    ];
  return { axes, learner, report, scoreRows };
}

function scoreNetwork(neurons: Neurons, rows: Rows): ScoredRows {
  return { rows, outputs: neurons.computeBatchOutputs(rows.inputs) };
}

/** Trains on scaled `rows`, in batch or in one online pass. */
export function trainNetwork(functionName: string, rows: Rows, options: FitOptions): TrainingResult {
  if (options.mode === 'batch') return trainBatch(rows, options);
  const update = selectUpdateRule(functionName, options.settings, rows.featureCount, rows.outputCount);
  const learner = growNetwork(
    rows,
    fitDensity(rows, options),
    { ...options.settings, update },
    rows.rowCount,
  );
  options.onProgress?.({ done: 1, total: 1 });
  return {
    learner,
    report: createReport(learner, rows),
    scoreRows: () => [scoreNetwork(learner.neurons, rows)],
  };
}
