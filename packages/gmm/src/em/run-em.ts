import { childSeed, Random } from '@mi/core';
import type { FitProgress } from './options';

/** The outcome of a fit. Its values describe the returned model on the training data. */
export interface FitReport {
  /** `'converged'` only if an update raised the objective by less than `tolerance` per frame. */
  stopReason: 'converged' | 'maxIterations';
  converged: boolean;
  /** The number of updates in the restart that was kept. */
  iterations: number;
  logLikelihood: number;
  /** The log-likelihood plus the log prior, initially and after each update. It never decreases. */
  history: number[];
  /** The number of free parameters. */
  parameters: number;
  /** Akaike's information criterion. Lower is better. */
  aic: number;
  /** The Bayesian information criterion, with each frame or row as an observation. Lower is better. */
  bic: number;
  /** Parameters that the data did not determine in the last update, such as those of an empty component. */
  notes: string[];
}

/** The operations that {@link runEm} needs of a model type. */
export interface EmProblem<Model> {
  /** The weighted number of observations. */
  frameCount: number;
  initializeModel(random: Random): Model;
  computeLogLikelihood(model: Model): number;
  /** Runs the E-step, and returns the corresponding M-step as `runMaximizationStep`. */
  runExpectationStep(model: Model): { logLikelihood: number; runMaximizationStep(notes: string[]): Model };
  computeLogPrior(model: Model): number;
  countFreeParameters(model: Model): number;
}

interface EmSettings {
  maxIterations: number;
  tolerance: number;
  restarts: number | undefined;
  seed: number;
  onProgress: ((progress: FitProgress) => void) | undefined;
}

const ROUNDING_TOLERANCE = 1e-9;

/**
 * Runs expectation-maximization from `restarts` initializations.
 *
 * @param problem The E-step, M-step and prior.
 * @param settings The validated `EmOptions`.
 * @returns The model with the highest objective, and its report.
 */
export function runEm<Model>(
  problem: EmProblem<Model>,
  settings: EmSettings,
): { model: Model; report: FitReport } {
  let best = runEmFromStart(problem, settings, 0);
  for (let restart = 1; restart < (settings.restarts ?? 1); restart++) {
    const candidate = runEmFromStart(problem, settings, restart);
    // Restarts that reach the same optimum differ by rounding error, which must not determine the component order.
    if (candidate.objective - best.objective > ROUNDING_TOLERANCE * problem.frameCount) best = candidate;
  }
  return best;
}

function runEmFromStart<Model>(
  problem: EmProblem<Model>,
  { maxIterations, tolerance, seed, onProgress }: EmSettings,
  restart: number,
) {
  const { frameCount } = problem;
  const history: number[] = [];
  const evaluateModel = (model: Model) => {
    const step = history.length < maxIterations ? problem.runExpectationStep(model) : undefined;
    const logLikelihood = step?.logLikelihood ?? problem.computeLogLikelihood(model);
    return { model, step, logLikelihood, objective: logLikelihood + problem.computeLogPrior(model) };
  };
  let current = evaluateModel(problem.initializeModel(new Random(childSeed(seed, 'restart', restart))));
  // Counted before any update, when a probability of 0 is a structural zero.
  const parameterCount = problem.countFreeParameters(current.model);
  let notes: string[] = [];
  let converged = false;
  for (;;) {
    const iteration = history.push(current.objective) - 1;
    onProgress?.({ restart, iteration, objective: current.objective });
    if (converged || iteration === maxIterations || current.step === undefined) break;
    notes = [];
    const next = evaluateModel(current.step.runMaximizationStep(notes));
    const gain = next.objective - current.objective;
    converged = tolerance > 0 && gain < tolerance * frameCount;
    // Only rounding error can lower the objective: at an optimum, or with a nearly singular covariance.
    if (gain >= 0) current = next;
    else if (gain < -ROUNDING_TOLERANCE * (frameCount + Math.abs(current.objective)))
      notes.push(`an update that lowered the objective by ${-gain.toPrecision(2)} was undone`);
  }

  const { model, logLikelihood, objective } = current;
  const report: FitReport = {
    stopReason: converged ? 'converged' : 'maxIterations',
    converged,
    iterations: history.length - 1,
    logLikelihood,
    history,
    parameters: parameterCount,
    aic: 2 * parameterCount - 2 * logLikelihood,
    bic: Math.log(frameCount) * parameterCount - 2 * logLikelihood,
    notes,
  };
  return { model, report, objective };
}
