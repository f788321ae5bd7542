import { countElements, rule } from '@mi/core';
import * as tf from '@tensorflow/tfjs';
import { applyConvolution, type ConvolutionAttributes } from '../ops/convolution';
import { type ForwardContext, getChannelCount, type LayerOptions, type LayerSettings } from './base';
import { createPaddingRule, createPerAxisRule, type Padding, type PerAxis, WindowLayer } from './window';

/** Options of {@link Conv}. */
export interface ConvOptions extends LayerOptions {
  filters: number;
  kernelSize: PerAxis;
  /** 1 by default. */
  strides?: PerAxis;
  /** 1 by default. */
  dilations?: PerAxis;
  /** `'same'` by default. */
  padding?: Padding;
  /** True by default. */
  bias?: boolean;
  /** Whether a ReLU follows. */
  relu?: boolean;
  /** `'default'` is PyTorch's; `'he'` has the variance of torchvision's ResNets; `'glorot'` is Xavier uniform. */
  initializer?: 'default' | 'he' | 'glorot';
  /** Whether each input channel has its own filters. `filters` must then be a multiple of the channel count. */
  depthwise?: boolean;
  /** Scales each filter down to at most this Euclidean norm in the forward pass. No limit by default. */
  maxNorm?: number;
}

// These are left undefined by default, so that they are absent from saved models that do not use them.
type OptionalKeys = 'depthwise' | 'maxNorm';
type ConvSettings = LayerSettings<Omit<ConvOptions, OptionalKeys>> & {
  [Key in OptionalKeys]: ConvOptions[Key];
};

/** A 1-D, 2-D or 3-D convolution, by the rank of its input. It trains with any padding and dilation. */
export class Conv extends WindowLayer<ConvSettings> {
  static className = 'MiConv';
  #channelCount = 0;

  constructor(options: ConvOptions) {
    super('Conv', options, {
      filters: rule.integer({ min: 1 }),
      kernelSize: createPerAxisRule(),
      strides: createPerAxisRule().default(1),
      dilations: createPerAxisRule().default(1),
      padding: createPaddingRule('same'),
      bias: rule.boolean().default(true),
      relu: rule.boolean().default(false),
      initializer: rule.oneOf(['default', 'he', 'glorot']).default('default'),
      depthwise: rule.boolean().optional(),
      maxNorm: rule.number({ above: 0 }).optional(),
    });
  }

  /** Returns the kernel attributes for an input of `shape`, which includes the batch axis. */
  getAttributes(shape: tf.Shape): ConvolutionAttributes {
    const spatialShape = shape.slice(1, -1) as number[];
    const dilations = this.expandPerAxis('dilations', this.settings.dilations, spatialShape);
    return {
      ...this.getWindow(spatialShape),
      dilations,
      relu: this.settings.relu,
      isFirstLayer: this.isFirstLayer,
    };
  }

  protected getExtents(spatialShape: number[]): number[] {
    const dilations = this.expandPerAxis('dilations', this.settings.dilations, spatialShape);
    const kernelShape = this.expandPerAxis('kernelSize', this.settings.kernelSize, spatialShape);
    return kernelShape.map((count, axis) => (count - 1) * dilations[axis] + 1);
  }

  protected override inferExampleShape(shape: number[]): number[] {
    return [...this.inferSpatialShape(shape), this.settings.filters];
  }

