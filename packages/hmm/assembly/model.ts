import { toF64Bytes } from '../../gmm/assembly/memory';
import { Chain } from './chain';

export enum EmissionKind {
  Gaussian,
  Categorical,
  Poisson,
}

/**
 * A model and the layout of its encoded frames, as src/models/parameters.ts writes them. A frame holds the emission
 * features, then the transition inputs, then optionally a state label.
 */
@unmanaged
export class Model {
  chain: Chain;
  emissionKind: i32;
  /** A `Mixtures` struct, or the table that categorical.ts or poisson.ts describes. */
  emissions: usize;
  featureCount: i32;
  transitionInputCount: i32;
  /** Per variable edge: its log-probability where all inputs are 0, then one coefficient per input. */
  edgeCoefficients: usize;
  /** Whether each frame ends with its known state, or NaN. */
  hasLabels: bool;
  frameStride: usize;
}

/** Returns the size of one frame's edge probabilities, which is 0 without transition inputs. */
// @inline
export function getEdgeRowBytes(model: Model): usize {
  return model.transitionInputCount > 0 ? toF64Bytes(model.chain.variableEdgeCount) : 0;
}
