import type { Random } from '@mi/core';
import type { Sequences } from '@mi/gmm/em';
import type { FrameEncoder } from '../frames/frame-encoder';
import type { Loadable } from '../kernels';

/** The values of `EmissionKind` in assembly/model.ts. */
export const EMISSION_KINDS = { gaussian: 0, categorical: 1, poisson: 2 } as const;

/** The immutable emission part of a model, which combines with any transition part. */
export interface Emissions extends Loadable {
  readonly kind: keyof typeof EMISSION_KINDS;
  /** The number of sufficient statistics that the E-step accumulates. */
  readonly sumCount: number;
  /** The approximate number of multiply-adds per frame. */
  readonly costPerFrame: number;
  /** Draws one state's observed values, and writes them after the regressors in `features`. */
  sampleFeatures(state: number, random: Random, features: Float64Array): void;
}

/** The initialization, M-step and prior of one kind of emissions. */
export interface EmissionEstimator<Part extends Emissions> {
  readonly costPerFrame: number;
  initialize(random: Random): Part;
  /** Runs the M-step on the E-step's `sums`. `notes` receives a message for each undetermined parameter. */
  update(emissions: Part, sums: Float64Array, notes: string[]): Part;
  computeLogPrior(emissions: Part): number;
  countFreeParameters(emissions: Part): number;
}

/** What an {@link EmissionEstimator} is created from. */
export interface EstimatorContext<Part extends Emissions> {
  functionName: string;
  stateCount: number;
  encoder: FrameEncoder;
  /** The encoded training data. */
  rows: Sequences;
  /** How initialization divides the rows among the states. */
  assignment: { isOrdered: boolean; labelColumn?: number };
  /** The typical deviation of each feature. */
  scale: readonly number[];
  /** The emissions of the `init` option. */
  init?: Part;
}
