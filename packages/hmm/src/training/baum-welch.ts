import { clamp, MiError } from '@mi/core';
import type { FitReport } from '@mi/gmm';
import { type EmProblem, measureScale, runEm, type Sequences } from '@mi/gmm/em';
import type { InputRegression } from '../chain/input-regression';
import { Lattice } from '../chain/lattice';
import { createUniformProbabilities, expandMinDurations } from '../chain/topology';
import { TransitionEstimator } from '../chain/transition-estimator';
import { Transitions } from '../chain/transitions';
import type { EmissionEstimator, Emissions, EstimatorContext } from '../emissions/emissions';
import { type ColumnRoles, FrameEncoder } from '../frames/frame-encoder';
import type { TrainingSet } from '../frames/training-set';
import { estimateRecursionCost, HmmParameters } from '../models/parameters';
import { ExpectationRunner } from './expectation';
import type { ChainSettings } from './options';

/** The arguments of {@link runBaumWelch}. */
export interface BaumWelchJob<Part extends Emissions> {
  functionName: string;
  /** The training data, in canonical order. */
  data: TrainingSet;
  settings: ChainSettings & ColumnRoles;
  /** The typical deviation of each column. */
  scale: readonly number[];
  createEstimator(context: EstimatorContext<Part>): EmissionEstimator<Part>;
  /** The initial parameters. */
  init?: HmmParameters<Part>;
  /** The weight that is added to each initial self-transition, whose row sums to 1 before. The default is 0. */
  selfTransitionBias?: number;
}

// One initialization often merges two states and splits another, so a fit runs as many as a fixed cost allows.
const MAX_DEFAULT_RESTARTS = 8;
const RESTART_COST_BUDGET = 6e7;
// The M-step of input-driven transitions costs about this many multiply-adds per frame and allowed transition.
const INPUT_REGRESSION_COST = 400;
// Input-driven transitions keep a posterior per frame and allowed transition.
const MAX_EDGE_POSTERIORS = 2 ** 28;

/**
 * Returns the `scale` option, or else measures it. In both cases it checks the range of the data.
 *
 * @throws `INVALID_OPTION` unless `scale` has one entry per column.
 */
export function resolveScale(
  functionName: string,
  sequences: Sequences,
  scale?: readonly number[],
): readonly number[] {
  const measuredScale = measureScale(functionName, sequences);
  return checkScaleLength(functionName, scale ?? measuredScale, sequences.columnCount);
}

/**
 * Returns `scale`.
 *
 * @throws `INVALID_OPTION` unless it has `columnCount` entries.
 */
export function checkScaleLength(
  functionName: string,
  scale: readonly number[],
  columnCount: number,
): readonly number[] {
  if (scale.length === columnCount) return scale;
  throw new MiError(
    'INVALID_OPTION',
    functionName,
    `scale must have ${columnCount} entries, one per dimension, got ${scale.length}`,
  );
}

function createInitialTransitions({
  functionName,
  data,
  settings,
  selfTransitionBias,
}: BaumWelchJob<Emissions>): Transitions {
  const { states, topology = 'ergodic', minDurations, transitionInputs = [] } = settings;
  const stateCount =
    states ?? (typeof topology === 'string' ? Math.max(2, data.countLabeledStates()) : topology.length);
  const { start, matrix } = createUniformProbabilities(functionName, stateCount, topology);
  const biasedMatrix = selfTransitionBias
    ? matrix.update(
        matrix.values.map(
          (value, index) => value + (index % (stateCount + 1) === 0 ? selfTransitionBias : 0),
        ),
        0,
      )
    : matrix;
  const lattice = Lattice.fromMatrix(
    matrix.values,
    expandMinDurations(functionName, stateCount, minDurations),
  );
  return new Transitions(
    lattice,
    start,
    biasedMatrix,
    new Float64Array(stateCount ** 2 * transitionInputs.length),
  );
}

function createEncoder({ functionName, data, settings }: BaumWelchJob<Emissions>): FrameEncoder {
  const { columnCount } = data.sequences;
  const uncentered = new FrameEncoder(functionName, columnCount, settings);
  return uncentered.isIdentity
    ? uncentered
    : new FrameEncoder(functionName, columnCount, settings, data.measureColumnCenters());
}

/** Extracts the transition inputs of all encoded rows. */
function createInputRegression(
  { functionName, settings, scale }: BaumWelchJob<Emissions>,
  { transitionInputs, featureCount }: FrameEncoder,
  rows: Sequences,
  edgeCount: number,
): InputRegression {
  if (rows.frameCount * edgeCount > MAX_EDGE_POSTERIORS) {
    const message = `with transitionInputs, the frames (${rows.frameCount}) times the allowed transitions (${edgeCount}) must be at most ${MAX_EDGE_POSTERIORS}; use fewer states or a sparser topology`;
    throw new MiError('LIMIT_EXCEEDED', functionName, message);
  }
  const inputScale = transitionInputs.map((column) => scale[column]);
  const inputs = new Float64Array(rows.frameCount * inputScale.length);
  for (let sequence = 0, targetIndex = 0; sequence < rows.lengths.length; sequence++) {
    const values = rows.readFrames(sequence);
    for (let start = featureCount; start < values.length; start += rows.columnCount) {
      for (let input = 0; input < inputScale.length; input++)
        inputs[targetIndex++] = values[start + input] / inputScale[input];
    }
  }
  return { inputs, scale: inputScale, penalty: settings.transitionPenalty, tolerance: settings.tolerance };
}

