import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { countElements, type Dense, Random, range } from '@mi/core';
import { useSimdBackend } from '@mi/tfjs-backend';
import * as tf from '@tensorflow/tfjs';
import { expectClose } from '../../../test/matchers';
import { readWeights, type Weights, writeWeights } from '../src';
import { decodeSafetensors, encodeSafetensors } from '../src/files/safetensors';

export const getFixturePath = (name: string) => join(import.meta.dirname, 'fixtures', name);

/** `cpu` runs the composed operations, and `simd` the fused ones. */
export const BACKENDS = ['cpu', 'simd'] as const;

export async function useBackend(name: (typeof BACKENDS)[number]): Promise<void> {
  await (name === 'cpu' ? tf.setBackend('cpu') : useSimdBackend());
}

export function createRandomArray(shape: number[], seed = 1): Dense<Float32Array> {
  const random = new Random(seed);
  return { data: Float32Array.from({ length: countElements(shape) }, () => random.normal()), shape };
}

export function createRandomPixels(shape: number[], seed = 1): Dense<Uint8Array> {
  const random = new Random(seed);
  return { data: Uint8Array.from({ length: countElements(shape) }, () => random.integer(256)), shape };
}

export const toTensor = ({ data, shape }: Dense<Float32Array>) => tf.tensor(data, shape);

/** Creates random examples for `network`, with labels that cycle through its classes. */
export function createRandomExamples(network: tf.LayersModel, exampleCount: number, seed = 1) {
  const classCount = network.outputs[0].shape[1] as number;
  return {
    inputs: createRandomArray([exampleCount, ...(network.inputs[0].shape.slice(1) as number[])], seed),
    labels: range(exampleCount).map((index) => index % classCount),
  };
}

/** Adds noise to biases, gains and running statistics, whose initial values of 0 and 1 would hide errors. */
export async function perturbWeights(network: tf.LayersModel): Promise<tf.LayersModel> {
  const random = new Random();
  const weights = await readWeights(network);
  for (const { data, shape } of weights.values()) {
    if (shape.length === 1) data.set(data.map((value) => value + random.uniform(-0.2, 0.2)));
  }
  writeWeights(network, weights);
  return network;
}

/** Encodes arrays as a safetensors file without metadata. */
export const encodeWeights = (weights: Weights) => encodeSafetensors({ metadata: {}, weights });

/** Reads the arrays named `prefix/...` from `fixtures/<fixtureName>.safetensors`, without that prefix. */
export function readFixtureArrays(fixtureName: string, prefix: string): Weights {
  const file = readFileSync(getFixturePath(`${fixtureName}.safetensors`));
  const { weights } = decodeSafetensors(file, {
    functionName: 'test',
    name: fixtureName,
    code: 'INVALID_FILE',
  });
  const entries = [...weights].filter(([name]) => name.startsWith(`${prefix}/`));
  return new Map(entries.map(([name, array]) => [name.slice(prefix.length + 1), array]));
}

export const readPytorchArrays = (prefix: string) => readFixtureArrays('pytorch', prefix);

export const readPytorchArray = (prefix: string, role: string) => readPytorchArrays(prefix).get(role)!;

/** `expectClose` with an absolute tolerance that suits float32. */
export function expectFloatsClose(actual: unknown, expected: unknown, tolerance = 1e-5): void {
  expectClose(actual, expected, { tolerance, scale: 'absolute' });
}
