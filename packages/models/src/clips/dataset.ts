import {
  childSeed,
  createLabelRule,
  type Label,
  MiError,
  Random,
  readOptions,
  rule,
  type StridedArray,
} from '@mi/core';
import { hasFusedKernel } from '@mi/tfjs-common';
import { type Dataset, type LoadedBatch, registerDeviceLoader, UNLABELED } from '../data/dataset';
import { type Augmentation, createAugmentationRule, drawClipSample } from './augmentation';
import { DeviceClipCache, type SampledClip } from './device-cache';
import { getMirroredClassIndices } from './mirror';
import { readPixels, selectEvenFrames } from './pixels';
import { ClipPreprocessor } from './preprocessor';

/** Clips of RGB bytes, each [frameCount, height, width, 3]: a list, or a function that reads one by index. */
export type ClipSource = readonly StridedArray[] | ((index: number) => StridedArray | Promise<StridedArray>);

/** Options of {@link clipDataset}. */
export interface ClipDatasetOptions {
  clips: ClipSource;
  /** The label of each clip, or null for an unlabeled one. */
  labels: ArrayLike<Label | null>;
  /** The label of each logit, in order. */
  classes: readonly Label[];
  preprocessor: ClipPreprocessor;
  /** Applied in training only. `{}` is the paper's. */
  augmentation?: Augmentation;
  /**
   * The maximum size of the resized clips that stay in the backend's memory during `fit`; the others are streamed.
   * A function's clips are cached only if it returns the same object for an index each time. 512 MiB by default.
   */
  cacheBytes?: number;
}

/**
 * Creates a dataset that samples, resizes, augments and standardizes clips batch by batch. Where the backend has the
 * `MiSampleClips` kernel, `fit` and `predictLogits` keep the clips as bytes and do that work on its device.
 *
 * @returns A dataset whose batches are [batch, frames, size, size, 3], with `frameIndices` and `mirrored`.
 * @throws `SHAPE_MISMATCH` if `clips` and `labels` differ in length; `INVALID_INPUT` for a label outside `classes`;
 * `AMBIGUOUS_INPUT` if `augmentation.mirror` cannot pair the classes; `INVALID_OPTION`.
 */
export function clipDataset(options: ClipDatasetOptions): Dataset {
  const functionName = 'clipDataset';
  const { clips, classes, preprocessor, augmentation, cacheBytes, ...settings } = readOptions(
    functionName,
    options,
    {
      clips: rule.predicate<ClipSource>(
        'a list of clips or a function',
        (value) => Array.isArray(value) || typeof value === 'function',
      ),
      labels: rule.required(),
      classes: rule.array(createLabelRule()),
      preprocessor: rule.predicate<ClipPreprocessor>(
        'a ClipPreprocessor',
        (value) => value instanceof ClipPreprocessor,
      ),
      augmentation: createAugmentationRule().optional(),
      cacheBytes: rule.number({ min: 0 }).default(512 * 2 ** 20),
    },
  );
  const labels = rule
    .array(rule.oneOf([...classes, null]))
    .check(functionName, 'labels', settings.labels)
    .map((label) => (label === null ? UNLABELED : classes.indexOf(label)));
  if (typeof clips !== 'function' && clips.length !== labels.length) {
    const message = `labels must have ${clips.length} entries, one per clip, got ${labels.length}`;
    throw new MiError('SHAPE_MISMATCH', functionName, message);
  }
  const oppositeClasses = getMirroredClassIndices(classes, augmentation?.mirror ?? false);
  const mirroredLabels = labels.map((label) => oppositeClasses[label] ?? UNLABELED);

  const sampleClip = async (indices: number[], position: number, seed?: number): Promise<SampledClip> => {
    const index = indices[position];
    const source = await (typeof clips === 'function' ? clips(index) : clips[index]);
    const pixels = readPixels(functionName, `clips[${index}]`, source, 4);
    const [sourceFrameCount] = pixels.shape;
    if (seed === undefined || !augmentation)
      return {
        source,
        pixels,
        frameIndices: selectEvenFrames(sourceFrameCount, preprocessor.frames),
        mirrored: false,
      };
    // A clip that occurs twice in a batch is augmented differently each time.
    const clipSeed =
      indices.indexOf(index) === position ? childSeed(seed, index) : childSeed(seed, index, position);
    return {
      source,
      pixels,
      ...drawClipSample(augmentation, sourceFrameCount, preprocessor.frames, new Random(clipSeed)),
    };
  };
  const createLoadFunction =
    (createInputs: (batch: SampledClip[]) => LoadedBatch['inputs']): Dataset['load'] =>
    async (indices, seed) => {
      const batch = await Promise.all(indices.map((_, position) => sampleClip(indices, position, seed)));
      return {
        inputs: createInputs(batch),
        isValidated: true,
        labels: indices.map((index, position) => (batch[position].mirrored ? mirroredLabels : labels)[index]),
        mirrored: batch.map(({ mirrored }) => mirrored),
        frameIndices: batch.map(({ frameIndices }) => frameIndices),
      };
    };

  const transformOnHost = (batch: SampledClip[]) =>
    preprocessor.transform(
      batch.map(({ pixels }) => pixels),
      batch,
    );
  const load = createLoadFunction(transformOnHost);
  registerDeviceLoader(load, () => {
    const cache = new DeviceClipCache(preprocessor, cacheBytes);
    return {
      load: createLoadFunction((batch) =>
        hasFusedKernel('MiSampleClips') ? cache.createBatch(batch) : transformOnHost(batch),
      ),
      [Symbol.dispose]: () => cache[Symbol.dispose](),
    };
  });
  return { labels, mirroredLabels, load };
}
