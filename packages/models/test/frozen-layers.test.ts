import * as tf from '@tensorflow/tfjs';
import { describe, expect, test } from 'vitest';
import { expectClose } from '../../../test/matchers';
import { BatchNorm, createVideoStudent } from '../src';
import { compileProgram } from '../src/inference/program';
import { toVariables } from '../src/weights';
import { BACKENDS, createRandomExamples, perturbWeights, toTensor, useBackend } from './support';

/** Builds a student whose backbone has frozen batch norm, and whose layers that match `frozenLayers` are frozen. */
async function createStudent(frozenLayers?: RegExp) {
  const network = await perturbWeights(createVideoStudent({ frames: 2, size: 16, width: 4 }));
  for (const layer of network.layers) {
    const isBackboneNorm = layer instanceof BatchNorm && layer.name.startsWith('backbone.');
    if (isBackboneNorm || frozenLayers?.test(layer.name)) layer.trainable = false;
  }
  const input = toTensor(createRandomExamples(network, 2).inputs);
  const computeGradients = (computeLogits: () => tf.Tensor) =>
    tf.variableGrads(() => tf.sum(tf.square(computeLogits())), toVariables(network.trainableWeights)).grads;
  return {
    computeByLayers: () => computeGradients(() => network.apply(input) as tf.Tensor),
    computeByProgram: () =>
      computeGradients(() => compileProgram(network, network.inputs[0], network.outputs)(input)[0]),
  };
}

describe('compileProgram in training', () => {
  test.each(BACKENDS)('folds frozen batch norm without changing the gradients on %s', async (backend) => {
    await useBackend(backend);
    const { computeByLayers, computeByProgram } = await createStudent();
    const [expected, actual] = [computeByLayers(), computeByProgram()];
    expect(Object.keys(actual)).toEqual(Object.keys(expected));
    for (const name in expected)
      expectClose(actual[name].dataSync(), expected[name].dataSync(), { tolerance: 1e-4, scale: 'peak' });
  });

  test('computes no gradient below the first trainable layer', async () => {
    await useBackend('simd');
    const { computeByProgram } = await createStudent(/^backbone\.(conv1|layer1|layer2)/);
    const { kernels } = await tf.profile(() => void computeByProgram());
    const inputGradientShapes = kernels
      .filter(({ name, outputShapes }) => name === 'MiConvGrad' && outputShapes[2]?.length === 4)
      .map(({ outputShapes }) => outputShapes[2]);
    // Of the five convolutions of the third stage, two read the frozen second stage.
    expect(inputGradientShapes).toEqual(Array(3).fill([4, 1, 1, 16]));
  });
});
