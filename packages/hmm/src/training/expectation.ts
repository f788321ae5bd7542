import { dot, MiError } from '@mi/core';
import { BatchRunner, type Sequences } from '@mi/gmm/em';
import type { TransitionCounts } from '../chain/transition-estimator';
import type { TrainingSet } from '../frames/training-set';
import type { KernelExports } from '../generated/kernels';
import { computeEvidence } from '../inference/evidence';
import { findImpossibleFrame } from '../inference/recursions';
import { workspaces } from '../kernels';
import type { HmmParameters } from '../models/parameters';

/** The result of the E-step. */
export interface ExpectedCounts extends TransitionCounts {
  logLikelihood: number;
  /** The emissions' sufficient statistics, in the layout of their kernel. */
  emissionSums: Float64Array;
}

/** Runs the E-step (equation 3) on one training set, for any parameters with the same encoder. */
export class ExpectationRunner implements Disposable {
  readonly #functionName: string;
  readonly #data: TrainingSet;
  readonly #rows: Sequences;
  readonly #runner: BatchRunner<KernelExports>;

  /** @param rows The encoded sequences of `data`. */
  constructor(
    functionName: string,
    data: TrainingSet,
    rows: Sequences,
    options: { threads: number | undefined; costPerFrame: number },
  ) {
    this.#functionName = functionName;
    this.#data = data;
    this.#rows = rows;
    this.#runner = new BatchRunner(workspaces, rows, options);
  }

  /**
   * Returns the weighted log-likelihood.
   *
   * @throws `INVALID_INPUT` for an impossible sequence.
   */
  computeLogLikelihood(parameters: HmmParameters): number {
    return this.#runPass(parameters, 0, 0).logLikelihood;
  }

  /**
   * Returns the weighted log-likelihood and sufficient statistics.
   *
   * @throws `INVALID_INPUT` for an impossible sequence.
   */
  computeCounts(parameters: HmmParameters): ExpectedCounts {
    const { transitions, emissions, variableEdgeCount } = parameters;
    const { stateCount, lattice } = transitions;
    const emissionOffset = stateCount + lattice.slotCount;
    const { logLikelihood, sums, frameOutputs } = this.#runPass(
      parameters,
      emissionOffset + emissions.sumCount,
      variableEdgeCount,
    );
    return {
      logLikelihood,
      starts: sums.subarray(0, stateCount),
      transitions: lattice.toTransitionCounts(sums.subarray(stateCount)),
      edgePosteriors: variableEdgeCount > 0 ? frameOutputs : undefined,
      emissionSums: sums.subarray(emissionOffset),
    };
  }

  [Symbol.dispose](): void {
    this.#runner[Symbol.dispose]();
  }

  #runPass(parameters: HmmParameters, sumCount: number, frameOutputCount: number) {
    const hasLabels = this.#data.stateLabels !== undefined;
    const { logLikelihoods, sums, frameOutputs } = this.#runner.runPass(
      (workspace) => parameters.load(workspace, hasLabels),
      sumCount,
      frameOutputCount,
    );
    const impossibleIndex = logLikelihoods.indexOf(-Infinity);
    if (impossibleIndex < 0)
      return { logLikelihood: dot(logLikelihoods, this.#rows.weights), sums, frameOutputs };
    const evidence = computeEvidence(parameters, this.#rows.readFrames(impossibleIndex), hasLabels);
    const position = `[${this.#data.inputIndices[impossibleIndex]}][${findImpossibleFrame(parameters.transitions.chain, evidence)}]`;
    const message = hasLabels
      ? `stateLabels${position} is impossible: topology, minDurations or a zero in init excludes it after the labels before it`
      : `sequences${position} is impossible: every reachable state gives it probability 0`;
    throw new MiError('INVALID_INPUT', this.#functionName, message);
  }
}
