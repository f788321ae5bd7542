import { type Dense, range, rowsOf } from '@mi/core';
import * as tf from '@tensorflow/tfjs';
import { beforeAll, describe, expect, test } from 'vitest';
import { matchMiError } from '../../../test/matchers';
import {
  Classifier,
  ClipPreprocessor,
  createTrainer,
  createVideoStudent,
  type Decision,
  lrcn,
  tcnCnn,
  videoModels,
} from '../src';
import {
  BACKENDS,
  createRandomExamples,
  createRandomPixels,
  expectFloatsClose,
  perturbWeights,
  useBackend,
} from './support';

const FRAME_SHAPE = [12, 15, 3];
const frames = range(40).map((seed) => createRandomPixels(FRAME_SHAPE, seed));

/** Creates a classifier of clips with four frames in two seconds. */
async function createClassifier(build = lrcn) {
  return new Classifier({
    network: await perturbWeights(build({ classes: 3, frames: 4, size: 9, width: 4 })),
    classes: ['left', 'normal', 'right'],
    preprocessor: new ClipPreprocessor({ frames: 4, size: 9, duration: 2 }),
    temperature: 0.1,
    priors: [0.2, 0.5, 0.3],
  });
}

/** Asserts that `decision` equals the prediction on the clip that consists of `clipFrames`. */
async function expectClipDecision(
  classifier: Classifier,
  clipFrames: Dense<Uint8Array>[],
  decision?: Decision,
) {
  const clip = {
    data: Uint8Array.from(clipFrames.flatMap(({ data }) => [...data])),
    shape: [clipFrames.length, ...FRAME_SHAPE],
  };
  expectFloatsClose(decision?.probabilities, rowsOf(await classifier.probabilities([clip]))[0]);
  expect([decision?.label]).toEqual(await classifier.predict([clip]));
}

async function streamFrames(classifier: Classifier, times: number[]) {
  const stream = classifier.stream();
  const decisions: (Decision | undefined)[] = [];
  for (const [index, time] of times.entries()) decisions.push(await stream.push(frames[index], time));
  return decisions;
}

const createTimes = (frameCount: number, frameRate = 2) =>
  range(frameCount).map((index) => index / frameRate);

describe.each(BACKENDS)('VideoStream on %s', (backend) => {
  beforeAll(() => useBackend(backend));

  test.each([
    ['LRCN_18', lrcn],
    ['R3D', videoModels.R3D],
    ['SlowFast_32', videoModels.SlowFast_32],
    ['createVideoStudent', createVideoStudent],
    ['createVideoStudent with motion', (options) => createVideoStudent({ ...options, motion: true })],
  ])('gives the prediction on the whole clip for a saved and loaded %s', async (_, build) => {
    const classifier = await createClassifier(build);
    const decisions = await streamFrames(Classifier.fromBytes(await classifier.toBytes()), createTimes(6));
    expect(decisions.map((decision) => decision?.time)).toEqual([
      undefined,
      undefined,
      undefined,
      1.5,
      2,
      2.5,
    ]);
    expect(decisions[4]?.probabilities).not.toEqual(decisions[5]?.probabilities);
    for (const end of [4, 5, 6])
      await expectClipDecision(classifier, frames.slice(end - 4, end), decisions[end - 1]);
  });
});

