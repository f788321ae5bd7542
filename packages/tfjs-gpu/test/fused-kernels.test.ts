import { computeWeightedCrossEntropy } from '@mi/models';
import * as tf from '@tensorflow/tfjs';
import { describe, expect, test } from 'vitest';
import { computeValueAndGradients, describeFusedKernels } from '../../tfjs-common/test/suite';
import { expectBackendsToAgree, hasTestAdapter, useTestBackend } from './support';

describe.skipIf(!hasTestAdapter)('GPU backend', () => {
  describeFusedKernels({ activateBackend: useTestBackend, caseCount: 6 });

  test.each([1, 2, 3, 4])('MiCrossEntropy matches stock operations at seed %i', async (seed) => {
    await useTestBackend();
    await expectBackendsToAgree(
      (sampler) => {
        const shape = seed === 1 ? [301, 27] : sampler.drawShape(2);
        const targets = {
          labels: tf.relu(sampler.drawTensor(shape)),
          labelWeights: tf.relu(sampler.drawTensor([shape[0]])),
        };
        // These logits overflow exp unless their maximum is subtracted.
        const logits = tf.mul(sampler.drawTensor(shape), seed === 2 ? 100 : 1);
        return computeValueAndGradients(
          (logits) => computeWeightedCrossEntropy({ logits }, targets),
          [logits],
        );
      },
      { seed },
    );
  });

  test('MiCrossEntropy propagates NaN, so that the trainer skips the update', async () => {
    await useTestBackend();
    const targets = { labels: tf.tensor([[1, 0]]), labelWeights: tf.ones([1]) };
    const losses = computeWeightedCrossEntropy({ logits: tf.tensor([[0, NaN]]) }, targets);
    expect(await losses.array()).toEqual([NaN]);
  });
});
