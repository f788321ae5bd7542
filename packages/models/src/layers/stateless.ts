import { childSeed, rule } from '@mi/core';
import * as tf from '@tensorflow/tfjs';
import { applyDropout } from '../ops/random';
import { type ForwardContext, getChannelCount, type LayerOptions, type LayerSettings, MiLayer } from './base';

/** Options of {@link Dropout}. */
export interface DropoutOptions extends LayerOptions {
  /** The fraction of values that are zeroed. */
  rate: number;
}

/** Options of {@link JoinFrames}. */
export interface JoinFramesOptions extends LayerOptions {
  frames: number;
}

/** Dropout with a new mask at each step, and the same masks for the same seed. */
export class Dropout extends MiLayer<LayerSettings<DropoutOptions>> {
  static className = 'MiDropout';
  #callCount = 0;

  constructor(options: DropoutOptions) {
    super('Dropout', options, { rate: rule.number({ min: 0, below: 1 }) });
  }

  protected forward([x]: tf.Tensor[], { training, dropoutSeeds }: ForwardContext): tf.Tensor {
    const { rate } = this.settings;
    if (!training || rate === 0) return x;
    return applyDropout(
      x,
      rate,
      dropoutSeeds?.get(this) ?? { value: childSeed(this.seed, this.#callCount++) },
    );
  }
}

/** The ReLU of the sum of two inputs, which ends a residual block. */
export class AddRelu extends MiLayer {
  static className = 'MiAddRelu';

  constructor(options?: LayerOptions) {
    super('AddRelu', options, {});
  }

  protected forward([x, residual]: tf.Tensor[]): tf.Tensor {
    return tf.relu(tf.add(x, residual));
  }
}

/** The mean over all axes between the batch and the channels: over space, or over time. */
export class GlobalAveragePool extends MiLayer {
  static className = 'MiGlobalAveragePool';

  constructor(options?: LayerOptions) {
    super('GlobalAveragePool', options, {});
  }

  protected override inferExampleShape(shape: number[]): number[] {
    return [getChannelCount(shape)];
  }

  protected forward([x]: tf.Tensor[]): tf.Tensor {
    return tf.mean(tf.reshape(x, [x.shape[0], -1, getChannelCount(x.shape)]), 1);
  }
}

/** Reshapes [batch, frames, ...] to [batch * frames, ...], so that the next layers process each frame separately. */
export class SplitFrames extends MiLayer {
  static className = 'MiSplitFrames';

  constructor(options?: LayerOptions) {
    super('SplitFrames', options, {});
  }

  protected override inferExampleShape(shape: number[]): number[] {
    return shape.slice(1);
  }

  protected forward([x]: tf.Tensor[]): tf.Tensor {
    return tf.reshape(x, [-1, ...x.shape.slice(2)]);
  }
}

/** The inverse of {@link SplitFrames}. */
export class JoinFrames extends MiLayer<LayerSettings<JoinFramesOptions>> {
  static className = 'MiJoinFrames';

  constructor(options: JoinFramesOptions) {
    super('JoinFrames', options, { frames: rule.integer({ min: 1 }) });
  }

  protected override inferExampleShape(shape: number[]): number[] {
    return [this.settings.frames, ...shape];
  }

  protected forward([x]: tf.Tensor[]): tf.Tensor {
    return tf.reshape(x, [-1, ...this.inferExampleShape(x.shape.slice(1))]);
  }
}

/** Options of {@link AmplifyMotion}. */
export interface AmplifyMotionOptions extends LayerOptions {
  /** 2 by default. */
  gain?: number;
}

/** Maps a clip x, [batch, frames, ...], to x + gain (x - its mean frame), which emphasizes moving objects. */
export class AmplifyMotion extends MiLayer<LayerSettings<AmplifyMotionOptions>> {
  static className = 'MiAmplifyMotion';

  constructor(options?: AmplifyMotionOptions) {
    super('AmplifyMotion', options, { gain: rule.number({ min: 0 }).default(2) });
  }

  protected forward([x]: tf.Tensor[]): tf.Tensor {
    const { gain } = this.settings;
    const frames = tf.reshape(x, [...x.shape.slice(0, 2), -1]);
    return tf.reshape(tf.sub(tf.mul(frames, 1 + gain), tf.mul(tf.mean(frames, 1, true), gain)), x.shape);
  }
}

/** Options of {@link Activation}. */
export interface ActivationOptions extends LayerOptions {
  /** `'safeLog'` is ln max(x, 1e-6). */
  function: 'elu' | 'square' | 'safeLog';
}

/** An element-wise function. */
export class Activation extends MiLayer<LayerSettings<ActivationOptions>> {
  static className = 'MiActivation';
  /** The lower bound on the argument of `'safeLog'`. */
  static readonly MIN_LOG_INPUT = 1e-6;

  constructor(options: ActivationOptions) {
    super('Activation', options, { function: rule.oneOf(['elu', 'square', 'safeLog']) });
  }

  protected forward([x]: tf.Tensor[]): tf.Tensor {
    if (this.settings.function === 'elu') return tf.elu(x);
    if (this.settings.function === 'square') return tf.square(x);
    return tf.log(tf.add(tf.relu(tf.sub(x, Activation.MIN_LOG_INPUT)), Activation.MIN_LOG_INPUT));
  }
}
