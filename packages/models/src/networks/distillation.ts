import { MiError, readOptions, rule } from '@mi/core';
import * as tf from '@tensorflow/tfjs';
import { detectResNetArchitecture, readResNetWeights, uploadBackboneWeights } from '../files/resnet-weights';
import {
  AmplifyMotion,
  BatchNorm,
  Conv,
  Dense,
  Dropout,
  GlobalAveragePool,
  JoinFrames,
  MaxPool,
  SplitFrames,
} from '../layers';
import { buildWithRollback } from '../weights';
import { applyResNet, RESNET_18_DEPTHS, type ResNetArchitecture } from './residual-blocks';
import { chain, createNetworkRules, defineNetwork, type NetworkOptions, type Scope } from './scope';
import { applyRecurrentStack } from './sequence-blocks';
import { createVideoRules, type VideoModelOptions } from './video';

/** Options of {@link createVideoStudent}. */
export interface VideoStudentOptions extends VideoModelOptions {
  /**
   * A ResNet as a safetensors file, such as `loadPretrainedWeights` returns. The backbone takes its architecture,
   * width and weights, and its batch norm layers are frozen. By default, a ResNet-18 is initialized randomly.
   */
  pretrained?: Uint8Array | ArrayBuffer;
  /** Amplifies each frame's difference from the clip's mean frame, which suits a fixed camera. False by default. */
  motion?: boolean;
}

/** Options of {@link createSignalTeacher}. */
export interface SignalTeacherOptions extends NetworkOptions {
  /** The number of time steps. 16 by default. */
  frames?: number;
  /** The number of signal channels. */
  channels: number;
  /** The number of features per time step. 128 by default. */
  width?: number;
}

/** The Hugging Face model from which a full-width student starts by default. */
export const DEFAULT_PRETRAINED_MODEL = 'timm/resnet18.tv_in1k';

const BACKBONE_STAGE_COUNT = 3;
const DROPOUT_RATE = 0.2;
// A larger feature map is pooled to this size, which bounds the dense layer. Frames of 112 pixels give exactly 7.
const MAX_FEATURE_MAP_SIZE = 7;

/** Embeds each frame's feature map without averaging over space, so that left and right stay distinct. */
function applySpatialHead(featureMap: tf.SymbolicTensor, scope: Scope, units: number): tf.SymbolicTensor {
  const poolSize = Math.ceil((featureMap.shape[1] as number) / MAX_FEATURE_MAP_SIZE);
  return chain(
    featureMap,
    ...(poolSize > 1 ? [new MaxPool({ size: poolSize, ...scope.layer('pool') })] : []),
    new BatchNorm(scope.layer('norm')),
    tf.layers.flatten({ name: scope.layer('flatten').name }),
    new Dropout({ rate: DROPOUT_RATE, ...scope.layer('dropout') }),
    new Dense({ units, ...scope.layer('embed') }),
  );
}

/**
 * Builds a video network for small training sets: the first three stages of a ResNet on each frame, a head that keeps
 * spatial position, a two-layer BiLSTM, and the mean over time. Its features are [batch, frames, 8 * width].
 *
 * @returns A network that maps [batch, frames, size, size, 3] to logits. The ResNet is its part `'backbone'`.
 * @throws `INVALID_FILE` if `pretrained` is not a ResNet; `SHAPE_MISMATCH` for an unsupported variant of one;
 * `INVALID_OPTION` if `width` differs from that of `pretrained`.
 */
export function createVideoStudent(options?: VideoStudentOptions): tf.LayersModel {
  const functionName = 'createVideoStudent';
  const { frames, size, width, pretrained, motion, ...networkOptions } = readOptions(functionName, options, {
    ...createVideoRules(),
    pretrained: rule.required<Uint8Array | ArrayBuffer>().optional(),
    motion: rule.boolean().default(false),
  });
  const weights = pretrained && readResNetWeights(functionName, 'pretrained', pretrained);
  const architecture: ResNetArchitecture = weights
    ? detectResNetArchitecture(weights)
    : { depths: RESNET_18_DEPTHS, width };
  if (options?.width !== undefined && width !== architecture.width) {
    const message = `width (${width}) conflicts with the width of pretrained (${architecture.width})`;
    throw new MiError('INVALID_OPTION', functionName, message);
  }
  const backbone = { ...architecture, depths: architecture.depths.slice(0, BACKBONE_STAGE_COUNT) };

  return buildWithRollback(() => {
    const network = defineNetwork('VideoStudent', [frames, size, size, 3], networkOptions, (clip, scope) => {
      const images = chain(
        clip,
        ...(motion ? [new AmplifyMotion(scope.layer('motion'))] : []),
        new SplitFrames(scope.layer('split')),
      );
      const featureMap = applyResNet(images, scope.within('backbone'), backbone);
      const embeddings = applySpatialHead(featureMap, scope.within('head'), 8 * backbone.width);
      const sequence = chain(embeddings, new JoinFrames({ frames, ...scope.layer('join') }));
      const lstmOptions = { cell: 'lstm', units: 4 * backbone.width, bidirectional: true } as const;
      return chain(
        applyRecurrentStack(sequence, scope.within('lstm'), lstmOptions),
        new GlobalAveragePool(scope.layer('pool')),
      );
    });
    if (weights === undefined) return network;
    uploadBackboneWeights(functionName, network, weights);
    // Statistics of small batches of correlated frames would degrade the pretrained features.
    for (const layer of network.layers)
      if (layer instanceof BatchNorm && layer.name.startsWith('backbone.')) layer.trainable = false;
    return network;
  });
}

/**
 * Builds a teacher for a multichannel signal that is sampled at the student's frame times: three convolutions over
 * time with batch norm, ReLU and dropout, then the mean over time. Its features are [batch, frames, width].
 *
 * @returns A network that maps standardized [batch, frames, channels] to logits.
 * @throws `INVALID_OPTION`; `UNKNOWN_OPTION`.
 */
export function createSignalTeacher(options: SignalTeacherOptions): tf.LayersModel {
  const { frames, channels, width, ...networkOptions } = readOptions('createSignalTeacher', options, {
    ...createNetworkRules(),
    frames: rule.integer({ min: 1, max: 100_000 }).default(16),
    channels: rule.integer({ min: 1, max: 100_000 }),
    width: rule.integer({ min: 1, max: 4096 }).default(128),
  });
  return defineNetwork('SignalTeacher', [frames, channels], networkOptions, (signal, scope) => {
    const layers = [1, 2, 3].flatMap((index) => [
      new Conv({ filters: width, kernelSize: 3, bias: false, ...scope.layer(`conv${index}`) }),
      new BatchNorm({ relu: true, ...scope.layer(`bn${index}`) }),
      new Dropout({ rate: DROPOUT_RATE, ...scope.layer(`dropout${index}`) }),
    ]);
    return chain(signal, ...layers, new GlobalAveragePool(scope.layer('pool')));
  });
}
