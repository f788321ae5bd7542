import { range } from '@mi/core';
import type * as tf from '@tensorflow/tfjs';
import { BatchNorm, Conv, GlobalAveragePool, MaxPool, type PerAxis } from '../layers';
import { getChannelCount } from '../layers/base';
import { chain, type Scope } from './scope';

/** The shape of one convolution. */
export interface ConvShape {
  filters: number;
  kernelSize: PerAxis;
  strides?: PerAxis;
}

/** Returns the convolutions of a residual block with `channelCount` inputs. Their strides must multiply to `strides`. */
export type BlockDesign = (channelCount: number, strides: PerAxis) => ConvShape[];

/** The number of blocks in each of ResNet-18's four stages. */
export const RESNET_18_DEPTHS: readonly number[] = [2, 2, 2, 2];

/** The number of blocks in each stage of ResNet-34 and ResNet-50. */
export const RESNET_34_DEPTHS: readonly number[] = [3, 4, 6, 3];

function createUnbiasedConv(shape: ConvShape, scope: Scope, name: string | number): Conv {
  return new Conv({ ...shape, bias: false, initializer: 'he', ...scope.layer(name) });
}

/**
 * Applies convolutions named conv1, conv2 and so on, each with its batch norm and ReLU.
 * A `residual` is added before the last ReLU.
 */
export function applyNormalizedConvs(
  input: tf.SymbolicTensor,
  scope: Scope,
  shapes: ConvShape[],
  residual?: tf.SymbolicTensor,
): tf.SymbolicTensor {
  return shapes.reduce((x, shape, index) => {
    const convolved = chain(x, createUnbiasedConv(shape, scope, `conv${index + 1}`));
    const inputs = residual && index === shapes.length - 1 ? [convolved, residual] : convolved;
    return chain(inputs, new BatchNorm({ relu: true, ...scope.layer(`bn${index + 1}`) }));
  }, input);
}

/** Applies a residual block, whose shortcut is projected when the block changes the shape. */
export function applyResidualBlock(
  input: tf.SymbolicTensor,
  scope: Scope,
  design: BlockDesign,
  strides: PerAxis,
): tf.SymbolicTensor {
  const channelCount = getChannelCount(input.shape);
  const shapes = design(channelCount, strides);
  const { filters } = shapes[shapes.length - 1];
  const keepsShape = filters === channelCount && [strides].flat().every((stride) => stride === 1);
  const downsample = scope.within('downsample');
  const shortcut = keepsShape
    ? input
    : chain(
        input,
        createUnbiasedConv({ filters, kernelSize: 1, strides }, downsample, 0),
        new BatchNorm(downsample.layer(1)),
      );
  return applyNormalizedConvs(input, scope, shapes, shortcut);
}

/** Options of {@link applyResidualStage}. */
export interface StageOptions {
  /** 0 to 3. Every stage but the first starts with a strided block. */
  stage: number;
  blockCount: number;
  design: BlockDesign;
  /** 2 by default. */
  strides?: PerAxis;
}

/** Applies one stage of a ResNet, named as in torchvision. */
export function applyResidualStage(
  input: tf.SymbolicTensor,
  scope: Scope,
  options: StageOptions,
): tf.SymbolicTensor {
  const { stage, blockCount, design, strides = 2 } = options;
  const stageScope = scope.within(`layer${stage + 1}`);
  return range(blockCount).reduce(
    (x, block) =>
      applyResidualBlock(x, stageScope.within(block), design, stage > 0 && block === 0 ? strides : 1),
    input,
  );
}

/** Applies one stage per entry of `depths`, each with twice the filters of the previous one. */
export function applyResidualStages(
  input: tf.SymbolicTensor,
  scope: Scope,
  depths: readonly number[],
  designBlock: (filters: number) => BlockDesign,
): tf.SymbolicTensor {
  const width = getChannelCount(input.shape);
  return depths.reduce(
    (x, blockCount, stage) =>
      applyResidualStage(x, scope, { stage, blockCount, design: designBlock(width * 2 ** stage) }),
    input,
  );
}

/** Averages a feature map over its spatial axes, with torchvision's layer name. */
export function applyGlobalPool(featureMap: tf.SymbolicTensor, scope: Scope): tf.SymbolicTensor {
  return chain(featureMap, new GlobalAveragePool(scope.layer('avgpool')));
}

/** Designs two convolutions of size 3 along every axis. */
export function designBasicBlock(filters: number): BlockDesign {
  return (_, strides) => [
    { filters, kernelSize: 3, strides },
    { filters, kernelSize: 3 },
  ];
}

/** Designs ResNet-50's block, which has its stride in the second convolution and outputs `4 * filters` channels. */
function designBottleneckBlock(filters: number): BlockDesign {
  return (_, strides) => [
    { filters, kernelSize: 1 },
    { filters, kernelSize: 3, strides },
    { filters: 4 * filters, kernelSize: 1 },
  ];
}

/** The structure of a 2-D ResNet. */
export interface ResNetArchitecture {
  /** The number of blocks in each stage. */
  depths: readonly number[];
  /** The channel count of the stem. */
  width: number;
  bottleneck?: boolean;
}

/** Applies torchvision's ResNet to [batch, height, width, 3], up to the feature map of its last stage. */
export function applyResNet(
  images: tf.SymbolicTensor,
  scope: Scope,
  { depths, width, bottleneck }: ResNetArchitecture,
): tf.SymbolicTensor {
  const stem = applyNormalizedConvs(images, scope, [{ filters: width, kernelSize: 7, strides: 2 }]);
  const pooled = chain(
    stem,
    new MaxPool({ size: 3, strides: 2, padding: 'same', ...scope.layer('maxpool') }),
  );
  return applyResidualStages(pooled, scope, depths, bottleneck ? designBottleneckBlock : designBasicBlock);
}
