// Shared by the tests in Node, in a child process and in Chromium.
import { Random, range } from '@mi/core';
import { createTrainer } from '@mi/models';
import * as tf from '@tensorflow/tfjs';

const BATCH_SIZE = 4;

/**
 * Trains `network` on a new seeded batch per step, with a decreasing learning rate, and disposes it.
 * @returns The loss of each step. From the third on, steps are replayed.
 */
export async function trainOnRandomBatches(
  network: tf.LayersModel,
  stepCount: number,
  learningRate = 1e-3,
): Promise<number[]> {
  const random = new Random(3);
  const trainer = createTrainer(network, { optimizer: 'adamw' });
  const shape = [BATCH_SIZE, ...(network.inputs[0].shape.slice(1) as number[])];
  const losses: number[] = [];
  try {
    for (const step of range(stepCount)) {
      trainer.learningRate = learningRate / (step + 1);
      const data = Float32Array.from({ length: tf.util.sizeFromShape(shape) }, () => random.normal());
      losses.push(
        await trainer.step(
          { data, shape },
          range(BATCH_SIZE).map((row) => (row + step) % 3),
        ),
      );
    }
    return losses;
  } finally {
    trainer.dispose();
    network.dispose();
  }
}
