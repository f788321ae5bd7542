import { Random } from '@mi/core';
import { useSimdBackend } from '@mi/tfjs-backend';
import * as tf from '@tensorflow/tfjs';
import { expect, onTestFinished } from 'vitest';
import { expectClose } from '../../../test/matchers';
import { useGpuBackend } from '../src';
import type { BackendConfiguration, GpuBackend } from '../src/backend/backend';

export { hasTestAdapter, isOnSwiftShader } from './adapter';

export function useTestBackend() {
  return useGpuBackend({ allowSoftwareAdapter: true });
}

export function getGpuBackend(): GpuBackend {
  return tf.findBackend('gpu') as GpuBackend;
}

/** Changes the backend's configuration until the running test ends. */
export function overrideConfiguration(overrides: Partial<BackendConfiguration>): void {
  const backend = getGpuBackend();
  const { configuration } = backend;
  backend.configure({ ...configuration, ...overrides });
  onTestFinished(() => backend.configure(configuration));
}

/** Seeded test inputs. */
export class Sampler {
  readonly #random: Random;

  constructor(seed: number) {
    this.#random = new Random(seed);
  }

  /** Returns an integer from `min` to `max`, inclusive. */
  drawInteger(min: number, max: number): number {
    return Math.floor(this.#random.uniform(min, max + 1));
  }

  /** Returns `rank` sizes. Half of them are multiples of 4, which take the vectorized code paths. */
  drawShape(rank: number): number[] {
    return Array.from({ length: rank }, () =>
      this.drawInteger(0, 1) ? 4 * this.drawInteger(1, 2) : this.drawInteger(1, 7),
    );
  }

  drawTensor(shape: number[]): tf.Tensor {
    return tf.tensor(
      Float32Array.from({ length: tf.util.sizeFromShape(shape) }, () => this.#random.normal()),
      shape,
    );
  }
}

/** Runs `compute` on the CPU backend and on the GPU backend with the same seed, and compares all results. */
export async function expectBackendsToAgree(
  compute: (sampler: Sampler) => tf.Tensor | tf.Tensor[],
  { seed = 1, tolerance = 1e-5 } = {},
): Promise<void> {
  const evaluate = async () => {
    const tensors = tf.tidy(() => [compute(new Sampler(seed))].flat());
    const results = await Promise.all(
      tensors.map(async (tensor) => ({ type: [tensor.dtype, tensor.shape], values: await tensor.data() })),
    );
    tf.dispose(tensors);
    return results;
  };
  await useSimdBackend({ threads: 1 });
  const expected = await evaluate();
  await tf.setBackend('gpu');
  const actual = await evaluate();
  expect(actual.map(({ type }) => type)).toEqual(expected.map(({ type }) => type));
  for (const [index, { values }] of actual.entries())
    expectClose(values, expected[index].values, {
      tolerance,
      scale: 'peak',
      label: `seed ${seed}, output ${index}`,
    });
}
