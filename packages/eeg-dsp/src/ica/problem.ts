import type { Matrix } from 'ml-matrix';
import type { WhitenedSamples } from './whitened-samples';

export interface IcaProgress {
  iteration: number;
  maxIterations: number;
  /** The value that is compared with `tolerance`. */
  residual: number;
}

/** `'stalled'` means that no step improved the likelihood although the residual was above the tolerance. */
export type IcaStopReason = 'converged' | 'maxIterations' | 'stalled';

/** The input of both solvers, which estimate a square matrix that unmixes the whitened samples. */
export interface IcaProblem {
  samples: WhitenedSamples;
  maxIterations: number;
  tolerance: number;
  onProgress?: (progress: IcaProgress) => void;
}

export interface IcaSolution {
  unmixing: Matrix;
  iterations: number;
  residual: number;
  stopReason: IcaStopReason;
}
