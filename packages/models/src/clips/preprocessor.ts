import {
  type Clip,
  cloneFrozen,
  type Envelope,
  type NdArray,
  readOptions,
  readSaved,
  rule,
  type StridedArray,
  toNdArray,
} from '@mi/core';
import { assertNotEmpty } from '../data/inputs';
import type { ClipSample } from './augmentation';
import { MAX_PIXEL_VALUE, RGB_CHANNEL_COUNT, readPixels, resizeFrames, selectEvenFrames } from './pixels';
import { transformPixels } from './warp';

/** The shape to which a {@link ClipPreprocessor} reduces clips. */
export interface ClipShapeOptions {
  /** The number of frames. 16 by default. */
  frames?: number;
  /** The side of the square frames in pixels. 112 by default. */
  size?: number;
  /** The duration of a clip in seconds. A live stream requires it to sample at the same rate. */
  duration?: number;
}

/** Options of the {@link ClipPreprocessor} constructor. */
export interface ClipPreprocessorOptions extends ClipShapeOptions {
  /** The mean of each RGB channel, on a scale of 0 to 1. ImageNet's by default, as pretrained weights expect. */
  mean?: readonly number[];
  /** The standard deviation of each RGB channel, on the same scale. ImageNet's by default. */
  deviation?: readonly number[];
}

/** A {@link ClipPreprocessor} as JSON. */
export interface SavedClipPreprocessor extends Envelope {
  frames: number;
  size: number;
  duration?: number;
  mean: number[];
  deviation: number[];
}

/** The format and version of a {@link SavedClipPreprocessor}. */
export const SAVED_CLIP_PREPROCESSOR = { format: '@mi/models/clip-preprocessor', version: 1 };

function createShapeRules() {
  return {
    frames: rule.integer({ min: 1, max: 4096 }).default(16),
    size: rule.integer({ min: 1, max: 4096 }).default(112),
    duration: rule.number({ above: 0 }).optional(),
  };
}

function createChannelRule(exclusiveMinimum: number) {
  const isValid = (value: number) => Number.isFinite(value) && value > exclusiveMinimum && value <= 1;
  return rule.predicate<readonly number[]>(
    'three numbers on a scale of 0 to 1',
    (value) => Array.isArray(value) && value.length === RGB_CHANNEL_COUNT && value.every(isValid),
  );
}

/** Converts clips of any length and size to a video network's input. */
export class ClipPreprocessor {
  readonly frames: number;
  readonly size: number;
  readonly duration?: number;
  readonly mean: readonly number[];
  readonly deviation: readonly number[];

  constructor(options?: ClipPreprocessorOptions) {
    const { frames, size, duration, mean, deviation } = readOptions('ClipPreprocessor', options, {
      ...createShapeRules(),
      mean: createChannelRule(-1).default([0.485, 0.456, 0.406]),
      deviation: createChannelRule(0).default([0.229, 0.224, 0.225]),
    });
    this.frames = frames;
    this.size = size;
    this.duration = duration;
    this.mean = cloneFrozen(mean);
    this.deviation = cloneFrozen(deviation);
  }

  /**
   * Fits the mean and standard deviation of each channel.
   *
   * @param clips The training clips: RGB bytes, each [frameCount, height, width, 3].
   * @throws `INSUFFICIENT_DATA` without a clip; `SHAPE_MISMATCH`; `INVALID_INPUT` for values that are not bytes.
   */
  static fit(clips: Iterable<StridedArray>, options?: ClipShapeOptions): ClipPreprocessor {
    const functionName = 'ClipPreprocessor.fit';
    const shape = readOptions(functionName, options, createShapeRules());
    rule
      .predicate('a list of clips', (value) => Symbol.iterator in Object(value))
      .check(functionName, 'clips', clips);
    const reducer = new ClipPreprocessor(shape);
    const [sums, squareSums] = [new Float64Array(RGB_CHANNEL_COUNT), new Float64Array(RGB_CHANNEL_COUNT)];
    let pixelCount = 0;
    for (const clip of clips) {
      const { data } = reducer.reduce(clip);
      for (let channel = 0; channel < 3; channel++) {
        let [total, totalSquares] = [0, 0];
        for (let index = channel; index < data.length; index += 3) {
          total += data[index];
          totalSquares += data[index] * data[index];
        }
        sums[channel] += total;
        squareSums[channel] += totalSquares;
      }
      pixelCount += data.length / RGB_CHANNEL_COUNT;
    }
    assertNotEmpty(functionName, 'clips', pixelCount);
    const mean = Array.from(sums, (total) => total / pixelCount / MAX_PIXEL_VALUE);
    // At least one gray level, so that a constant channel is not divided by zero.
    const deviation = Array.from(
      squareSums,
      (total, channel) =>
        Math.sqrt(Math.max(total / pixelCount - (sums[channel] / pixelCount) ** 2, 1)) / MAX_PIXEL_VALUE,
    );
    return new ClipPreprocessor({ ...shape, mean, deviation });
  }

