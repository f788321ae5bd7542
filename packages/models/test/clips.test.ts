import { mean, range, rowsOf } from '@mi/core';
import { describe, expect, test } from 'vitest';
import { matchMiError } from '../../../test/matchers';
import {
  type Augmentation,
  ClipPreprocessor,
  clipDataset,
  computeDatasetClassWeights,
  getMirroredClassIndices,
  selectEvenFrames,
} from '../src';
import { createRandomPixels, expectFloatsClose, readPytorchArray } from './support';

/** Creates a preprocessor that keeps pixel values on their scale of 0 to 255. */
const createIdentityPreprocessor = (frames: number, size: number) =>
  new ClipPreprocessor({ frames, size, mean: [0, 0, 0], deviation: [1 / 255, 1 / 255, 1 / 255] });

/** One pixel per frame, whose value is the frame's index. */
const frameIndexClip = { data: Uint8Array.from(range(90), (index) => index / 3), shape: [30, 1, 1, 3] };

describe('selectEvenFrames', () => {
  test.each([
    [30, 3, [9, 19, 29]],
    [30, 4, [7, 14, 22, 29]],
    [4, 4, [0, 1, 2, 3]],
    [2, 4, [0, 0, 1, 1]],
  ])(
    'selects the last frame of each part when %i frames become %i',
    (sourceFrameCount, frameCount, expected) => {
      expect(selectEvenFrames(sourceFrameCount, frameCount)).toEqual(expected);
    },
  );
});

describe('ClipPreprocessor.reduce', () => {
  test('samples frames evenly', () => {
    expect([...createIdentityPreprocessor(3, 1).reduce(frameIndexClip).data]).toEqual([
      9, 9, 9, 19, 19, 19, 29, 29, 29,
    ]);
  });

  test.each(['downsample', 'upsample'])("matches PyTorch's antialiased bilinear resizing: %s", (name) => {
    const resized = createIdentityPreprocessor(1, 6).reduce(readPytorchArray(name, 'input'));
    expectFloatsClose(resized, readPytorchArray(name, 'output'), 0.501);
  });

  test.each([
    ['values from 0 to 1', [0.5, 0.2, 0.1], [1, 1, 1, 3], matchMiError('INVALID_INPUT', 'unscaled')],
    ['NaN', [1, Number.NaN, 1], [1, 1, 1, 3], matchMiError('NON_FINITE')],
    ['four channels', [1, 2, 3, 4], [1, 1, 1, 4], matchMiError('SHAPE_MISMATCH', 'height, width, 3')],
    ['no frames', [], [0, 1, 1, 3], matchMiError('SHAPE_MISMATCH', 'empty')],
  ])('throws for a clip with %s', (_, data, shape, error) => {
    expect(() => createIdentityPreprocessor(1, 1).reduce({ data, shape })).toThrow(error);
  });
});

describe('ClipPreprocessor.fit', () => {
  test('standardizes each channel of the training clips', () => {
    const clips = [createRandomPixels([5, 9, 7, 3], 1), createRandomPixels([3, 4, 4, 3], 2)];
    const { data } = ClipPreprocessor.fit(clips, { frames: 3, size: 4 }).transform(clips);
    for (const channel of range(3)) {
      const values = data.filter((_, index) => index % 3 === channel);
      expectFloatsClose([mean(values), mean(values.map((value) => value ** 2))], [0, 1]);
    }
  });

  test('gives finite values for black clips', () => {
    const clips = [{ data: new Uint8Array(12), shape: [1, 2, 2, 3] }];
    expect(new Set(ClipPreprocessor.fit(clips, { size: 2 }).transform(clips).data)).toEqual(new Set([0]));
  });

  test('throws INSUFFICIENT_DATA without a clip', () => {
    expect(() => ClipPreprocessor.fit([])).toThrow(matchMiError('INSUFFICIENT_DATA'));
  });
});

describe('ClipPreprocessor.transform', () => {
  const preprocessor = new ClipPreprocessor({ frames: 2, size: 3, duration: 1.5 });
  const clip = createRandomPixels([5, 4, 6, 3]);

  test.each([
    [
      'a strided view',
      { data: clip.data.toReversed(), shape: clip.shape, stride: [-72, -18, -3, -1], offset: 359 },
    ],
    ['the reduced clip', preprocessor.reduce(clip)],
  ])('gives the same result for %s', (_, equivalentClip) => {
    expect(preprocessor.transform([equivalentClip]).data).toEqual(preprocessor.transform([clip]).data);
  });

  test('does not modify its input', () => {
    preprocessor.transform([clip]);
    expect(clip).toEqual(createRandomPixels([5, 4, 6, 3]));
  });
});

