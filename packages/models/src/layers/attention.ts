import { rule } from '@mi/core';
import * as tf from '@tensorflow/tfjs';
import { computeAttention } from '../ops/attention';
import { applyLinear } from '../ops/convolution';
import { type ForwardContext, getChannelCount, type LayerOptions, type LayerSettings, MiLayer } from './base';

/** Options of {@link SelfAttention}. */
export interface SelfAttentionOptions extends LayerOptions {
  /** The number of heads. It must divide the number of features. */
  heads: number;
}

/** Multi-head self-attention over [batch, time, features], as PyTorch's `MultiheadAttention` computes it. */
export class SelfAttention extends MiLayer<LayerSettings<SelfAttentionOptions>> {
  static className = 'MiSelfAttention';

  constructor(options: SelfAttentionOptions) {
    super('SelfAttention', options, { heads: rule.integer({ min: 1 }) });
  }

  protected override createParameters(shape: number[]): void {
    const { heads } = this.settings;
    const featureCount = getChannelCount(shape);
    const expected = `of shape [batch, time, a multiple of ${heads}]`;
    this.assertInputShape(shape.length === 2 && featureCount % heads === 0, expected, shape);
    for (const projection of ['query', 'key', 'value', 'output']) {
      this.addParameter(`${projection}.weight`, [featureCount, featureCount], {
        bound: 1 / Math.sqrt(featureCount),
      });
      this.addParameter(`${projection}.bias`, [featureCount], { constant: 0 });
    }
  }

  protected forward([x]: tf.Tensor[], context: ForwardContext): tf.Tensor {
    const applyProjection = (projection: string, input: tf.Tensor) => {
      const { filter, constantFilter } = this.getFilter(`${projection}.weight`, context);
      return applyLinear(input, filter, this.getParameter(`${projection}.bias`), { constantFilter });
    };
    const attended = computeAttention(
      applyProjection('query', x),
      applyProjection('key', x),
      applyProjection('value', x),
      this.settings.heads,
    );
    return applyProjection('output', attended);
  }
}

/** Adds a learned vector to each position, since attention is invariant to their order. */
export class PositionEmbedding extends MiLayer {
  static className = 'MiPositionEmbedding';

  constructor(options?: LayerOptions) {
    super('PositionEmbedding', options, {});
  }

  protected override createParameters(shape: number[]): void {
    this.addParameter('embedding', shape, { bound: 1 / Math.sqrt(getChannelCount(shape)) });
  }

  protected forward([x]: tf.Tensor[]): tf.Tensor {
    return tf.add(x, this.getParameter('embedding'));
  }
}
