import { sum } from '@mi/core';
import { type InputRegression, solveInputTransitions } from './input-regression';
import { Transitions } from './transitions';

/** The expected counts of the hidden process. */
export interface TransitionCounts {
  /** [stateCount]. */
  starts: Float64Array;
  /** [stateCount, stateCount]. */
  transitions: Float64Array;
  /** With transition inputs, the posterior of each allowed transition into each frame. */
  edgePosteriors?: Float64Array;
}

// The report notes a state with fewer expected transitions from it than this.
const MIN_OBSERVED_TRANSITIONS = 0.01;

/** The M-step and prior of {@link Transitions}. */
export class TransitionEstimator {
  readonly #prior: number;
  readonly #isStartFrozen: boolean;
  readonly #isMatrixFrozen: boolean;
  readonly #regression?: InputRegression;

  /** @param regression The training data's transition inputs, if the model has any. */
  constructor({ prior, frozen }: { prior: number; frozen: readonly string[] }, regression?: InputRegression) {
    this.#prior = prior;
    this.#isStartFrozen = frozen.includes('start');
    this.#isMatrixFrozen = frozen.includes('transitions');
    this.#regression = regression;
  }

  /** Runs the M-step. `notes` receives a message for each state from which no transition was observed. */
  update(transitions: Transitions, counts: TransitionCounts, notes: string[]): Transitions {
    const { stateCount, lattice } = transitions;
    for (let state = 0; state < stateCount; state++) {
      if (
        sum(counts.transitions.subarray(state * stateCount, (state + 1) * stateCount)) <
        MIN_OBSERVED_TRANSITIONS
      )
        notes.push(`no transition from state ${state} was observed`);
    }
    const start = this.#isStartFrozen
      ? transitions.start
      : transitions.start.update(counts.starts, this.#prior);
    let { matrix, coefficients } = transitions;
    if (this.#isMatrixFrozen) return new Transitions(lattice, start, matrix, coefficients);
    if (this.#regression && counts.edgePosteriors)
      ({ matrix, coefficients } = solveInputTransitions(
        transitions,
        counts.edgePosteriors,
        this.#regression,
        this.#prior,
      ));
    else matrix = matrix.update(counts.transitions, this.#prior);
    return new Transitions(lattice, start, matrix, coefficients);
  }

  /** Returns the log prior, up to a constant: Dirichlet on the probabilities, and Gaussian on the input coefficients. */
  computeLogPrior({ start, matrix, coefficients, inputCount }: Transitions): number {
    const logPrior = start.computeLogPrior(this.#prior) + matrix.computeLogPrior(this.#prior);
    if (!this.#regression) return logPrior;
    const { scale, penalty } = this.#regression;
    return (
      logPrior -
      (penalty / 2) * sum(coefficients.map((value, index) => (value * scale[index % inputCount]) ** 2))
    );
  }

  /** Counts the parameters that are neither frozen nor structural zeros. */
  countFreeParameters({ start, matrix, inputCount }: Transitions): number {
    const startCount = this.#isStartFrozen ? 0 : start.countFreeParameters();
    return startCount + (this.#isMatrixFrozen ? 0 : (1 + inputCount) * matrix.countFreeParameters());
  }
}
