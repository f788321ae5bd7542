import { toF64Bytes } from './memory';

/** The density kernels process eight frames at a time. A frame block holds one Float64 value for each. */
export const FRAME_BLOCK_BYTES: usize = 64;

/** One Gaussian mixture per state, as src/mixtures/packed-mixtures.ts writes it. */
@unmanaged
export class Mixtures {
  /**
   * Per Gaussian: the log of its weight and normalizer, its mean, and its lower triangular whitening matrix or that
   * matrix's diagonal. The first `regressorCount` entries of the mean and rows of the matrix are 0.
   */
  gaussians: usize;
  gaussianStride: usize;
  stateCount: i32;
  componentCount: i32;
  featureCount: i32;
  regressorCount: i32;
  isDiagonal: bool;
}

/** Returns the address of a packed Gaussian's mean. */
// @inline
export function getMean(gaussian: usize): usize {
  return gaussian + 8;
}

/** Returns the address of a packed Gaussian's whitening transform. */
// @inline
export function getWhitening(gaussian: usize, featureCount: i32): usize {
  return gaussian + 8 + toF64Bytes(featureCount);
}

/** Returns the size of one frame block per Gaussian. */
// @inline
export function getGaussianBlocksBytes(mixtures: Mixtures): usize {
  return FRAME_BLOCK_BYTES * mixtures.stateCount * mixtures.componentCount;
}

/** Returns the size of the responsibilities of `frameCount` frames. They are not stored for a single component. */
// @inline
export function getResponsibilitiesBytes(mixtures: Mixtures, frameCount: i32): usize {
  return mixtures.componentCount === 1 ? 0 : ((frameCount + 7) >> 3) * getGaussianBlocksBytes(mixtures);
}
