import { rule } from '@mi/core';
import * as tf from '@tensorflow/tfjs';
import { applyBatchNorm, applyLayerNorm, NORM_EPSILON } from '../ops/normalization';
import { updateRunningStatistics } from '../ops/updates';
import { type ForwardContext, getChannelCount, type LayerOptions, MiLayer } from './base';

/** Options of {@link BatchNorm}. */
export interface BatchNormOptions extends LayerOptions {
  /** Whether a ReLU follows. */
  relu?: boolean;
  /** The weight of each batch in the running statistics, as in PyTorch. 0.1 by default. */
  momentum?: number;
  /** Added to the variance. 1e-5 by default. */
  epsilon?: number;
}

/**
 * Batch normalization over every axis but the last, at any rank, so the frames of a clip share their statistics.
 * A second input is added before the ReLU. When frozen, it uses its running statistics and does not update them.
 */
export class BatchNorm extends MiLayer<{ relu: boolean; momentum: number; epsilon: number | undefined }> {
  static className = 'MiBatchNorm';

  constructor(options?: BatchNormOptions) {
    super('BatchNorm', options, {
      relu: rule.boolean().default(false),
      momentum: rule.number({ above: 0, max: 1 }).default(0.1),
      epsilon: rule.number({ above: 0 }).optional(),
    });
  }

  get epsilon(): number {
    return this.settings.epsilon ?? NORM_EPSILON;
  }

  /** Whether training uses the running statistics. Freezing a nested model marks only the weights. */
  get isFrozen(): boolean {
    return !this.trainable || !this.getParameter('weight').trainable;
  }

  protected override createParameters(inputShape: number[]): void {
    const shape = [getChannelCount(inputShape)];
    this.addParameter('weight', shape, { constant: 1 });
    this.addParameter('bias', shape, { constant: 0 });
    this.addParameter('running_mean', shape, { constant: 0 }, false);
    this.addParameter('running_var', shape, { constant: 1 }, false);
  }

  protected forward([x, residual]: tf.Tensor[], { training, statisticUpdates }: ForwardContext): tf.Tensor {
    const { relu, momentum } = this.settings;
    const attributes = { relu, epsilon: this.epsilon };
    const [scale, offset, mean, variance] = ['weight', 'bias', 'running_mean', 'running_var'].map((name) =>
      this.getParameter(name),
    );
    // One value per channel has no variance. This occurs for a batch of one at a small spatial size.
    const valueCount = x.size / scale.size;
    if (!training || this.isFrozen || valueCount === 1)
      return applyBatchNorm({ x, scale, offset, residual, mean, variance }, attributes)[0];

    const [y, batchMean, batchVariance] = applyBatchNorm({ x, scale, offset, residual }, attributes);
    const oldWeight = 1 - momentum;
    const updates = [
      { running: mean, batch: batchMean, oldWeight, newWeight: momentum },
      {
        running: variance,
        batch: batchVariance,
        oldWeight,
        newWeight: (momentum * valueCount) / (valueCount - 1),
      },
    ];
    if (statisticUpdates)
      statisticUpdates.push(...updates.map((update) => ({ ...update, batch: tf.keep(update.batch) })));
    else updateRunningStatistics(updates);
    return y;
  }
}

/** Normalization over the last axis. A second input is added first, as in a transformer. */
export class LayerNorm extends MiLayer {
  static className = 'MiLayerNorm';

  constructor(options?: LayerOptions) {
    super('LayerNorm', options, {});
  }

  protected override createParameters(inputShape: number[]): void {
    this.addParameter('weight', [getChannelCount(inputShape)], { constant: 1 });
    this.addParameter('bias', [getChannelCount(inputShape)], { constant: 0 });
  }

  protected forward([x, residual]: tf.Tensor[]): tf.Tensor {
    const input = residual ? tf.add(x, residual) : x;
    return applyLayerNorm(input, this.getParameter('weight'), this.getParameter('bias'));
  }
}