describe('VideoStream.push', () => {
  beforeAll(() => useBackend('simd'));

  test.each([3, 10, 15])('samples a camera at %i frames per second as it would a clip', async (frameRate) => {
    const classifier = await createClassifier();
    for (const startTime of [0, 1.8e9]) {
      const times = createTimes(2 * frameRate, frameRate).map((time) => startTime + time);
      await expectClipDecision(
        classifier,
        frames.slice(0, times.length),
        (await streamFrames(classifier, times)).at(-1),
      );
    }
  });

  test('neither drops nor repeats frames under timing jitter', async () => {
    const classifier = await createClassifier();
    const decisions = await streamFrames(classifier, [0, 0.56, 0.97, 1.55, 1.95]);
    await expectClipDecision(classifier, frames.slice(1, 5), decisions[4]);
  });

  test('repeats the previous frame for a dropped one', async () => {
    const classifier = await createClassifier();
    const decisions = await streamFrames(classifier, [0, 0.5, 1.5]);
    await expectClipDecision(
      classifier,
      [0, 1, 1, 2].map((index) => frames[index]),
      decisions[2],
    );
  });

  test('resets after a gap longer than a clip', async () => {
    const classifier = await createClassifier();
    const decisions = await streamFrames(classifier, [0, 0.5, 1, 1.5, 60, 60.5, 61, 61.5]);
    expect(decisions.slice(4, 7)).toEqual([undefined, undefined, undefined]);
    await expectClipDecision(classifier, frames.slice(4, 8), decisions[7]);
  });

  test('gives the same decisions if calls are not awaited', async () => {
    const classifier = await createClassifier();
    const stream = classifier.stream();
    const decisions = await Promise.all(
      createTimes(7).map((time, index) => stream.push(frames[index], time)),
    );
    expect(decisions).toEqual(await streamFrames(classifier, createTimes(7)));
  });

  test('accepts RGBA ImageData in a reused buffer, after a reset', async () => {
    const classifier = await createClassifier();
    const stream = classifier.stream();
    await stream.push(frames[9], 0.25);
    stream.reset();
    const image = { data: new Uint8ClampedArray(12 * 15 * 4), width: 15, height: 12 };
    let decision: Decision | undefined;
    for (const [frameIndex, time] of createTimes(4).entries()) {
      for (const [index, value] of frames[frameIndex].data.entries())
        image.data[index + Math.floor(index / 3)] = value;
      decision = await stream.push(image, time);
    }
    await expectClipDecision(classifier, frames.slice(0, 4), decision);
  });

  test('throws INVALID_INPUT for a decreasing time', async () => {
    const stream = (await createClassifier()).stream();
    await stream.push(frames[0], 1);
    await expect(stream.push(frames[1], 0.5)).rejects.toEqual(matchMiError('INVALID_INPUT', 'time'));
  });
});

describe('Classifier.stream', () => {
  beforeAll(() => useBackend('simd'));

  test('uses no additional memory for further undisposed streams', async () => {
    const initialMemory = tf.memory();
    const classifier = await createClassifier();
    await streamFrames(classifier, createTimes(8));
    const { numTensors, numBytes } = tf.memory();
    for (const _ of range(20)) await streamFrames(classifier, createTimes(4));
    expect(tf.memory()).toMatchObject({ numTensors, numBytes });
    classifier.dispose();
    expect(tf.memory().numTensors).toBe(initialMemory.numTensors);
  });

  test('frees the folded weights when the last stream is disposed', async () => {
    const classifier = await createClassifier();
    const { numTensors } = tf.memory();
    {
      using stream = classifier.stream();
      for (const [index, time] of createTimes(8).entries()) await stream.push(frames[index], time);
    }
    expect(tf.memory().numTensors).toBe(numTensors);
  });

  test('uses the new weights after further training', async () => {
    const classifier = await createClassifier();
    const { network } = classifier;
    using trainer = createTrainer(network, { learningRate: 0.01 });
    for (const _ of range(2)) {
      await streamFrames(classifier, createTimes(8));
      await trainer.fit(createRandomExamples(network, 4), { steps: 4 });
    }
    const decisions = await streamFrames(classifier, createTimes(4));
    await expectClipDecision(
      Classifier.fromBytes(await classifier.toBytes()),
      frames.slice(0, 4),
      decisions[3],
    );
  });

  test('throws UNAVAILABLE without a clip duration', () => {
    const classifier = new Classifier({
      network: tcnCnn({ classes: 2, features: 8, width: 1 }),
      classes: [0, 1],
    });
    expect(() => classifier.stream()).toThrow(matchMiError('UNAVAILABLE', 'duration'));
  });
});
