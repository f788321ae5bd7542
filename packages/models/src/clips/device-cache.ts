import { type Dense, range, type StridedArray } from '@mi/core';
import { runFusedKernel } from '@mi/tfjs-common';
import * as tf from '@tensorflow/tfjs';
import type { ClipSample } from './augmentation';
import { RGB_CHANNEL_COUNT, resizeFrames } from './pixels';
import type { ClipPreprocessor } from './preprocessor';
import { IDENTITY_TRANSFORM } from './warp';

/** One clip of a batch, with the frames and the transform that were chosen for it. */
export interface SampledClip extends ClipSample {
  /** The user's object, which identifies the clip in the cache. */
  source: StridedArray;
  pixels: Dense<Uint8Array>;
}

const WORD_BYTES = Int32Array.BYTES_PER_ELEMENT;

/**
 * Builds batches with the `MiSampleClips` kernel from clips that stay on the device as bytes. Once the cache is full,
 * the other clips are streamed: only their sampled frames are uploaded, for one batch.
 */
export class DeviceClipCache implements Disposable {
  readonly #preprocessor: ClipPreprocessor;
  readonly #residentClips = new Map<StridedArray, tf.Tensor>();
  readonly #requestedClips = new WeakSet<StridedArray>();
  #freeBytes: number;

  constructor(preprocessor: ClipPreprocessor, capacityBytes: number) {
    this.#preprocessor = preprocessor;
    this.#freeBytes = capacityBytes;
  }

  /** Returns the standardized batch, [batch, frameCount, size, size, 3]. */
  createBatch(clips: SampledClip[]): tf.Tensor {
    const { frames: frameCount, size, mean, deviation } = this.#preprocessor;
    return tf.tidy(() => {
      const uploads = clips.map((clip) => {
        const resident = this.#getResidentClip(clip);
        if (resident) return { tensor: resident, frameIndices: clip.frameIndices };
        return {
          tensor: this.#uploadFrames(clip.pixels, clip.frameIndices),
          frameIndices: range(frameCount),
        };
      });
      const transforms = clips.flatMap(({ transform: { matrix, gain, offset } = IDENTITY_TRANSFORM }) => [
        ...matrix,
        gain,
        offset,
      ]);
      const inputs = {
        frameIndices: tf.tensor(
          uploads.flatMap(({ frameIndices }) => frameIndices),
          [clips.length, frameCount],
          'int32',
        ),
        transforms: tf.tensor(transforms, [clips.length, transforms.length / clips.length]),
        ...Object.fromEntries(uploads.map(({ tensor }, index) => [`clip${index}`, tensor])),
      };
      return runFusedKernel('MiSampleClips', inputs, {
        size,
        mean: [...mean],
        deviation: [...deviation],
      });
    });
  }

  [Symbol.dispose](): void {
    tf.dispose([...this.#residentClips.values()]);
    this.#residentClips.clear();
  }

  /** Admits a clip on its second request, so that a single pass, or a reader that returns new arrays, caches nothing. */
  #getResidentClip({ source, pixels }: SampledClip): tf.Tensor | undefined {
    const [frameCount] = pixels.shape;
    const byteCount = frameCount * this.#getWordsPerFrame() * WORD_BYTES;
    if (
      this.#requestedClips.has(source) &&
      !this.#residentClips.has(source) &&
      byteCount <= this.#freeBytes
    ) {
      this.#residentClips.set(source, tf.keep(this.#uploadFrames(pixels, range(frameCount))));
      this.#freeBytes -= byteCount;
    }
    this.#requestedClips.add(source);
    return this.#residentClips.get(source);
  }

  #getWordsPerFrame(): number {
    return Math.ceil((this.#preprocessor.size ** 2 * RGB_CHANNEL_COUNT) / WORD_BYTES);
  }

  /** Resizes frames and uploads them as int32 [frameCount, wordsPerFrame], with four bytes per word. */
  #uploadFrames(pixels: Dense<Uint8Array>, frameIndices: number[]): tf.Tensor {
    const wordsPerFrame = this.#getWordsPerFrame();
    const bytes = resizeFrames(pixels, frameIndices, this.#preprocessor.size, wordsPerFrame * WORD_BYTES);
    return tf.tensor(new Int32Array(bytes.buffer), [frameIndices.length, wordsPerFrame], 'int32');
  }
}
