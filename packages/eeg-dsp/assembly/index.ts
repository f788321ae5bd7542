export { addRowProductsF64, multiplyF64 } from '../../kernels/assembly/gemm-f64';
export { computeBandCovariances, computeFilterVariances } from './band-covariance';
export { computeWhitenedLogarithms, decomposeSymmetric, getEigenScratchLength } from './eigen';
export { computeFirGains, filterFirBlocks } from './fir';
export { getIcaScratchBytes, sumBlockProducts, sumIcaMoments, whitenBlocks } from './ica';
export { filterIirCausal, filterIirZeroPhase } from './iir';
export { applyCongruenceTransforms, mixBlocks } from './mix';
export { resamplePolyphase } from './polyphase';
export { sumSegmentPower } from './welch';