  /**
   * Restores the result of {@link ClipPreprocessor.toJSON}.
   *
   * @throws `INVALID_MODEL`; `UNSUPPORTED_VERSION`.
   */
  static fromJSON(json: unknown): ClipPreprocessor {
    const rules = {
      ...createShapeRules(),
      frames: rule.integer(),
      size: rule.integer(),
      mean: createChannelRule(-1),
      deviation: createChannelRule(0),
    };
    return readSaved(
      'ClipPreprocessor.fromJSON',
      json,
      SAVED_CLIP_PREPROCESSOR,
      rules,
      (fields) => new ClipPreprocessor(fields),
    );
  }

  /**
   * Samples frames evenly and resizes them. Keeping the result instead of `clip` changes no prediction.
   *
   * @param clip RGB bytes, [frameCount, height, width, 3].
   * @returns [frames, size, size, 3].
   * @throws `SHAPE_MISMATCH`; `INVALID_INPUT` for values that are not bytes.
   */
  reduce(clip: StridedArray): Clip {
    const { frames, size } = this;
    return toNdArray(this.#sampleFrames(clip), [frames, size, size, RGB_CHANNEL_COUNT]);
  }

  /**
   * Samples, resizes and standardizes clips.
   *
   * @param clips RGB bytes, each [frameCount, height, width, 3].
   * @param samples The frames and the transform of each clip, as augmentation draws them.
   * @returns [clipCount, frames, size, size, 3].
   * @throws The errors of {@link ClipPreprocessor.reduce}.
   */
  transform(clips: readonly StridedArray[], samples: readonly ClipSample[] = []): NdArray<Float32Array> {
    const { frames, size } = this;
    const exampleSize = frames * size * size * RGB_CHANNEL_COUNT;
    const checkedClips = rule.array(rule.required<StridedArray>()).check('ClipPreprocessor', 'clips', clips);
    const values = new Float32Array(checkedClips.length * exampleSize);
    for (const [index, clip] of checkedClips.entries()) {
      const { frameIndices, transform } = samples[index] ?? {};
      const pixels = this.#sampleFrames(clip, frameIndices);
      const target = values.subarray(index * exampleSize, (index + 1) * exampleSize);
      if (transform) transformPixels(pixels, size, transform, target);
      else target.set(pixels);
      this.#standardize(target);
    }
    return toNdArray(values, [checkedClips.length, frames, size, size, RGB_CHANNEL_COUNT]);
  }

  /** Returns plain JSON that {@link ClipPreprocessor.fromJSON} loads. */
  toJSON(): SavedClipPreprocessor {
    const { frames, size, duration, mean, deviation } = this;
    return {
      ...SAVED_CLIP_PREPROCESSOR,
      frames,
      size,
      ...(duration !== undefined && { duration }),
      mean: [...mean],
      deviation: [...deviation],
    };
  }

  #sampleFrames(clip: StridedArray, frameIndices?: number[]): Uint8Array {
    const pixels = readPixels('ClipPreprocessor', 'clip', clip, 4);
    return resizeFrames(pixels, frameIndices ?? selectEvenFrames(pixels.shape[0], this.frames), this.size);
  }

  #standardize(values: Float32Array): void {
    const [redGain, greenGain, blueGain] = this.deviation.map(
      (deviation) => 1 / (MAX_PIXEL_VALUE * deviation),
    );
    const [redMean, greenMean, blueMean] = this.mean.map((mean) => MAX_PIXEL_VALUE * mean);
    for (let index = 0; index < values.length; index += 3) {
      values[index] = (values[index] - redMean) * redGain;
      values[index + 1] = (values[index + 1] - greenMean) * greenGain;
      values[index + 2] = (values[index + 2] - blueMean) * blueGain;
    }
  }
}
