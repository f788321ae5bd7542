import { rule } from '@mi/core';
import type { PoolAttributes } from '@mi/tfjs-common';
import type * as tf from '@tensorflow/tfjs';
import { applyAveragePool, applyMaxPool } from '../ops/pooling';
import { getChannelCount, type LayerOptions, type LayerSettings, MiLayer } from './base';
import { createPaddingRule, createPerAxisRule, type Padding, type PerAxis, WindowLayer } from './window';

/** Options of {@link MaxPool}. */
export interface MaxPoolOptions extends LayerOptions {
  size: PerAxis;
  /** The size by default. */
  strides?: PerAxis;
  /** `'cover'` by default. */
  padding?: Padding;
}

/** Options of {@link AveragePool}. */
export interface AveragePoolOptions extends LayerOptions {
  size: number;
  /** The size by default. */
  stride?: number;
}

/** Max pooling in one to three dimensions, by the rank of its input. */
export class MaxPool extends WindowLayer<LayerSettings<MaxPoolOptions>> {
  static className = 'MiMaxPool';

  constructor(options: MaxPoolOptions) {
    super('MaxPool', options, {
      size: createPerAxisRule(),
      strides: createPerAxisRule().default(options?.size),
      padding: createPaddingRule('cover'),
    });
  }

  /** Returns the kernel attributes for an input of `shape`, which includes the batch axis. */
  getAttributes(shape: tf.Shape): PoolAttributes {
    const spatialShape = shape.slice(1, -1) as number[];
    return { ...this.getWindow(spatialShape), size: this.getExtents(spatialShape) };
  }

  protected getExtents(spatialShape: number[]): number[] {
    return this.expandPerAxis('size', this.settings.size, spatialShape);
  }

  protected override inferExampleShape(shape: number[]): number[] {
    return [...this.inferSpatialShape(shape), getChannelCount(shape)];
  }

  protected forward([x]: tf.Tensor[]): tf.Tensor {
    return applyMaxPool(x, this.getAttributes(x.shape));
  }
}

/** Average pooling over the time axis of [batch, time, channels], without padding. */
export class AveragePool extends MiLayer<LayerSettings<AveragePoolOptions>> {
  static className = 'MiAveragePool';

  constructor(options: AveragePoolOptions) {
    super('AveragePool', options, {
      size: rule.integer({ min: 1 }),
      stride: rule.integer({ min: 1 }).default(options?.size),
    });
  }

  protected override inferExampleShape(shape: number[]): number[] {
    const { size, stride } = this.settings;
    this.assertInputShape(
      shape.length === 2 && shape[0] >= size,
      `of shape [batch, at least ${size}, channels]`,
      shape,
    );
    return shape.with(0, Math.floor((shape[0] - size) / stride) + 1);
  }

  protected forward([x]: tf.Tensor[]): tf.Tensor {
    return applyAveragePool(x, this.settings.size, this.settings.stride);
  }
}
