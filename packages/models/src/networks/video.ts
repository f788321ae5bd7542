import { readOptions, rule } from '@mi/core';
import type * as tf from '@tensorflow/tfjs';
import { Dense, JoinFrames, SplitFrames } from '../layers';
import {
  applyGlobalPool,
  applyNormalizedConvs,
  applyResidualStages,
  applyResNet,
  type BlockDesign,
  type ConvShape,
  designBasicBlock,
  RESNET_18_DEPTHS,
  RESNET_34_DEPTHS,
} from './residual-blocks';
import { chain, createNetworkRules, defineNetwork, type NetworkOptions, type Scope } from './scope';
import { applyRecurrentStack } from './sequence-blocks';
import { applySlowFastPathways, designBasicPathway, designBottleneckPathway } from './slow-fast';

/** Options of the video builders. */
export interface VideoModelOptions extends NetworkOptions {
  /** The number of frames. 16 by default. */
  frames?: number;
  /** The side of the square frames in pixels. 112 by default. */
  size?: number;
  /** The channel count of the first stage, which scales all other sizes. 64 by default; 8 trains in seconds. */
  width?: number;
}

/** Options of {@link lrcn}. */
export interface LrcnOptions extends VideoModelOptions {
  /** `'resnet18'` by default. */
  backbone?: 'resnet18' | 'resnet34';
}

/** Builds a network that maps [batch, frames, size, size, 3] to logits. */
export type VideoModelBuilder = (options?: VideoModelOptions) => tf.LayersModel;

type NetworkBody = (
  clip: tf.SymbolicTensor,
  scope: Scope,
  sizes: { frames: number; width: number },
) => tf.SymbolicTensor;

/** Creates the validation rules of {@link VideoModelOptions}. */
export function createVideoRules() {
  return {
    ...createNetworkRules(),
    frames: rule.integer({ min: 1, max: 4096 }).default(16),
    size: rule.integer({ min: 1, max: 4096 }).default(112),
    width: rule.integer({ min: 1, max: 256 }).default(64),
  };
}

function createVideoBuilder(name: string, body: NetworkBody): VideoModelBuilder {
  return (options) => {
    const { frames, size, width, ...networkOptions } = readOptions(name, options, createVideoRules());
    return defineNetwork(name, [frames, size, size, 3], networkOptions, (clip, scope) =>
      body(clip, scope, { frames, width }),
    );
  };
}

/** Figure 7: a ResNet reads each frame, and a two-layer BiLSTM reads the sequence. */
function createLrcnBody(depths: readonly number[]): NetworkBody {
  return (clip, scope, { frames, width }) => {
    const images = chain(clip, new SplitFrames(scope.layer('split')));
    const backbone = scope.within('backbone');
    const sequence = chain(
      applyGlobalPool(applyResNet(images, backbone, { depths, width }), backbone),
      new Dense({ units: 8 * width, ...scope.layer('embed') }),
      new JoinFrames({ frames, ...scope.layer('join') }),
    );
    const lstm = { cell: 'lstm', units: 4 * width, bidirectional: true, output: 'last' } as const;
    return applyRecurrentStack(sequence, scope.within('lstm'), lstm);
  };
}

/** ResNet-18 with 3-D convolutions. */
const applyR3d: NetworkBody = (clip, scope, { width }) => {
  const stem = applyNormalizedConvs(clip, scope, [
    { filters: width, kernelSize: [3, 7, 7], strides: [1, 2, 2] },
  ]);
  return applyGlobalPool(applyResidualStages(stem, scope, RESNET_18_DEPTHS, designBasicBlock), scope);
};

/** Splits a 3-D convolution into a spatial and a temporal one with the same total parameter count (Tran et al., 2018). */
function factorizeConv(
  channelCount: number,
  filters: number,
  spatialSize: number,
  [temporalStride, spatialStride]: number[],
): ConvShape[] {
  const hiddenFilters = Math.floor(
    (3 * spatialSize ** 2 * channelCount * filters) / (spatialSize ** 2 * channelCount + 3 * filters),
  );
  return [
    {
      filters: hiddenFilters,
      kernelSize: [1, spatialSize, spatialSize],
      strides: [1, spatialStride, spatialStride],
    },
    { filters, kernelSize: [3, 1, 1], strides: [temporalStride, 1, 1] },
  ];
}

function designFactorizedBlock(filters: number): BlockDesign {
  return (channelCount, stride) => [
    ...factorizeConv(channelCount, filters, 3, [stride as number, stride as number]),
    ...factorizeConv(filters, filters, 3, [1, 1]),
  ];
}

/** R3D with every convolution factorized. */
const applyR2Plus1d: NetworkBody = (clip, scope, { width }) => {
  const stem = applyNormalizedConvs(clip, scope, factorizeConv(3, width, 7, [1, 2]));
  return applyGlobalPool(applyResidualStages(stem, scope, RESNET_18_DEPTHS, designFactorizedBlock), scope);
};

/** The six networks of Table 2, by the paper's names. */
export const videoModels = {
  R3D: /* @__PURE__ */ createVideoBuilder('R3D', applyR3d),
  'R(2+1)D': /* @__PURE__ */ createVideoBuilder('R2Plus1D', applyR2Plus1d),
  LRCN_18: /* @__PURE__ */ createVideoBuilder('LRCN_18', /* @__PURE__ */ createLrcnBody(RESNET_18_DEPTHS)),
  LRCN_34: /* @__PURE__ */ createVideoBuilder('LRCN_34', /* @__PURE__ */ createLrcnBody(RESNET_34_DEPTHS)),
  SlowFast_32: /* @__PURE__ */ createVideoBuilder('SlowFast_32', (clip, scope, { width }) =>
    applySlowFastPathways(clip, scope, width, designBasicPathway),
  ),
  SlowFast_50: /* @__PURE__ */ createVideoBuilder('SlowFast_50', (clip, scope, { width }) =>
    applySlowFastPathways(clip, scope, width, designBottleneckPathway),
  ),
} satisfies Record<string, VideoModelBuilder>;

/** A name from Table 2. */
export type VideoModelName = keyof typeof videoModels;

/**
 * Builds LRCN, the paper's student.
 *
 * @returns A network that maps [batch, frames, size, size, 3] to logits.
 * @throws `INVALID_OPTION`; `UNKNOWN_OPTION`.
 */
export function lrcn(options?: LrcnOptions): tf.LayersModel {
  const { backbone, ...settings } = readOptions('lrcn', options, {
    ...createVideoRules(),
    backbone: rule.oneOf(['resnet18', 'resnet34']).default('resnet18'),
  });
  return videoModels[backbone === 'resnet18' ? 'LRCN_18' : 'LRCN_34'](settings);
}
