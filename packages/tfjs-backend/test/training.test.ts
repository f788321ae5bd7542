import { Random, range } from '@mi/core';
import { createTrainer, eegModels, lrcn, rawEegModels, readWeights, tcnCnn, videoModels } from '@mi/models';
import { useSimdBackend } from '@mi/tfjs-backend';
import type * as tf from '@tensorflow/tfjs';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { runPeer } from '../../../bench/harness';
import { pythonPath } from '../../../test/environment';
import { expectClose } from '../../../test/matchers';
import { drawTensor, getHeapReport, getSimdBackend } from './support';

afterEach(() => vi.restoreAllMocks());

function startTraining(network: tf.LayersModel, batchSize: number, learningRate = 3e-5) {
  const inputs = drawTensor(new Random(2), [batchSize, ...(network.inputs[0].shape.slice(1) as number[])]);
  const labels = range(batchSize).map((row) => row % 4);
  const trainer = createTrainer(network, { optimizer: 'adamw', learningRate, weightDecay: 0.01 });
  return {
    network,
    inputs,
    labels,
    async runSteps(stepCount: number): Promise<number[]> {
      const losses: number[] = [];
      while (losses.length < stepCount) losses.push(await trainer.step(inputs, labels));
      return losses;
    },
    [Symbol.dispose]() {
      for (const resource of [trainer, network, inputs]) resource.dispose();
    },
  };
}

async function trainWeights(): Promise<Buffer> {
  using training = startTraining(lrcn({ frames: 4, size: 48, width: 16 }), 8, 1e-3);
  await training.runSteps(5);
  return Buffer.concat(
    Array.from((await readWeights(training.network)).values(), ({ data }) => Buffer.from(data.buffer)),
  );
}

describe('training', () => {
  test.skipIf(!pythonPath).each([
    ['TCN_CNN', () => tcnCnn({ dropout: false }), 8, 3e-5, 1e-5],
    ['LRCN_18', () => lrcn({ frames: 2, size: 64 }), 4, 1e-5, 5e-4],
  ])(
    '%s matches the losses of PyTorch for 20 steps',
    async (name, buildNetwork, batchSize, learningRate, tolerance) => {
      await useSimdBackend();
      using training = startTraining(buildNetwork(), batchSize, learningRate);
      const { network, inputs, labels } = training;
      const arrays = {
        inputs: { data: inputs.dataSync(), shape: inputs.shape },
        ...Object.fromEntries(await readWeights(network)),
      };
      const expected = await runPeer<number[]>(
        'training',
        'compute_losses',
        { name, labels, learning_rate: learningRate, step_count: 20 },
        arrays,
      );
      expect(expected[19]).toBeLessThan(0.9 * expected[0]);
      expectClose(await training.runSteps(20), expected, { tolerance, scale: 'absolute' });
    },
  );

  test('gives the same weights on any number of threads, with and without replay', async () => {
    await useSimdBackend({ threads: 3 });
    const expected = await trainWeights();
    await useSimdBackend({ threads: 1 });
    vi.spyOn(getSimdBackend(), 'beginRecording').mockReturnValue({ finish: () => undefined, abort() {} });
    expect((await trainWeights()).equals(expected)).toBe(true);
  });

  test.each([
    ...Object.entries(eegModels).map(([name, build]) => [name, () => build({ width: 4 })] as const),
    ...Object.entries(rawEegModels).map(
      ([name, build]) => [name, () => build({ channels: 3, samples: 128 })] as const,
    ),
    ...Object.entries(videoModels).map(
      ([name, build]) => [name, () => build({ width: 4, frames: 8, size: 17 })] as const,
    ),
  ])('replays the step of %s, which therefore uses only tuned kernels', async (_, buildNetwork) => {
    await useSimdBackend({ threads: 1 });
    using training = startTraining(buildNetwork(), 2);
    await training.runSteps(3);
    const allocateData = vi.spyOn(getSimdBackend(), 'allocateData');
    await training.runSteps(1);
    expect(allocateData).not.toHaveBeenCalled();
  });

  test('does not grow the heap in 1,000 steps', async () => {
    await useSimdBackend({ threads: 1 });
    using training = startTraining(tcnCnn({ width: 2, features: 24 }), 2);
    await training.runSteps(5);
    const report = getHeapReport();
    await training.runSteps(1000);
    expect(getHeapReport()).toEqual(report);
  });

  test('needs less than 2.5 GB for full-size steps of LRCN_18', async () => {
    await useSimdBackend({ threads: 2 });
    using training = startTraining(lrcn(), 8);
    expect((await training.runSteps(3))[0]).toBeCloseTo(Math.log(4), 0);
    expect(getHeapReport().heapBytes).toBeLessThan(2.1e9);
    expect(1024 * process.resourceUsage().maxRSS).toBeLessThan(2.5e9);
  });
});