/**
 * Returns a note for each observed column that autoregression never scores.
 *
 * @throws `INSUFFICIENT_DATA` if that applies to all of them.
 */
function describeUnscoredColumns(functionName: string, encoder: FrameEncoder, rows: Sequences): string[] {
  const { autoregressiveOrder, observedColumns, regressorCount } = encoder;
  if (autoregressiveOrder === 0) return [];
  const unscored = new Set(observedColumns.keys());
  for (let sequence = 0; sequence < rows.lengths.length && unscored.size > 0; sequence++) {
    const values = rows.readFrames(sequence);
    for (let start = regressorCount; start < values.length && unscored.size > 0; start += rows.columnCount) {
      for (const index of unscored) if (!Number.isNaN(values[start + index])) unscored.delete(index);
    }
  }
  const requirement = `${autoregressiveOrder + 1} consecutive values, which autoregressiveOrder ${autoregressiveOrder} needs`;
  if (unscored.size === observedColumns.length)
    throw new MiError('INSUFFICIENT_DATA', functionName, `no observed dimension has ${requirement}`);
  return Array.from(unscored, (index) => `dimension ${observedColumns[index]} never has ${requirement}`);
}

/**
 * Fits any combination of a transition part and an emission part by the Baum-Welch algorithm (figure 4).
 *
 * @returns The parameters with the highest objective, and their report.
 */
export function runBaumWelch<Part extends Emissions>(
  job: BaumWelchJob<Part>,
): { model: HmmParameters<Part>; report: FitReport } {
  const { functionName, data, settings, scale, init } = job;
  const initialTransitions = init?.transitions ?? createInitialTransitions(job);
  const { stateCount, inputCount, lattice } = initialTransitions;
  data.checkStateLabels(functionName, stateCount);
  const encoder = init?.encoder ?? createEncoder(job);
  const rows = data.encodeSequences(encoder);
  const dataNotes = describeUnscoredColumns(functionName, encoder, rows);
  const emissionEstimator = job.createEstimator({
    functionName,
    stateCount,
    encoder,
    rows,
    assignment: {
      isOrdered: initialTransitions.isLeftToRight,
      labelColumn: data.stateLabels && encoder.rowLength,
    },
    scale: encoder.featureColumns.map((column) => scale[column]),
    init: init?.emissions,
  });
  const regression =
    inputCount > 0 ? createInputRegression(job, encoder, rows, lattice.transitionIndices.length) : undefined;
  const transitionEstimator = new TransitionEstimator(settings, regression);
  const costPerFrame = emissionEstimator.costPerFrame + estimateRecursionCost(initialTransitions);
  const regressionCost = regression ? INPUT_REGRESSION_COST * lattice.transitionIndices.length : 0;
  const restartsWithinBudget = Math.floor(
    RESTART_COST_BUDGET / (rows.frameCount * (costPerFrame + regressionCost)),
  );
  const restarts = settings.restarts ?? (init ? 1 : clamp(restartsWithinBudget, 1, MAX_DEFAULT_RESTARTS));

  using runner = new ExpectationRunner(functionName, data, rows, { threads: settings.threads, costPerFrame });
  const problem: EmProblem<HmmParameters<Part>> = {
    frameCount: rows.weightedFrameCount,
    initializeModel: (random) =>
      new HmmParameters(initialTransitions, emissionEstimator.initialize(random), encoder),
    computeLogLikelihood: (parameters) => runner.computeLogLikelihood(parameters),
    runExpectationStep(parameters) {
      const counts = runner.computeCounts(parameters);
      const runMaximizationStep = (notes: string[]) =>
        new HmmParameters(
          transitionEstimator.update(parameters.transitions, counts, notes),
          emissionEstimator.update(parameters.emissions, counts.emissionSums, notes),
          encoder,
        );
      return { logLikelihood: counts.logLikelihood, runMaximizationStep };
    },
    computeLogPrior: ({ transitions, emissions }) =>
      transitionEstimator.computeLogPrior(transitions) + emissionEstimator.computeLogPrior(emissions),
    countFreeParameters: ({ transitions, emissions }) =>
      transitionEstimator.countFreeParameters(transitions) + emissionEstimator.countFreeParameters(emissions),
  };
  const { model, report } = runEm(problem, { ...settings, restarts });
  report.notes.push(...dataNotes);
  return { model, report };
}
