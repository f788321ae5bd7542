import * as tf from '@tensorflow/tfjs';
import {
  AddRelu,
  Conv,
  Dense,
  Dropout,
  Gru,
  LayerNorm,
  Lstm,
  MaxPool,
  PositionEmbedding,
  SelfAttention,
} from '../layers';
import { getChannelCount } from '../layers/base';
import { chain, type Scope } from './scope';

/** The sizes that blocks on [batch, length, channels] share. */
export interface SequenceBlockOptions {
  /** The channel count of a block's first stage. Its output has four times as many. */
  width: number;
  /** Whether the block has dropout layers. */
  dropout: boolean;
}

const STAGE_INDICES = [0, 1, 2];
const BLOCK_DROPOUT_RATE = 0.2;
const DENSE_HEAD_DROPOUT_RATE = 0.5;
const ATTENTION_HEAD_COUNT = 4;

// FBCSP returns 24 features per frequency band for four classes.
const FEATURES_PER_TOKEN = 24;

function createDropoutLayers(
  rate: number,
  { dropout }: SequenceBlockOptions,
  scope: Scope,
  name: string,
): Dropout[] {
  return dropout ? [new Dropout({ rate, ...scope.layer(name) })] : [];
}

/**
 * Applies Figure 9a: three residual blocks of two causal convolutions, with dilations 1, 2 and 4.
 *
 * @param input [batch, length, channels].
 * @returns [batch, length, 4 * width].
 */
export function temporalBlocks(
  input: tf.SymbolicTensor,
  scope: Scope,
  options: SequenceBlockOptions,
): tf.SymbolicTensor {
  return STAGE_INDICES.reduce((x, stage) => {
    const block = scope.within(stage);
    const filters = options.width * 2 ** stage;
    const causal = { filters, kernelSize: 3, dilations: 2 ** stage, padding: 'causal', relu: true } as const;
    const layers = [1, 2].flatMap((index) => [
      new Conv({ ...causal, ...block.layer(`conv${index}`) }),
      ...createDropoutLayers(BLOCK_DROPOUT_RATE, options, block, `dropout${index}`),
    ]);
    const skip = chain(x, new Conv({ filters, kernelSize: 1, ...block.layer('skip') }));
    return chain([chain(x, ...layers), skip], new AddRelu(block.layer('sum')));
  }, input);
}

/**
 * Applies Figure 9b: three stages of convolution, ReLU and max pooling.
 *
 * @param input [batch, length, channels].
 * @returns [batch, ceil(length / 8), 4 * width].
 */
export function convolutionStages(
  input: tf.SymbolicTensor,
  scope: Scope,
  { width }: SequenceBlockOptions,
): tf.SymbolicTensor {
  const layers = STAGE_INDICES.flatMap((stage) => [
    new Conv({ filters: width * 2 ** stage, kernelSize: 3, relu: true, ...scope.layer(stage) }),
    new MaxPool({ size: 2, ...scope.within(stage).layer('pool') }),
  ]);
  return chain(input, ...layers);
}

/** Embeds each group of 24 consecutive features as one step of a sequence. */
export function embedBandTokens(
  input: tf.SymbolicTensor,
  scope: Scope,
  { width }: SequenceBlockOptions,
): tf.SymbolicTensor {
  const window = { kernelSize: FEATURES_PER_TOKEN, strides: FEATURES_PER_TOKEN, padding: 'cover' } as const;
  return chain(input, new Conv({ filters: 4 * width, ...window, ...scope.layer('embed') }));
}

/** Options of {@link applyRecurrentStack}. */
export interface RecurrentStackOptions {
  cell: 'lstm' | 'gru';
  units: number;
  bidirectional?: boolean;
  output?: 'sequence' | 'last';
}

/** Applies two recurrent layers to [batch, time, features]. */
export function applyRecurrentStack(
  input: tf.SymbolicTensor,
  scope: Scope,
  options: RecurrentStackOptions,
): tf.SymbolicTensor {
  const { cell, output, ...layerOptions } = options;
  const Layer = cell === 'lstm' ? Lstm : Gru;
  return chain(
    input,
    new Layer({ ...layerOptions, ...scope.layer(0) }),
    new Layer({ ...layerOptions, output, ...scope.layer(1) }),
  );
}

/**
 * Applies self-attention with four heads, a residual connection and layer norm.
 *
 * @param input [batch, length, features], with a multiple of 4 features.
 * @returns The same shape.
 */
export function attentionBlock(
  input: tf.SymbolicTensor,
  scope: Scope,
  options: SequenceBlockOptions,
): tf.SymbolicTensor {
  const attended = chain(
    input,
    new SelfAttention({ heads: ATTENTION_HEAD_COUNT, ...scope.layer('attention') }),
    ...createDropoutLayers(BLOCK_DROPOUT_RATE, options, scope, 'dropout1'),
  );
  return chain([attended, input], new LayerNorm(scope.layer('norm1')));
}

/** Applies a position embedding and two transformer encoder layers to [batch, length, features]. */
export function applyTransformerEncoder(
  input: tf.SymbolicTensor,
  scope: Scope,
  options: SequenceBlockOptions,
): tf.SymbolicTensor {
  const featureCount = getChannelCount(input.shape);
  return [scope.within(0), scope.within(1)].reduce(
    (x, block) => {
      const attended = attentionBlock(x, block, options);
      const transformed = chain(
        attended,
        new Dense({ units: 2 * featureCount, relu: true, ...block.layer('linear1') }),
        new Dense({ units: featureCount, ...block.layer('linear2') }),
        ...createDropoutLayers(BLOCK_DROPOUT_RATE, options, block, 'dropout2'),
      );
      return chain([transformed, attended], new LayerNorm(block.layer('norm2')));
    },
    chain(input, new PositionEmbedding(scope.layer('positions'))),
  );
}

/**
 * Flattens `input` and applies a dense layer with ReLU and dropout.
 *
 * @returns [batch, 4 * width].
 */
export function denseHead(
  input: tf.SymbolicTensor,
  scope: Scope,
  options: SequenceBlockOptions,
): tf.SymbolicTensor {
  return chain(
    input,
    ...(input.shape.length > 2 ? [tf.layers.flatten({ name: scope.layer('flatten').name })] : []),
    new Dense({ units: 4 * options.width, relu: true, ...scope.layer('dense') }),
    ...createDropoutLayers(DENSE_HEAD_DROPOUT_RATE, options, scope, 'dropout'),
  );
}
