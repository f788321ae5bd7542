import { rule } from '@mi/core';
import type * as tf from '@tensorflow/tfjs';
import { applyLinear } from '../ops/convolution';
import { type ForwardContext, getChannelCount, type LayerOptions, type LayerSettings, MiLayer } from './base';

/** Options of {@link Dense}. */
export interface DenseLayerOptions extends LayerOptions {
  units: number;
  /** Whether a ReLU follows. */
  relu?: boolean;
  /** `'default'` is PyTorch's. */
  initializer?: 'default' | 'zeros';
}

/** A fully connected layer over the last axis. */
export class Dense extends MiLayer<LayerSettings<DenseLayerOptions>> {
  static className = 'MiDense';

  constructor(options: DenseLayerOptions) {
    super('Dense', options, {
      units: rule.integer({ min: 1 }),
      relu: rule.boolean().default(false),
      initializer: rule.oneOf(['default', 'zeros']).default('default'),
    });
  }

  protected override inferExampleShape(shape: number[]): number[] {
    return shape.with(-1, this.settings.units);
  }

  protected override createParameters(shape: number[]): void {
    const { units, initializer } = this.settings;
    const initialization =
      initializer === 'zeros' ? { constant: 0 } : { bound: 1 / Math.sqrt(getChannelCount(shape)) };
    this.addParameter('weight', [getChannelCount(shape), units], initialization);
    this.addParameter('bias', [units], initialization);
  }

  protected forward([x]: tf.Tensor[], context: ForwardContext): tf.Tensor {
    const { filter, constantFilter } = this.getFilter('weight', context);
    const attributes = { relu: this.settings.relu, isFirstLayer: this.isFirstLayer, constantFilter };
    return applyLinear(x, filter, this.getParameter('bias'), attributes);
  }
}
