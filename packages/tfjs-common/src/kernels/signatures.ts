import type * as tf from '@tensorflow/tfjs';
import type { AdamGroup, AdamParameter, AdamSettings, AdamWAttributes } from './adam';
import type { WindowAttributes } from './window';

/** Attributes of `MiConv`. */
export interface ConvAttributes extends WindowAttributes {
  relu: boolean;
  /** Declares that the filter is not trained, so a backend may cache it in a packed layout. */
  constantFilter?: boolean;
}

/** Attributes of `MiConvGrad`. */
export interface ConvGradAttributes extends WindowAttributes {
  /** Whether to return `dx`. */
  inputGradient: boolean;
  /** If false, `dBias` has shape `[0]`. True by default. */
  biasGradient?: boolean;
  /** If false, `dFilter` has shape `[0]`. True by default. */
  filterGradient?: boolean;
  /** Whether to return `dResidual`. Then `dx` is always returned, with shape `[0]` if `inputGradient` is false. */
  residual?: boolean;
}

/** Attributes of `MiBatchNorm`. */
export interface BatchNormAttributes {
  epsilon: number;
  relu: boolean;
}

/** Attributes of `MiBatchNormGrad`. */
export interface BatchNormGradAttributes {
  epsilon: number;
  /** Whether the forward pass computed `mean` and `variance` from `x`. */
  batchStatistics: boolean;
  /** Whether to return `dResidual`. */
  residual: boolean;
}

/** Attributes of `MiMaxPool` and `MiMaxPoolGrad`. Padding is excluded from the maximum. */
export interface PoolAttributes extends WindowAttributes {
  /** Window size per spatial axis. */
  size: number[];
}

/** Attributes of `MiDropout`. */
export interface DropoutAttributes {
  /** Drop probability in `[0, 1)`. */
  rate: number;
  /** A 32-bit integer; ignored if the `seeds` input is present. */
  seed: number;
  /** Index into the `seeds` input; 0 by default. */
  seedIndex?: number;
}

/** Coefficients of the weighted sum `oldWeight * a + newWeight * b`. */
export interface BlendCoefficients {
  oldWeight: number;
  newWeight: number;
}

/** Attributes of `MiSampleClips`. */
export interface SampleClipsAttributes {
  /** Width and height of every frame, in pixels. */
  size: number;
  /** The mean that is subtracted per RGB channel, on a scale of 0 to 1. */
  mean: number[];
  /** The standard deviation per RGB channel, on a scale of 0 to 1. */
  deviation: number[];
}

/** Inputs that repeat, named by a prefix and an index: `value0`, `value1` and so on. */
export type IndexedInputs<Prefix extends string, T = tf.Tensor> = Record<`${Prefix}${number}`, T>;

/**
 * The inputs, attributes and outputs of each fused kernel. Tensors are float32 with channels last, unless stated.
 * A `y` input of a gradient kernel is the forward output; for convolution and batch norm, pass it only after a ReLU.
 */
