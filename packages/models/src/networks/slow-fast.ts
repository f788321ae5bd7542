import * as tf from '@tensorflow/tfjs';
import { GlobalAveragePool, MaxPool } from '../layers';
import { getChannelCount } from '../layers/base';
import {
  applyNormalizedConvs,
  applyResidualStage,
  type BlockDesign,
  RESNET_34_DEPTHS,
} from './residual-blocks';
import { chain, type Scope } from './scope';

// Feichtenhofer et al. (2019): the fast pathway has eight times the frame rate and an eighth of the channels.
const FRAME_RATE_RATIO = 8;
const CHANNEL_RATIO = 8;

const SPATIAL_KERNEL = [1, 3, 3];
const TEMPORAL_KERNEL = [3, 1, 1];
const SPATIAL_STRIDES = [1, 2, 2];

/** One of SlowFast's two pathways. */
export type Pathway = 'slow' | 'fast';

/** Designs the block of one pathway at one stage. */
export type PathwayDesign = (filters: number, pathway: Pathway, stage: number) => BlockDesign;

/** SlowFast_50's blocks. The slow pathway mixes frames only in its last two stages. */
export const designBottleneckPathway: PathwayDesign = (filters, pathway, stage) => (_, strides) => [
  { filters, kernelSize: pathway === 'fast' || stage >= 2 ? TEMPORAL_KERNEL : 1 },
  { filters, kernelSize: SPATIAL_KERNEL, strides },
  { filters: 4 * filters, kernelSize: 1 },
];

/** SlowFast_32's blocks. Only the fast pathway mixes frames. */
export const designBasicPathway: PathwayDesign = (filters, pathway) => (_, strides) => [
  { filters, kernelSize: SPATIAL_KERNEL, strides },
  { filters, kernelSize: pathway === 'fast' ? TEMPORAL_KERNEL : SPATIAL_KERNEL },
];

function applyStem(
  clip: tf.SymbolicTensor,
  scope: Scope,
  filters: number,
  temporalKernelSize: number,
  frameStride: number,
): tf.SymbolicTensor {
  return chain(
    applyNormalizedConvs(clip, scope, [
      { filters, kernelSize: [temporalKernelSize, 7, 7], strides: [frameStride, 2, 2] },
    ]),
    new MaxPool({
      size: SPATIAL_KERNEL,
      strides: SPATIAL_STRIDES,
      padding: 'same',
      ...scope.layer('maxpool'),
    }),
  );
}

/** Downsamples the fast pathway to the slow frame rate with a convolution, and concatenates it to the slow one. */
function applyLateralConnection(
  slow: tf.SymbolicTensor,
  fast: tf.SymbolicTensor,
  scope: Scope,
): tf.SymbolicTensor {
  const shape = {
    filters: 2 * getChannelCount(fast.shape),
    kernelSize: [5, 1, 1],
    strides: [FRAME_RATE_RATIO, 1, 1],
  };
  const concatenate = tf.layers.concatenate({ name: scope.layer('join').name });
  return chain([slow, applyNormalizedConvs(fast, scope, [shape])], concatenate);
}

/** Applies both pathways to a clip, and concatenates their pooled features. */
export function applySlowFastPathways(
  clip: tf.SymbolicTensor,
  scope: Scope,
  width: number,
  design: PathwayDesign,
): tf.SymbolicTensor {
  const widths = { slow: width, fast: Math.ceil(width / CHANNEL_RATIO) };
  let slow = applyStem(clip, scope.within('slow'), widths.slow, 1, FRAME_RATE_RATIO);
  let fast = applyStem(clip, scope.within('fast'), widths.fast, 5, 1);
  for (const [stage, blockCount] of RESNET_34_DEPTHS.entries()) {
    const applyStage = (x: tf.SymbolicTensor, pathway: Pathway) =>
      applyResidualStage(x, scope.within(pathway), {
        stage,
        blockCount,
        design: design(widths[pathway] * 2 ** stage, pathway, stage),
        strides: SPATIAL_STRIDES,
      });
    slow = applyStage(applyLateralConnection(slow, fast, scope.within('lateral').within(stage)), 'slow');
    fast = applyStage(fast, 'fast');
  }
  const pooled = Object.entries({ slow, fast }).map(([pathway, x]) =>
    chain(x, new GlobalAveragePool(scope.within(pathway).layer('avgpool'))),
  );
  return chain(pooled, tf.layers.concatenate({ name: scope.layer('join').name }));
}
