import { type Clip, childSeed, countElements, Random, toNdArray } from '@mi/core';
import { pick } from '@mi/eval';
import { ClipPreprocessor, clipDataset, type Dataset, selectEvenFrames, UNLABELED } from '@mi/models';
import { getBlob, getBlobBuffer } from '../store/blobs';
import type { Store } from '../store/store';
import type { Examples, Network } from './run';

type Video = NonNullable<Network['video']>;

/** The color statistics are estimated from at most this many clips. */
const MAX_COLOR_SAMPLE_COUNT = 256;
/** Clips beyond this total size are read from the store on every use. */
const MAX_CACHED_CLIP_BYTES = 768e6;

async function loadClip(store: Store, key: string, { storedFrames, size }: Video): Promise<Clip> {
  return toNdArray(await getBlob(store, key), [storedFrames, size, size, 3]);
}

/** Creates a student's preprocessor: ImageNet's standardization if it is pretrained, and otherwise that of `train`. */
export async function fitClipPreprocessor(
  store: Store,
  video: Video,
  train: Examples,
): Promise<ClipPreprocessor> {
  const { frames, size, duration, weights } = video;
  if (weights) return new ClipPreprocessor({ frames, size, duration });
  const keys = train.keys.filter((_, index) => train.labels[index] !== UNLABELED);
  const sampleKeys = pick(keys, selectEvenFrames(keys.length, Math.min(keys.length, MAX_COLOR_SAMPLE_COUNT)));
  const clips = await Promise.all(sampleKeys.map((key) => loadClip(store, key, video)));
  return ClipPreprocessor.fit(clips, { frames, size, duration });
}

/** Creates a dataset that reads a student's clips from the store on demand. */
export function openClipDataset(
  store: Store,
  { classes, video }: { classes: string[]; video: Video },
  { keys, labels }: Examples,
  preprocessor: ClipPreprocessor,
): Dataset {
  const cache = new Map<number, Clip>();
  const readClip = async (index: number) => {
    const clip = cache.get(index) ?? (await loadClip(store, keys[index], video));
    if (cache.size * clip.size < MAX_CACHED_CLIP_BYTES) cache.set(index, clip);
    return clip;
  };
  return clipDataset({
    clips: readClip,
    labels: labels.map((label) => classes[label] ?? null),
    classes,
    preprocessor,
    augmentation: { ...video.augmentation, mirror: (video.mirrorPairs as [string, string][]) ?? false },
  });
}

/** Reads a teacher's inputs, [trialCount * viewCount, ...inputShape]. */
export async function loadTeacherInputs(store: Store, { inputShape }: Network, { keys }: Examples) {
  const values = new Float32Array(await getBlobBuffer(store, keys[0]));
  return toNdArray(values, [values.length / countElements(inputShape), ...inputShape]);
}

/** Creates a dataset with one example per trial: a random view in training, and a fixed one in validation. */
export async function openTrialDataset(store: Store, network: Network, examples: Examples): Promise<Dataset> {
  const { inputShape, viewCount = 1 } = network;
  const inputs = await loadTeacherInputs(store, network, examples);
  const exampleSize = countElements(inputShape);
  return {
    labels: examples.labels,
    load(indices, seed) {
      const random = seed === undefined ? undefined : new Random(childSeed(seed, 'views'));
      const data = new Float32Array(indices.length * exampleSize);
      for (const [position, trial] of indices.entries()) {
        const offset = (trial * viewCount + (random?.integer(viewCount) ?? trial % viewCount)) * exampleSize;
        data.set(inputs.data.subarray(offset, offset + exampleSize), position * exampleSize);
      }
      return { inputs: { data, shape: [indices.length, ...inputShape] } };
    },
  };
}