  /** Computes the dense filter, [...kernelShape, in, out], and the bias if there is one. Call it inside `tf.tidy`. */
  computeFilterAndBias(): [filter: tf.Tensor, bias?: tf.Tensor] {
    const { depthwise, maxNorm, filters } = this.settings;
    let filter: tf.Tensor = this.getParameter('weight');
    const { shape } = filter;
    if (maxNorm !== undefined) {
      const columns = tf.reshape(filter, [-1, filters]);
      const squaredNorms = tf.mul(tf.sum(tf.square(columns), 0), maxNorm ** -2);
      filter = tf.reshape(tf.mul(columns, tf.rsqrt(tf.add(tf.relu(tf.sub(squaredNorms, 1)), 1))), shape);
    }
    // Depthwise layers are narrow, so a block-diagonal filter on the dense kernels is faster than a depthwise kernel.
    if (depthwise) {
      const mask = new Float32Array(this.#channelCount * filters);
      const multiplier = filters / this.#channelCount;
      for (let channel = 0; channel < this.#channelCount; channel++)
        mask.fill(1, channel * (filters + multiplier), channel * (filters + multiplier) + multiplier);
      const blocks = tf.mul(
        tf.reshape(filter, [-1, 1, filters]),
        tf.tensor(mask, [this.#channelCount, filters]),
      );
      filter = tf.reshape(blocks, shape.with(-2, this.#channelCount));
    }
    return this.settings.bias ? [filter, this.getParameter('bias')] : [filter];
  }

  protected override createParameters(shape: number[]): void {
    const { filters, kernelSize, bias, initializer, depthwise } = this.settings;
    this.#channelCount = getChannelCount(shape);
    if (depthwise)
      this.assertInputShape(filters % this.#channelCount === 0, `whose channels divide ${filters}`, shape);
    const kernelShape = this.expandPerAxis('kernelSize', kernelSize, this.inferSpatialShape(shape));
    const inputChannelCount = depthwise ? 1 : this.#channelCount;
    const [fanIn, fanOut] = [inputChannelCount, filters].map((count) => countElements(kernelShape) * count);
    const bounds = {
      default: 1 / Math.sqrt(fanIn),
      he: Math.sqrt(6 / fanOut),
      glorot: Math.sqrt(6 / (fanIn + fanOut)),
    };
    this.addParameter('weight', [...kernelShape, inputChannelCount, filters], { bound: bounds[initializer] });
    if (bias) this.addParameter('bias', [filters], { bound: bounds.default });
  }

  protected forward([x]: tf.Tensor[], { getConstants }: ForwardContext): tf.Tensor {
    const copyWeights = () => this.computeFilterAndBias().map((weight) => tf.mul(weight as tf.Tensor, 1));
    const [filter, bias] = getConstants?.(this, copyWeights) ?? this.computeFilterAndBias();
    return applyConvolution(
      { x, filter, bias },
      { ...this.getAttributes(x.shape), constantFilter: !!getConstants },
    );
  }
}

/**
 * ShallowConvNet's first layer on [batch, time, channels]: `filters` temporal filters on each channel, then `filters`
 * spatial filters across all of their outputs. The two are multiplied into one convolution. `bias` is the temporal one.
 */
export class SpatioTemporalConv extends Conv {
  static override className = 'MiSpatioTemporalConv';

  override computeFilterAndBias(): [filter: tf.Tensor, bias?: tf.Tensor] {
    const { filters, bias } = this.settings;
    const spatial = this.getParameter('spatial_weight');
    const applySpatialFilters = (temporal: tf.Tensor) =>
      tf.reshape(
        tf.matMul(tf.reshape(temporal, [-1, filters]), tf.reshape(spatial, [filters, -1])),
        spatial.shape.with(0, -1),
      );
    const filter = applySpatialFilters(this.getParameter('temporal_weight'));
    return bias
      ? [filter, tf.sum(applySpatialFilters(this.getParameter('temporal_bias')), [0, 1])]
      : [filter];
  }

  protected override createParameters(shape: number[]): void {
    const { filters, kernelSize, bias } = this.settings;
    this.assertInputShape(shape.length === 2, 'of shape [batch, time, channels]', shape);
    const [tapCount] = this.expandPerAxis('kernelSize', kernelSize, this.inferSpatialShape(shape));
    const channelCount = getChannelCount(shape);
    // Glorot's bounds for the two separate convolutions.
    this.addParameter('temporal_weight', [tapCount, filters], {
      bound: Math.sqrt(6 / (tapCount * (1 + filters))),
    });
    if (bias) this.addParameter('temporal_bias', [filters], { constant: 0 });
    this.addParameter('spatial_weight', [filters, channelCount, filters], {
      bound: Math.sqrt(3 / (channelCount * filters)),
    });
  }
}
