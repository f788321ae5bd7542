import { countElements, type Random } from '@mi/core';
import * as tf from '@tensorflow/tfjs';
import { expect } from 'vitest';
import { expectClose } from '../../../../test/matchers';

/** A tensor's contents on the host. */
export interface TensorValues {
  shape: number[];
  dtype: string;
  values: Float32Array;
}

export type Program = () => tf.Tensor | tf.Tensor[];

/** Draws values uniformly from [-1, 1). */
export function drawTensor(random: Random, shape: number[]): tf.Tensor {
  return tf.tensor(
    new Float32Array(countElements(shape)).map(() => random.uniform(-1, 1)),
    shape,
  );
}

/** Draws an integer from `min` to `max`, inclusive. */
export function drawInteger(random: Random, min: number, max: number): number {
  return min + random.integer(max - min + 1);
}

export function drawItem<Item>(random: Random, items: readonly Item[]): Item {
  return items[random.integer(items.length)];
}

export function drawBoolean(random: Random): boolean {
  return random.integer(2) === 1;
}

export function drawShape(random: Random, rank: number, maxSize = 6): number[] {
  return Array.from({ length: rank }, () => drawInteger(random, 1, maxSize));
}

/** Returns a fixed, non-uniform gradient for the output `y`. */
export function createOutputGradient({ shape, size }: tf.Tensor): tf.Tensor {
  return tf.tensor(
    new Float32Array(size).map((_, index) => Math.sin(1 + 7 * index)),
    shape,
  );
}

/** Returns the output of `forward`, then the gradient of each input for {@link createOutputGradient}. */
export function computeValueAndGradients(
  forward: (...inputs: any[]) => tf.Tensor,
  inputs: tf.Tensor[],
): tf.Tensor[] {
  const { value, grads } = tf.valueAndGrads(forward)(inputs, createOutputGradient(forward(...inputs)));
  return [value, ...grads];
}

/** Runs each program on the active backend, and reads its results. */
export async function evaluatePrograms(programs: Program[]): Promise<TensorValues[][]> {
  const results: TensorValues[][] = [];
  for (const program of programs) {
    const outputs = tf.tidy(() => [program()].flat());
    const data = await Promise.all(outputs.map((output) => output.data()));
    results.push(
      outputs.map(({ shape, dtype }, index) => ({ shape, dtype, values: Float32Array.from(data[index]) })),
    );
    tf.dispose(outputs);
  }
  return results;
}

/** Compares the results of programs. `tolerance` is relative to each output's largest magnitude, or to 1 if that is less. */
export function expectResultsClose(
  actual: TensorValues[][],
  expected: TensorValues[][],
  tolerance = 2e-5,
): void {
  const getTypes = (outputs: TensorValues[]) => outputs.map(({ shape, dtype }) => ({ shape, dtype }));
  expect(actual.map(getTypes)).toEqual(expected.map(getTypes));
  for (const [programIndex, outputs] of expected.entries()) {
    for (const [outputIndex, { values }] of outputs.entries()) {
      const scale = values.some((value) => Number.isFinite(value) && Math.abs(value) > 1)
        ? 'peak'
        : 'absolute';
      const label = `program ${programIndex}, output ${outputIndex}`;
      expectClose(actual[programIndex][outputIndex].values, values, { tolerance, scale, label });
    }
  }
}
