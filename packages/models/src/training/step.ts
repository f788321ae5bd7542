import { checkFinite, childSeed, describeValue, MiError, range } from '@mi/core';
import { createReplayable, type StatisticUpdate } from '@mi/tfjs-common';
import * as tf from '@tensorflow/tfjs';
import { splitIntoBatches } from '../data/dataset';
import { getClassCount, listLayers } from '../graph';
import { Dropout } from '../layers';
import { MiLayer } from '../layers/base';
import { isBuiltInLayer } from '../layers/register';
import { computeWeightedCrossEntropy } from '../ops/cross-entropy';
import { updateRunningStatistics } from '../ops/updates';
import { markUpdated, toVariables } from '../weights';
import { Adam } from './adam';
import { adaptLoss, createTargets, type LossBatch, type Objective, type Targets } from './objective';
import type { TrainerSettings } from './options';
import { TrainingOutputs } from './outputs';
import { findLayers } from './parts';

/** The settings that may change between steps. */
export interface StepSettings {
  learningRate: number;
  classWeights?: ArrayLike<number>;
  seed: number;
}

/** The host state of the step in progress. A replay does not read it. */
interface PendingStep {
  functionName: string;
  batch: LossBatch;
  variables: tf.Variable[];
  /** The example indices of each micro-batch. */
  microBatches: number[][];
  /** [microBatchCount * dropoutLayerCount]. */
  dropoutSeeds: number[];
}

// Separates the targets from the other inputs of the recorded function.
const TARGET_PREFIX = 'targets.';

/** TensorFlow.js leaks the tensors saved for the backward pass if anything throws before that pass ends. */
function releaseTape(): void {
  for (const node of tf.engine().state.activeTape ?? []) tf.dispose(node.saved);
}

function selectExamples(batch: LossBatch, rows: number[]): LossBatch {
  const selectRows = <Item>(items: Item[]) => rows.map((row) => items[row]);
  const { labels, indices, mirrored, frameIndices } = batch;
  return {
    labels: selectRows(labels),
    indices: selectRows(indices),
    mirrored: selectRows(mirrored),
    ...(frameIndices && { frameIndices: selectRows(frameIndices) }),
  };
}

/**
 * Updates a network from one batch. The forward pass, the backward pass and the update are one function of tensors,
 * which a backend can record and replay; the host waits only for the loss.
 */
export class TrainingStep {
  readonly optimizer = new Adam();
  readonly #outputs: TrainingOutputs;
  readonly #dropoutLayers: Dropout[];
  /** The parameter group of each variable with a scaled learning rate. The others are in group 0. */
  readonly #groupIndices = new Map<tf.Variable, number>();
  readonly #stockLayers: tf.layers.Layer[];
  readonly #variables: tf.Variable[];
  readonly #replayable = createReplayable((inputs) => [this.#computeUpdate(inputs)]);
  readonly #allowsReplay: boolean;
  #pending!: PendingStep;

  constructor(
    readonly network: tf.LayersModel,
    readonly settings: TrainerSettings,
  ) {
    const scaledParts = Object.keys(settings.learningRateScales);
    // In order of length, so that the most specific name takes precedence.
    for (const part of scaledParts.toSorted((a, b) => a.length - b.length)) {
      const weights = findLayers(network, 'learningRateScales', part).flatMap((layer) => layer.weights);
      for (const variable of toVariables(weights))
        this.#groupIndices.set(variable, scaledParts.indexOf(part) + 1);
    }
    const layers = listLayers(network);
    this.#dropoutLayers = layers.filter((layer) => layer instanceof Dropout);
    this.#stockLayers = layers.filter((layer) => !(layer instanceof MiLayer));
    // A replay skips JavaScript, so it would miss a change of any value that a caller's function reads.
    this.#allowsReplay =
      !settings.loss && (settings.replay ?? (!settings.objective && isBuiltInLayer(network)));
    this.#variables = toVariables(network.weights);
    this.#outputs = new TrainingOutputs(network, settings.auxiliaryHeads, settings.seed);
  }

