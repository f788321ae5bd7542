import { Random } from '@mi/core';
import type { LabeledFrames } from '../features/class-hmms';
import type { FeatureStream } from '../features/feature-stream';
import { hasSignal } from '../features/frames';

/** A sampled frame with its features. */
export interface SampledRow {
  inputs: Float64Array;
  classIndex: number;
  /** The index of the run of equal target classes that the frame is in, counted over all blocks. */
  group: number;
  blockIndex: number;
}

const MAX_ROW_COUNT = 16_000;
/** The row budget of `'none'`, as a multiple of that of each other class. It is the most diverse class. */
const NONE_BUDGET_FACTOR = 4;

/** Draws training rows, with a lower sampling rate for frequent classes. */
export class RowSampler {
  /** The probability with which a frame of each class is drawn. */
  readonly samplingRates: Float64Array;
  readonly #random: Random;
  #groupCount = 0;

  constructor(blocks: readonly LabeledFrames[], classCount: number, seed: number) {
    const frameCounts = new Float64Array(classCount);
    for (const { targets } of blocks) for (const classIndex of targets) frameCounts[classIndex]++;
    const classBudget = MAX_ROW_COUNT / (classCount - 1 + NONE_BUDGET_FACTOR);
    this.samplingRates = frameCounts.map((count, classIndex) =>
      Math.min(1, ((classIndex === 0 ? NONE_BUDGET_FACTOR : 1) * classBudget) / count),
    );
    this.#random = new Random(seed);
  }

  /** Runs `featureStream` over one block, and returns the rows drawn from it. */
  sampleRows(
    { frames, targets }: LabeledFrames,
    blockIndex: number,
    featureStream: FeatureStream,
  ): SampledRow[] {
    const rows: SampledRow[] = [];
    for (let index = 0; index < targets.length; index++) {
      const classIndex = targets[index];
      if (index === 0 || classIndex !== targets[index - 1]) this.#groupCount++;
      const frame = frames.getFrame(index);
      const features = featureStream.push(frame);
      if (this.#random.uniform() < this.samplingRates[classIndex] && hasSignal(frame)) {
        rows.push({ inputs: features.slice(), classIndex, group: this.#groupCount, blockIndex });
      }
    }
    return rows;
  }
}