export interface FusedKernels<T = tf.Tensor> {
  /** `relu(conv(x, filter) + bias + residual)` on zero to three spatial axes; `filter` is `[...sizes, in, out]`. */
  MiConv: { inputs: { x: T; filter: T; bias?: T; residual?: T }; attributes: ConvAttributes; outputs: T };
  MiConvGrad: {
    inputs: { dy: T; x: T; filter: T; y?: T };
    attributes: ConvGradAttributes;
    outputs: [dFilter: T, dBias: T, dx?: T, dResidual?: T];
  };
  /**
   * `relu((x - mean) / sqrt(variance + epsilon) * scale + offset + residual)` per channel. Without `mean` and
   * `variance`, they are computed over all other axes of `x`; the variance is the biased one.
   */
  MiBatchNorm: {
    inputs: { x: T; scale: T; offset: T; residual?: T; mean?: T; variance?: T };
    attributes: BatchNormAttributes;
    outputs: [y: T, mean: T, variance: T];
  };
  MiBatchNormGrad: {
    inputs: { dy: T; x: T; scale: T; mean: T; variance: T; y?: T };
    attributes: BatchNormGradAttributes;
    outputs: [dx: T, dScale: T, dOffset: T, dResidual?: T];
  };
  /** Normalizes over the last axis. */
  MiLayerNorm: { inputs: { x: T; scale: T; offset: T }; attributes: { epsilon: number }; outputs: T };
  MiLayerNormGrad: {
    inputs: { dy: T; x: T; scale: T };
    attributes: { epsilon: number };
    outputs: [dx: T, dScale: T, dOffset: T];
  };
  MiMaxPool: { inputs: { x: T }; attributes: PoolAttributes; outputs: T };
  /** Among equal maxima, the first in row-major order receives the gradient. */
  MiMaxPoolGrad: { inputs: { dy: T; x: T; y: T }; attributes: PoolAttributes; outputs: T };
  /**
   * PyTorch's LSTM from a zero state. `gates` is the projected input, `[batch, steps, 4 * units]`, and `recurrent` is
   * `[units, 4 * units]`. `y` is `[batch, steps, units]`. The layout of `cache` is private to the backend.
   */
  MiLstm: { inputs: { gates: T; recurrent: T }; attributes: { reverse: boolean }; outputs: [y: T, cache: T] };
  MiLstmGrad: {
    inputs: { dy: T; cache: T; recurrent: T };
    attributes: { reverse: boolean };
    outputs: [dGates: T, dRecurrent: T];
  };
  /** PyTorch's GRU, with three gates per unit and otherwise as `MiLstm`. */
  MiGru: {
    inputs: { gates: T; recurrent: T; recurrentBias: T };
    attributes: { reverse: boolean };
    outputs: [y: T, cache: T];
  };
  MiGruGrad: {
    inputs: { dy: T; cache: T; recurrent: T };
    attributes: { reverse: boolean };
    outputs: [dGates: T, dRecurrent: T, dBias: T];
  };
  /** Scaled dot-product attention per head, on `[batch, steps, features]`. */
  MiAttention: { inputs: { query: T; key: T; value: T }; attributes: { heads: number }; outputs: T };
  MiAttentionGrad: {
    inputs: { dy: T; query: T; key: T; value: T };
    attributes: { heads: number };
    outputs: [dQuery: T, dKey: T, dValue: T];
  };
  /**
   * `-weights * sum(labels * logSoftmax(logits))` per row of `[batch, classCount]`, and its derivative by `logits`.
   * Only the GPU backend has it, where it saves the latency of many small dispatches.
   */
  MiCrossEntropy: {
    inputs: { logits: T; labels: T; weights: T };
    attributes: Record<string, never>;
    outputs: [losses: T, derivatives: T];
  };
  /**
   * Inverted dropout, which is also its own gradient. With the int32 vector `seeds`, the seed is `seeds[seedIndex]`,
   * so that a recorded step can vary its mask.
   */
  MiDropout: { inputs: { x: T; seeds?: T }; attributes: DropoutAttributes; outputs: T };
  /**
   * Decodes, warps and standardizes clips to `[batch, frameCount, size, size, 3]`. Example `i` reads `clip<i>`, int32
   * `[storedFrames, ceil(3 * size * size / 4)]`, with RGB bytes packed little-endian, at the frames in row `i` of the
   * int32 `frameIndices`, `[batch, frameCount]`.
   * Each row of `transforms`, `[batch, 8]`, is `a, b, c, d, e, f, gain, offset`. With `u, v` the
   * column and row minus `center = (size - 1) / 2`, a pixel is sampled bilinearly at column
   * `a u + b v + c size + center` and row `d u + e v + f size + center`, both clamped to the frame. The result is
   * `(clamp(gain * sample + offset, 0, 255) / 255 - mean) / deviation`.
   */
  MiSampleClips: {
    inputs: IndexedInputs<'clip', T> & { frameIndices: T; transforms: T };
    attributes: SampleClipsAttributes;
    outputs: T;
  };
  /** The weighted sum `keep * a + share * b`. */
  MiBlend: { inputs: { a: T; b: T }; attributes: { keep: number; share: number }; outputs: T };
  /** A weighted sum in place, on many running statistics. Call it through `updateStatistics`. */
  MiUpdateStatistics: {
    inputs: IndexedInputs<'running' | 'batch', T> & { guard?: T };
    attributes: { coefficients: BlendCoefficients[] };
    outputs: [];
  };
  /** One Adam update of one parameter. It overwrites an input unless another tensor shares its data. */
  MiAdam: {
    inputs: AdamParameter<T>;
    attributes: AdamSettings & AdamGroup;
    outputs: [value: T, firstMoment: T, secondMoment: T];
  };
  /** One in-place update of all parameters. Call it through `applyAdamW`, which copies shared data first. */
  MiAdamW: {
    inputs: IndexedInputs<keyof AdamParameter<T>, T> & { hyperparameters: T; guard?: T };
    attributes: AdamWAttributes;
    outputs: [];
  };
}

/** The name of a fused kernel, such as `'MiConv'`. */
export type FusedKernelName = keyof FusedKernels;
/** The named inputs of the fused kernel `Name`. Backends pass their own tensor type as `T`. */
export type FusedInputs<Name extends FusedKernelName, T = tf.Tensor> = FusedKernels<T>[Name]['inputs'];
/** The attributes of the fused kernel `Name`. */
export type FusedAttributes<Name extends FusedKernelName> = FusedKernels[Name]['attributes'];
/** The outputs of the fused kernel `Name`. Backends pass their own tensor type as `T`. */
export type FusedOutputs<Name extends FusedKernelName, T = tf.Tensor> = FusedKernels<T>[Name]['outputs'];
