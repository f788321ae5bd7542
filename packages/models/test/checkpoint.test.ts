import { copyFileSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import * as tf from '@tensorflow/tfjs';
import { beforeAll, describe, expect, test } from 'vitest';
import { createTemporaryDirectory } from '../../../test/environment';
import { matchMiError } from '../../../test/matchers';
import { type FitOptions, readWeights, type TrainerOptions } from '../src';
import { checkpointFile } from '../src/node';
import { fitSmallNetwork } from './fixtures/checkpoint-run';
import { expectFloatsClose, getFixturePath, useBackend } from './support';

beforeAll(() => useBackend('simd'));

async function runTraining(options: FitOptions, trainerOptions?: TrainerOptions) {
  const { network, report } = await fitSmallNetwork({ epochs: 4, ...options }, trainerOptions);
  return { report, weights: await readWeights(network) };
}

const createCheckpointPath = () => join(createTemporaryDirectory(), 'checkpoint.safetensors');

describe('Trainer.fit with a checkpoint', () => {
  describe.each([
    ['epochs', {}],
    ['a step budget', { steps: 12, batchSize: 5, schedule: { decay: 'cosine' } }],
  ])('and %s', (_, options) => {
    test.each([1, 4, 8, 11])(
      'resumes to the same weights and history after an abort at step %i',
      async (abortStep) => {
        const checkpoint = checkpointFile(createCheckpointPath());
        const controller = new AbortController();
        const onProgress: FitOptions['onProgress'] = ({ done }) => done === abortStep && controller.abort();
        await expect(
          runTraining({ ...options, checkpoint, onProgress, signal: controller.signal }),
        ).rejects.toThrow('aborted');

        const resumedSteps = new Set<number>();
        const resumed = await runTraining({
          ...options,
          checkpoint,
          onProgress: ({ done }) => resumedSteps.add(done),
        });
        expect(resumed).toEqual(await runTraining(options));
        expect(resumedSteps.size).toBe(12 - 3 * Math.floor(abortStep / 3));
      },
    );
  });

  test('extends a finished run', async () => {
    const checkpoint = checkpointFile(createCheckpointPath());
    await runTraining({ checkpoint, epochs: 2 });
    expect(await runTraining({ checkpoint })).toEqual(await runTraining({}));
  });

  test('keeps the last checkpoint after a non-finite loss', async () => {
    const path = createCheckpointPath();
    let lastCheckpoint: Buffer | undefined;
    const onProgress: FitOptions['onProgress'] = ({ report }) => {
      if (report?.epoch === 2) lastCheckpoint = readFileSync(path);
    };
    const loss = (logits) => tf.div(tf.mean(tf.square(logits)), lastCheckpoint ? 0 : 1);
    await expect(runTraining({ checkpoint: checkpointFile(path), onProgress }, { loss })).rejects.toEqual(
      matchMiError('NON_FINITE', 'the loss is Infinity at step 7'),
    );
    expect(readFileSync(path)).toEqual(lastCheckpoint);
  });

  test.each([
    ['learningRate', {}, { learningRate: 0.5 }],
    ['learningRateScales', {}, { learningRateScales: { conv: 0.5 } }],
    ['steps', { steps: 12 }, {}],
    ['data', {}, {}, (data: Float32Array) => data.fill(9, 50, 51)],
  ])('throws INVALID_MODEL if %s differs', async (name, options, trainerOptions, modifyInputs) => {
    const checkpoint = checkpointFile(createCheckpointPath());
    await runTraining({ checkpoint, epochs: 1 });
    await expect(fitSmallNetwork({ checkpoint, ...options }, trainerOptions, modifyInputs)).rejects.toEqual(
      matchMiError('INVALID_MODEL', `"${name}"`),
    );
  });

  test('resumes from format version 1', async () => {
    const path = createCheckpointPath();
    copyFileSync(getFixturePath('checkpoint-v1.safetensors'), path);
    const resumedEpochs = new Set<number>();
    const resumed = await runTraining({
      checkpoint: checkpointFile(path),
      onProgress: ({ epoch }) => resumedEpochs.add(epoch),
    });
    expect([...resumedEpochs]).toEqual([3, 4]);
    const getLosses = ({ report }: typeof resumed) => report.history.map(({ loss }) => loss);
    expectFloatsClose(getLosses(resumed), getLosses(await runTraining({})), 1e-3);
  });
});