describe('clipDataset', () => {
  const size = 20;
  const classes = ['left', 'normal', 'right'];
  // Red is the column, green the row and blue 200, so each output pixel identifies its source position.
  const coordinateClip = {
    data: Uint8Array.from(
      range(2 * size * size).flatMap((index) => [index % size, Math.floor(index / size) % size, 200]),
    ),
    shape: [2, size, size, 3],
  };

  async function loadExample(augmentation: Augmentation, seed?: number) {
    const options = {
      labels: ['left'],
      classes,
      preprocessor: createIdentityPreprocessor(2, size),
      augmentation,
    };
    const { inputs, ...batch } = await clipDataset({ clips: async () => coordinateClip, ...options }).load(
      [0],
      seed,
    );
    const frames = rowsOf({ data: inputs.data, shape: [2, size * size * 3] });
    const getPixel = (column: number, row: number) => [
      ...frames[0].subarray(3 * (row * size + column)).slice(0, 3),
    ];
    return { frames, getPixel, ...batch };
  }

  const loadExamples = (augmentation: Augmentation) =>
    Promise.all(range(60).map((seed) => loadExample(augmentation, seed)));
  const allAugmentations = { zoom: 0.2, rotationDegrees: 10, brightness: 0.2, contrast: 0.2 };

  test('applies one augmentation to all frames of a clip', async () => {
    const { frames } = await loadExample(allAugmentations, 1);
    expect(frames[1]).toEqual(frames[0]);
  });

  test('determines the augmentation by the seed', async () => {
    const [first, repeated, other] = await Promise.all(
      [1, 1, 2].map((seed) => loadExample(allAugmentations, seed)),
    );
    expect(repeated.frames).toEqual(first.frames);
    expect(other.frames).not.toEqual(first.frames);
  });

  test('does not augment without a seed', async () => {
    expectFloatsClose((await loadExample(allAugmentations)).getPixel(3, 7), [3, 7, 200]);
  });

  test('shifts by up to a tenth of the frame by default', async () => {
    const shifts = (await loadExamples({})).flatMap(({ getPixel }) =>
      getPixel(10, 10)
        .slice(0, 2)
        .map((position) => position - 10),
    );
    expectFloatsClose([Math.min(...shifts), Math.max(...shifts)], [-1.9, 1.9], 0.1001);
  });

  test.each([
    ['brightness', [100, 255]],
    ['contrast', [127.5 + 72.5 / 2, 127.5 + 72.5 * 1.5]],
  ])('varies %s within its limit and the range of a byte', async (name, expected) => {
    const values = (await loadExamples({ [name]: 0.5 })).map(({ getPixel }) => getPixel(3, 7)[2]);
    expectFloatsClose([Math.min(...values), Math.max(...values)], expected, 6);
  });

  test('swaps left and right in the pixels and the label together', async () => {
    const examples = await loadExamples({ translation: 0, mirror: true });
    for (const { getPixel, labels, mirrored } of examples) {
      expectFloatsClose(getPixel(3, 7), [mirrored?.[0] ? 16 : 3, 7, 200]);
      expect(labels).toEqual([mirrored?.[0] ? 2 : 0]);
    }
    expect(new Set(examples.map(({ mirrored }) => mirrored?.[0])).size).toBe(2);
  });

  test('with temporalJitter, draws any frame of each part and reports its index', async () => {
    const preprocessor = createIdentityPreprocessor(3, 1);
    const dataset = clipDataset({
      clips: [frameIndexClip],
      labels: [null],
      classes,
      preprocessor,
      augmentation: { temporalJitter: true },
    });
    const { inputs, frameIndices, labels } = await dataset.load(Array(100).fill(0), 1);
    expectFloatsClose(
      inputs.data.filter((_, index) => index % 3 === 0),
      frameIndices!.flat(),
    );
    for (const indices of frameIndices!)
      expect(indices.map((index) => Math.floor(index / 10))).toEqual([0, 1, 2]);
    expect(new Set(frameIndices!.flat()).size).toBe(30);
    expect(new Set(labels)).toEqual(new Set([-1]));
  });
});

describe('computeDatasetClassWeights', () => {
  test.each([
    [false, [8 / 9, 2 / 3, 8 / 3]],
    [true, [4 / 3, 2 / 3, 4 / 3]],
  ])('balances the labeled clips, including their flips, with mirror %s', (mirror, expected) => {
    const labels = ['left', 'left', 'left', 'right', 'normal', 'normal', 'normal', 'normal', null];
    const dataset = clipDataset({
      clips: labels.map(() => frameIndexClip),
      labels,
      classes: ['left', 'normal', 'right'],
      preprocessor: new ClipPreprocessor(),
      augmentation: { mirror },
    });
    expectFloatsClose(computeDatasetClassWeights(dataset, 3), expected);
  });
});

describe('getMirroredClassIndices', () => {
  test.each([
    [['Turn Left', 'straight', 'turn right'], true, [2, 1, 0]],
    [['leftTurn', 'stop', 'rightTurn', 'veer_left', 'veer_right'], true, [2, 1, 0, 4, 3]],
    [['left', 'right', 'bright'], true, [1, 0, 2]],
    [['port', 'starboard', 'ahead'], [['port', 'starboard']], [1, 0, 2]],
  ])('pairs %j with mirror %j', (classes, mirror, expected) => {
    expect(getMirroredClassIndices(classes, mirror)).toEqual(expected);
  });

  test.each([
    [['left', 'normal'], true],
    [['L', 'R'], true],
    [
      ['a', 'b', 'c'],
      [
        ['a', 'b'],
        ['b', 'c'],
      ],
    ],
  ])('throws AMBIGUOUS_INPUT for %j with mirror %j', (classes, mirror) => {
    expect(() => getMirroredClassIndices(classes, mirror)).toThrow(matchMiError('AMBIGUOUS_INPUT'));
  });
});
