import { type Random, rule } from '@mi/core';
import type { Mirror } from './mirror';
import { MAX_PIXEL_VALUE, selectEvenFrames } from './pixels';
import type { PixelTransform } from './warp';

/** Random changes to a training clip. Each is drawn once per clip and applied to all of its frames. */
export interface Augmentation {
  /** The maximum shift along each axis, as a fraction of the frame size. 0.1 by default, as in the paper. */
  translation?: number;
  /** The maximum change of scale along each axis: 0.1 gives factors from 0.9 to 1.1. 0 by default. */
  zoom?: number;
  /** The maximum rotation. 0 by default. */
  rotationDegrees?: number;
  /** The maximum change of brightness: 0.2 multiplies pixel values by 0.8 to 1.2. 0 by default. */
  brightness?: number;
  /** The maximum change of contrast around mid-gray, on the same scale as `brightness`. 0 by default. */
  contrast?: number;
  /**
   * Takes a random frame of each of a clip's equal parts instead of the last. It has an effect only on clips with more
   * frames than the preprocessor's `frames`. False by default.
   */
  temporalJitter?: boolean;
  /** Flips half of the clips horizontally and swaps their labels. False by default. */
  mirror?: Mirror;
}

/** The frames and the transform that turn one clip into one example. */
export interface ClipSample {
  /** The source frame of each output frame. */
  frameIndices: number[];
  mirrored: boolean;
  /** Undefined for the identity. */
  transform?: PixelTransform;
}

/** Creates the validation rule of an {@link Augmentation}. */
export function createAugmentationRule() {
  const isPair = (pair: unknown) => Array.isArray(pair) && pair.length === 2;
  return rule.object({
    translation: rule.number({ min: 0, max: 1 }).default(0.1),
    zoom: rule.number({ min: 0, below: 1 }).default(0),
    rotationDegrees: rule.number({ min: 0, max: 180 }).default(0),
    brightness: rule.number({ min: 0, below: 1 }).default(0),
    contrast: rule.number({ min: 0, below: 1 }).default(0),
    temporalJitter: rule.boolean().default(false),
    mirror: rule
      .predicate<Mirror>(
        'true, false or a list of pairs of classes',
        (value) => typeof value === 'boolean' || (Array.isArray(value) && value.every(isPair)),
      )
      .default(false),
  });
}

/** Draws one augmentation for a clip of `sourceFrameCount` frames that is reduced to `frameCount`. */
export function drawClipSample(
  augmentation: Required<Augmentation>,
  sourceFrameCount: number,
  frameCount: number,
  random: Random,
): ClipSample {
  const drawSymmetric = (limit: number) => random.uniform(-limit, limit);
  const { translation, zoom, rotationDegrees, mirror, temporalJitter } = augmentation;
  const mirrored = random.uniform() < 0.5 && mirror !== false;
  const angle = (drawSymmetric(rotationDegrees) * Math.PI) / 180;
  const [scaleX, scaleY] = [(mirrored ? -1 : 1) / (1 + drawSymmetric(zoom)), 1 / (1 + drawSymmetric(zoom))];
  const [shiftX, shiftY] = [drawSymmetric(translation), drawSymmetric(translation)];
  const [brightness, contrast] = [
    1 + drawSymmetric(augmentation.brightness),
    1 + drawSymmetric(augmentation.contrast),
  ];
  const [cos, sin] = [Math.cos(angle), Math.sin(angle)];
  const frameIndices = selectEvenFrames(sourceFrameCount, frameCount).map((lastIndex, part, lastIndices) => {
    const partLength = lastIndex - (lastIndices[part - 1] ?? -1);
    return temporalJitter && partLength > 1 ? lastIndex - random.integer(partLength) : lastIndex;
  });
  return {
    frameIndices,
    mirrored,
    transform: {
      matrix: [scaleX * cos, -scaleY * sin, shiftX, scaleX * sin, scaleY * cos, shiftY],
      gain: brightness * contrast,
      offset: (brightness * (1 - contrast) * MAX_PIXEL_VALUE) / 2,
    },
  };
}
