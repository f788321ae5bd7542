import { MiError, range, readClassIndices, rule } from '@mi/core';
import type * as tf from '@tensorflow/tfjs';
import { readOptionalLabels, type TrainingData } from '../data/dataset';
import { type Inputs, toInputTensor } from '../data/inputs';
import { createNetworkRule, getClassCount, getOutputActivation } from '../graph';
import { TrainingLoop } from './loop';
import { type FitOptions, readFitOptions, readTrainerOptions, type TrainerOptions } from './options';
import { findLayers } from './parts';
import { recordClassWeights } from './priors';
import type { FitReport } from './report';
import { TrainingStep } from './step';

/** Trains one network in place. Create it with {@link createTrainer}. */
export class Trainer implements Disposable {
  /** Applies from the next call on. A schedule in `fit` scales it without changing it. */
  learningRate: number;
  readonly #step: TrainingStep;
  readonly #frozenLayers: tf.layers.Layer[];
  #state: 'idle' | 'busy' | 'disposed' = 'idle';

  constructor(network: tf.LayersModel, options?: TrainerOptions) {
    const functionName = 'createTrainer';
    createNetworkRule().check(functionName, 'network', network);
    const activation = getOutputActivation(network.outputs[0]);
    if (activation && /^(hard_?)?sigmoid$/i.test(activation)) {
      const message = `network must output logits or a softmax over the classes, but its last activation is "${activation}"; remove it`;
      throw new MiError('INVALID_INPUT', functionName, message);
    }
    const settings = readTrainerOptions(network, options);
    this.learningRate = settings.learningRate;
    this.#frozenLayers = settings.freeze
      .flatMap((part) => findLayers(network, 'freeze', part))
      .filter((layer) => layer.trainable);
    this.#step = new TrainingStep(network, settings);
    for (const layer of this.#frozenLayers) layer.trainable = false;
  }

  /**
   * Updates the network from one batch.
   *
   * @param inputs [batch, ...exampleShape]. A tensor is not disposed.
   * @param classIndices [batch]. With an `objective`, -1 marks an unlabeled example.
   * @returns The batch's loss before the update.
   * @throws `NON_FINITE` for a non-finite input or loss, with the network unchanged; `SHAPE_MISMATCH`; `INVALID_INPUT` for
   * an invalid label; `UNAVAILABLE` while another call runs or after `dispose`.
   */
  step(inputs: Inputs, classIndices: ArrayLike<number>): Promise<number> {
    const functionName = 'step';
    return this.#runExclusively(functionName, async (learningRate) => {
      const { network, settings } = this.#step;
      const { classWeights, seed, objective } = settings;
      if (classWeights === 'balanced') {
        const message =
          'classWeights "balanced" requires the whole dataset; use fit, or pass one weight per class';
        throw new MiError('INVALID_OPTION', functionName, message);
      }
      const input = toInputTensor(functionName, network, inputs);
      try {
        const readLabels = objective ? readOptionalLabels : readClassIndices;
        const labels = readLabels(functionName, classIndices, getClassCount(network), input.shape[0]);
        const batch = { labels, indices: range(labels.length), mirrored: labels.map(() => false) };
        recordClassWeights(network, classWeights);
        return await this.#step.run(functionName, input, batch, { learningRate, classWeights, seed });
      } finally {
        input.dispose();
      }
    });
  }

  /**
   * Trains for a number of epochs or steps. If it rejects, the network keeps the weights of the last completed step.
   *
   * @param data `{ inputs, labels }` in memory, or a dataset that loads batches.
   * @throws The errors of {@link Trainer.step}; `INSUFFICIENT_DATA` without a labeled example; `INVALID_MODEL` for a
   * checkpoint of other data or settings; `INVALID_OPTION`.
   */
  fit(data: TrainingData, options?: FitOptions): Promise<FitReport> {
    return this.#runExclusively('fit', (learningRate) => {
      const settings = readFitOptions(this.#step.network, this.#step.settings, options);
      return new TrainingLoop(this.#step, learningRate, data, settings).run();
    });
  }

  /** Frees the optimizer state and auxiliary heads, and unfreezes the layers in `freeze`. The network stays usable. */
  dispose(): void {
    this.#step.dispose();
    for (const layer of this.#frozenLayers.splice(0)) layer.trainable = true;
    this.#state = 'disposed';
  }

  [Symbol.dispose](): void {
    this.dispose();
  }

  async #runExclusively<Result>(
    functionName: string,
    operation: (learningRate: number) => Promise<Result>,
  ): Promise<Result> {
    if (this.#state !== 'idle') {
      const remedy = this.#state === 'busy' ? 'await the previous call first' : 'create a new one';
      throw new MiError('UNAVAILABLE', functionName, `the trainer is ${this.#state}; ${remedy}`);
    }
    this.#state = 'busy';
    try {
      return await operation(rule.number({ min: 0 }).check(functionName, 'learningRate', this.learningRate));
    } finally {
      if (this.#state === 'busy') this.#state = 'idle';
    }
  }
}

/**
 * Creates a trainer.
 *
 * @param network Any `tf.LayersModel` with one input. Its first output is [batch, classCount] logits or a softmax; an
 * `objective` can read further outputs by layer name.
 * @throws `INVALID_INPUT` for another network; `INVALID_OPTION`; `UNKNOWN_OPTION`.
 */
export function createTrainer(network: tf.LayersModel, options?: TrainerOptions): Trainer {
  return new Trainer(network, options);
}
