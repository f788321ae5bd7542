// Every kernel takes a range of items, a thread index and the address of its arguments. Sums are split into items by
// shape alone, so results do not depend on the thread count. Heap blocks are whole cache lines, so a kernel may write
// the last vector of a tensor in full. Loops with many constants test their condition at the end, because V8 hoists
// nothing out of a loop that might not run.

export { updateAdam } from './adam';
export { computeAttention, computeAttentionGradient } from './attention';
export {
  computeBatchNormGradient,
  computeGains,
  mergeGradientSums,
  mergeMomentSums,
  normalizeBatch,
  sumGradients,
  sumMoments,
} from './batch-norm';
export { blendVectors } from './blend';
export { sampleClips } from './clips';
export {
  computeDepthwise,
  computeDepthwiseFilterGradient,
  computeDepthwiseInputGradient,
} from './convolution/depthwise';
export { computePatchesFilterGradient, convolvePatches } from './convolution/patches';
export { convolveWinograd, transformAllInputs, transformAllWeights } from './convolution/winograd';
export { transformGradientOperands, transformGradientProducts } from './convolution/winograd-gradient';
export { applyDropout } from './dropout';
export { applyEpilogueToRows } from './epilogue';
export { gatherRows, scatterAddRows } from './indexed';
export { computeLayerNormGradient, normalizeLayer } from './layer-norm';
export { computePooling, computePoolingGradient } from './pooling';
export { packMatrix, sumProducts } from './products';
export { computeRecurrence, computeRecurrenceGradient } from './recurrence';
export { reduceSlabs } from './reduce';
export { computeReluGradient } from './relu-gradient';
export { getGemmScratchBytes, setScratch } from './scratch';
export { computeSoftmax } from './softmax';
export { applyBinary, copyStrided } from './strided';
export { applyUnary } from './unary';
