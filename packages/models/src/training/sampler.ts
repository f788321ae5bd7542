import { childSeed, MiError, Random, range } from '@mi/core';
import { UNLABELED } from '../data/dataset';

/** The examples of one step. */
export interface SampledBatch {
  indices: number[];
  /** The labels of the examples from this position on are hidden. */
  labeledCount: number;
}

/** The options of `fit` that determine the batches. */
export interface SamplerSettings {
  batchSize: number;
  epochs: number;
  steps?: number;
  unlabeledFraction: number;
  seed: number;
}

/** Returns a function that reads `length` items from `start` in an endless series of permutations of `indices`. */
function createShuffledStream(indices: number[], seed: number, streamName: string) {
  let cached = { passNumber: 0, order: indices };
  const getItem = (position: number) => {
    const passNumber = Math.floor(position / indices.length) + 1;
    if (cached.passNumber !== passNumber)
      cached = { passNumber, order: new Random(childSeed(seed, streamName, passNumber)).toShuffled(indices) };
    return cached.order[position % indices.length];
  };
  return (start: number, length: number) => range(length).map((offset) => getItem(start + offset));
}

/** Selects the examples of each step as a function of its index alone, so that a run can resume at any epoch. */
export class BatchSampler {
  readonly epochCount: number;
  readonly stepCount: number;
  readonly #isStepBudget: boolean;
  readonly #labeledExampleCount: number;
  readonly #labeledBatchSize: number;
  readonly #unlabeledBatchSize: number;
  readonly #readLabeled: (start: number, length: number) => number[];
  readonly #readAll: (start: number, length: number) => number[];

  constructor(labels: number[], { batchSize, epochs, steps, unlabeledFraction, seed }: SamplerSettings) {
    const labeledIndices = range(labels.length).filter((index) => labels[index] !== UNLABELED);
    if (labeledIndices.length === 0) {
      const message = `data must have at least 1 labeled example, got ${labels.length} unlabeled ones`;
      throw new MiError('INSUFFICIENT_DATA', 'fit', message);
    }
    this.#isStepBudget = steps !== undefined;
    this.#labeledExampleCount = labeledIndices.length;
    this.#unlabeledBatchSize = Math.min(Math.round(unlabeledFraction * batchSize), batchSize - 1);
    this.#labeledBatchSize = batchSize - this.#unlabeledBatchSize;
    this.stepCount = steps ?? epochs * Math.ceil(labeledIndices.length / this.#labeledBatchSize);
    this.epochCount = Math.min(epochs, this.stepCount);
    this.#readLabeled = createShuffledStream(labeledIndices, seed, 'order');
    this.#readAll = createShuffledStream(range(labels.length), seed, 'unlabeled');
  }

  /** Returns the number of steps in epochs 1 to `epoch`. */
  countStepsThrough(epoch: number): number {
    if (!this.#isStepBudget) return epoch * (this.stepCount / this.epochCount);
    return Math.round((epoch * this.stepCount) / this.epochCount);
  }

  /** Returns the batch of the step `stepIndex`, which counts from 0 over all epochs and lies in `epoch`. */
  sampleBatch(epoch: number, stepIndex: number): SampledBatch {
    let [start, labeledCount] = [stepIndex * this.#labeledBatchSize, this.#labeledBatchSize];
    if (!this.#isStepBudget) {
      // An epoch is exactly one pass, so its last batch may be smaller.
      const offset = (stepIndex - this.countStepsThrough(epoch - 1)) * this.#labeledBatchSize;
      start = (epoch - 1) * this.#labeledExampleCount + offset;
      labeledCount = Math.min(labeledCount, this.#labeledExampleCount - offset);
    }
    const unlabeledIndices = this.#readAll(stepIndex * this.#unlabeledBatchSize, this.#unlabeledBatchSize);
    return { indices: [...this.#readLabeled(start, labeledCount), ...unlabeledIndices], labeledCount };
  }
}
