import { range } from '@mi/core';
import * as tf from '@tensorflow/tfjs';
import { beforeAll, describe, expect, test } from 'vitest';
import { createTrainer, Dense, type TrainerOptions, tcnCnn } from '../src';
import { isBuiltInLayer } from '../src/layers/register';
import { useBackend } from './support';

/** Multiplies its input by a JavaScript number. */
class Gain extends tf.layers.Layer {
  static className = 'Gain';
  gain = 1;

  override call(inputs: tf.Tensor | tf.Tensor[]): tf.Tensor {
    return tf.mul([inputs].flat()[0], this.gain);
  }
}

const createNetwork = (...layers: tf.layers.Layer[]) =>
  tf.sequential({ layers: [new Dense({ units: 2, inputShape: [1] }), ...layers] });

/** Returns the losses before and after `changeState`, which is called once a step could have been recorded. */
async function computeLossesBeforeAndAfter(
  network: tf.LayersModel,
  options: TrainerOptions,
  changeState: () => void,
) {
  using trainer = createTrainer(network, { learningRate: 0, ...options });
  let lossBefore = 0;
  for (const _ of range(5)) lossBefore = await trainer.step([[1]], [0]);
  changeState();
  return [lossBefore, await trainer.step([[1]], [0])];
}

describe('Trainer.step on a backend that replays', () => {
  beforeAll(() => useBackend('simd'));

  test('reads the current value of a number that an objective captures', async () => {
    let weight = 1;
    const [lossBefore, lossAfter] = await computeLossesBeforeAndAfter(
      createNetwork(),
      { objective: ({ logits }) => tf.mul(tf.sum(tf.square(logits), 1), weight) },
      () => {
        weight = 3;
      },
    );
    expect(lossAfter / lossBefore).toBeCloseTo(3);
  });

  test('reads the current value of a field of a custom layer', async () => {
    const layer = new Gain({});
    const [, lossAfter] = await computeLossesBeforeAndAfter(createNetwork(layer), {}, () => {
      layer.gain = 0;
    });
    expect(lossAfter).toBeCloseTo(Math.LN2);
  });
});

describe('isBuiltInLayer', () => {
  test('is true for the layers of this package and of TensorFlow.js', () => {
    const recurrent = tf.layers.bidirectional({ layer: tf.layers.lstm({ units: 1 }) });
    expect([tcnCnn({ width: 2 }), createNetwork(tf.layers.reLU()), recurrent].every(isBuiltInLayer)).toBe(
      true,
    );
  });

  test('is false for a subclass, and for a custom layer inside a wrapper', () => {
    const layers = [
      new (class extends Dense {})({ units: 1 }),
      tf.layers.timeDistributed({ layer: new Gain({}) }),
    ];
    expect(layers.map(isBuiltInLayer)).toEqual([false, false]);
  });
});