  /** Returns the weights of the auxiliary heads. */
  getAuxiliaryVariables(): tf.Variable[] {
    return toVariables(this.#outputs.heads.flatMap((head) => head.weights));
  }

  /** Returns the variables that are not frozen. */
  getTrainableVariables(): tf.Variable[] {
    return [...toVariables(this.network.trainableWeights), ...this.getAuxiliaryVariables()];
  }

  /**
   * Submits the step synchronously, and resolves to its loss. If it rejects, the network is unchanged.
   *
   * @param input [batch, ...exampleShape]. It is not disposed.
   */
  async run(
    functionName: string,
    input: tf.Tensor,
    batch: LossBatch,
    settings: StepSettings,
  ): Promise<number> {
    const variables = this.getTrainableVariables();
    if (variables.length === 0)
      throw new MiError(
        'INVALID_OPTION',
        functionName,
        'every layer is frozen; at least 1 must be trainable',
      );
    // Stock batch norm assigns its statistics in the forward pass, before the loss is known to be finite.
    const stockStatistics = toVariables(
      this.#stockLayers.flatMap((layer) => (layer.trainable ? layer.nonTrainableWeights : [])),
    );
    const previousStatistics = stockStatistics.map((variable) => variable.clone());
    let lossTensor: tf.Tensor | undefined;
    try {
      lossTensor = tf.tidy(() => this.#submit(functionName, input, batch, variables, settings));
      markUpdated(this.#variables);
      const [loss] = await lossTensor.data();
      if (Number.isFinite(loss)) {
        this.optimizer.stepCount++;
        return loss;
      }
      checkFinite(functionName, 'inputs', { data: await input.data(), shape: input.shape });
      const message = `the loss is ${loss} at step ${this.optimizer.stepCount + 1}, so the update was skipped; lower learningRate or standardize the inputs`;
      throw new MiError('NON_FINITE', functionName, message);
    } catch (error) {
      for (const [index, variable] of stockStatistics.entries()) variable.assign(previousStatistics[index]);
      if (this.optimizer.stepCount === 0) this.optimizer.dispose();
      throw error;
    } finally {
      tf.dispose([lossTensor, previousStatistics]);
    }
  }

  dispose(): void {
    this.#replayable.dispose();
    this.optimizer.dispose();
    this.#outputs.dispose();
  }

  /** Uploads everything that varies between steps, and runs or replays the update. */
  #submit(
    functionName: string,
    input: tf.Tensor,
    batch: LossBatch,
    variables: tf.Variable[],
    { learningRate, classWeights, seed }: StepSettings,
  ): tf.Tensor {
    const { microBatchSize, targets: loadTargets } = this.settings;
    const batchSize = batch.labels.length;
    // Equal sizes, so that batch norm never gets a remainder of one example.
    const microBatches = splitIntoBatches(
      range(batchSize),
      Math.ceil(batchSize / Math.ceil(batchSize / microBatchSize)),
    );
    const dropoutSeeds = microBatches.flatMap((_, microBatchIndex) => {
      const stepSeed = childSeed(seed, 'dropout', this.optimizer.stepCount, microBatchIndex);
      return this.#dropoutLayers.map((layer) => childSeed(layer.seed, stepSeed) | 0);
    });
    const inputs: tf.NamedTensorMap = { input, hyperparameters: this.#createHyperparameters(learningRate) };
    if (dropoutSeeds.length > 0) inputs.dropoutSeeds = tf.tensor1d(dropoutSeeds, 'int32');
    const targets = createTargets(functionName, batch, {
      classCount: getClassCount(this.network),
      classWeights,
      loadTargets,
    });
    for (const [name, tensor] of Object.entries(targets)) inputs[TARGET_PREFIX + name] = tensor;
    // Created before the step is traced, which must not create variables.
    for (const variable of variables) this.optimizer.getMoments(variable);

    this.#pending = { functionName, batch, variables, microBatches, dropoutSeeds };
    if (!this.#allowsReplay) return this.#computeUpdate(inputs);
    return this.#replayable.run(inputs, variables.map(({ id }) => id).join())[0];
  }

  #createHyperparameters(learningRate: number): tf.Tensor {
    const { optimizer, weightDecay, l2, learningRateScales } = this.settings;
    const decoupledDecay = optimizer === 'adamw' ? weightDecay : 0;
    return this.optimizer.createHyperparameters(
      [1, ...Object.values(learningRateScales)].map((scale) => ({
        learningRate: scale * learningRate,
        weightDecay: decoupledDecay,
        l2: 2 * l2 + (weightDecay - decoupledDecay),
      })),
    );
  }

  /** Returns the batch's loss. If it or an input is not finite, the result is non-finite and nothing is updated. */
  #computeUpdate(inputs: tf.NamedTensorMap): tf.Tensor {
    const { variables, microBatches } = this.#pending;
    const statisticUpdates: StatisticUpdate[] = [];
    try {
      // A ReLU or a maximum can hide a NaN input from the loss, but not from the gradients.
      let guard = tf.mul(tf.sum(inputs.input), 0);
      const gradients: tf.NamedTensorMap = {};
      for (const microBatchIndex of microBatches.keys()) {
        const { value, grads } = tf.tidy(() =>
          tf.variableGrads(() => this.#computeLoss(inputs, microBatchIndex, statisticUpdates), variables),
        );
        guard = tf.add(guard, value);
        for (const [name, gradient] of Object.entries(grads)) {
          const accumulated = gradients[name];
          gradients[name] = accumulated ? tf.add(accumulated, gradient) : gradient;
          if (accumulated) tf.dispose([accumulated, gradient]);
        }
      }
      const parameters = variables
        .filter(({ name }) => gradients[name])
        .map((value) => ({
          value,
          gradient: gradients[value.name],
          groupIndex: this.#groupIndices.get(value) ?? 0,
        }));
      updateRunningStatistics(statisticUpdates, guard);
      this.optimizer.update(parameters, { hyperparameters: inputs.hyperparameters, guard });
      return guard;
    } catch (error) {
      releaseTape();
      throw error;
    } finally {
      for (const { batch } of statisticUpdates) batch.dispose();
    }
  }

  /** Returns one micro-batch's contribution to the batch's mean loss. */
  #computeLoss(
    inputs: tf.NamedTensorMap,
    microBatchIndex: number,
    statisticUpdates: StatisticUpdate[],
  ): tf.Scalar {
    const { functionName, batch, microBatches, dropoutSeeds } = this.#pending;
    const rows = microBatches[microBatchIndex];
    const sliceRows = (tensor: tf.Tensor) =>
      microBatches.length > 1 ? tf.slice(tensor, rows[0], rows.length) : tensor;
    const seedsByLayer = this.#dropoutLayers.map((layer, layerIndex) => {
      const index = microBatchIndex * this.#dropoutLayers.length + layerIndex;
      return [layer, { value: dropoutSeeds[index], tensor: inputs.dropoutSeeds, index }] as const;
    });
    const context = { training: true, dropoutSeeds: new Map(seedsByLayer), statisticUpdates };
    const outputs = this.#outputs.compute(sliceRows(inputs.input), context);
    const targets = Object.entries(inputs)
      .filter(([name]) => name.startsWith(TARGET_PREFIX))
      .map(([name, tensor]) => [name.slice(TARGET_PREFIX.length), sliceRows(tensor)]);

    const { loss, objective = computeWeightedCrossEntropy } = this.settings;
    const computeLosses: Objective = loss
      ? adaptLoss(functionName, loss, selectExamples(batch, rows))
      : objective;
    const losses = computeLosses(outputs, Object.fromEntries(targets) as Targets);
    if (!(losses instanceof tf.Tensor) || losses.shape.join() !== String(rows.length)) {
      const actual =
        losses instanceof tf.Tensor ? `shape [${losses.shape.join(', ')}]` : describeValue(losses);
      const message = `objective must return one loss per example, a tensor of shape [${rows.length}], got ${actual}`;
      throw new MiError('SHAPE_MISMATCH', functionName, message);
    }
    const penalties = this.network.calculateLosses().map((penalty) => tf.mul(penalty, rows.length));
    const total = penalties.reduce((subtotal, penalty) => tf.add(subtotal, penalty), tf.sum(losses));
    return tf.mul(total, 1 / batch.labels.length);
  }
}
