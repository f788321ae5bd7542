import { childSeed, MiError } from '@mi/core';
import * as tf from '@tensorflow/tfjs';
import {
  type CheckedDataset,
  computeDatasetClassWeights,
  type DeviceLoader,
  disposeBatch,
  readDataset,
  readOptionalLabels,
  type TrainingData,
  UNLABELED,
} from '../data/dataset';
import { toInputTensor } from '../data/inputs';
import { createEventLoopYielder } from '../event-loop';
import { getClassCount } from '../graph';
import { predictInBatches } from '../inference/predict';
import { InferenceSession } from '../inference/session';
import { toVariables, type Variables } from '../weights';
import { type RunIdentity, restoreCheckpoint, saveCheckpoint } from './checkpoint';
import { computeRunIdentity } from './identity';
import type { LossBatch } from './objective';
import type { FitSettings } from './options';
import { getTrainingPriors, recordClassWeights } from './priors';
import { computeValidationReport, type EpochReport, type FitReport, findBestEpoch } from './report';
import { BatchSampler } from './sampler';
import { computeLearningRateFactor } from './schedule';
import type { TrainingStep } from './step';

const FUNCTION_NAME = 'fit';
const DEFAULT_UNLABELED_FRACTION = 0.5;

/** A gradient can overflow while the loss is finite, and a ReLU can then hide the NaN weights from later losses. */
async function assertFiniteWeights(weights: tf.Variable[], epoch: number): Promise<void> {
  const total = tf.tidy(() => tf.addN(weights.map((weight) => tf.sum(weight))));
  const [value] = await total.data().finally(() => total.dispose());
  if (Number.isFinite(value)) return;
  const message = `a weight is not finite after epoch ${epoch}; lower learningRate, or check the gradient of the loss`;
  throw new MiError('NON_FINITE', FUNCTION_NAME, message);
}

/** Copies the data. A clone would share it, which forces the next in-place update to reallocate and re-record. */
function copyTensor(tensor: tf.Tensor): tf.Tensor {
  return tf.mul(tensor, 1);
}

/** Runs one call of `fit`: the epochs, validation, checkpoints and early stopping. */
export class TrainingLoop {
  readonly #step: TrainingStep;
  readonly #settings: FitSettings;
  readonly #learningRate: number;
  readonly #training: CheckedDataset;
  readonly #validation?: CheckedDataset;
  readonly #sampler: BatchSampler;
  readonly #classWeights?: ArrayLike<number>;
  readonly #weights: tf.Variable[];
  readonly #history: EpochReport[] = [];
  readonly #yieldToEventLoop: () => Promise<void>;
  /** The weights of the best epoch, in the order of `#weights`. Empty if they will not be restored. */
  #bestWeights: tf.Variable[] = [];
  #identity?: Promise<RunIdentity>;

  constructor(step: TrainingStep, learningRate: number, data: TrainingData, settings: FitSettings) {
    const classCount = getClassCount(step.network);
    const { classWeights, objective } = step.settings;
    this.#training = readDataset(FUNCTION_NAME, 'data', data, classCount);
    this.#validation =
      settings.validation && readDataset(FUNCTION_NAME, 'validation', settings.validation, classCount);
    const { labels } = this.#training;
    if (this.#validation?.labels.includes(UNLABELED)) {
      const message = `validation.labels[${this.#validation.labels.indexOf(UNLABELED)}] is ${UNLABELED}; validation examples must be labeled`;
      throw new MiError('INVALID_INPUT', FUNCTION_NAME, message);
    }
    // Otherwise labels of -1 and 1, or the result of a failed indexOf, would silently drop examples.
    if (labels.includes(UNLABELED) && !objective && settings.unlabeledFraction === undefined) {
      const message = `labels[${labels.indexOf(UNLABELED)}] must be a class index from 0 to ${classCount - 1}, got ${UNLABELED}; unlabeled examples require an objective, or unlabeledFraction: 0 to skip them`;
      throw new MiError('INVALID_INPUT', FUNCTION_NAME, message);
    }
    const { unlabeledFraction = labels.includes(UNLABELED) ? DEFAULT_UNLABELED_FRACTION : 0 } = settings;
    this.#sampler = new BatchSampler(labels, { ...settings, unlabeledFraction });
    this.#classWeights =
      classWeights === 'balanced' ? computeDatasetClassWeights(this.#training, classCount) : classWeights;
    this.#weights = toVariables(step.network.weights);
    this.#step = step;
    this.#settings = settings;
    this.#learningRate = learningRate;
    this.#yieldToEventLoop = createEventLoopYielder(settings.signal);
  }

  async run(): Promise<FitReport> {
    const { checkpoint, checkpointSeconds, restoreBest } = this.#settings;
    const { network, optimizer } = this.#step;
    const history = this.#history;
    using trainingLoader = this.#training.openDeviceLoader();
    using validationLoader = this.#validation?.openDeviceLoader();
    try {
      if (this.#validation && restoreBest)
        this.#bestWeights = this.#weights.map((weight) =>
          tf.tidy(() => tf.variable(copyTensor(weight), false)),
        );
      await this.#resume();
      recordClassWeights(network, this.#classWeights);
      let lastSaveTime = performance.now();
      while (!this.#getStopReason()) {
        const report = await this.#trainEpoch(history.length + 1, trainingLoader);
        await assertFiniteWeights(this.#weights, report.epoch);
        if (validationLoader) report.validation = await this.#validate(validationLoader);
        history.push(report);
        if (findBestEpoch(history) === report.epoch)
          for (const [index, best] of this.#bestWeights.entries())
            tf.tidy(() => best.assign(copyTensor(this.#weights[index])));
        if (checkpoint && performance.now() - lastSaveTime >= 1000 * checkpointSeconds) {
          await saveCheckpoint(checkpoint, await this.#getIdentity(), this.#getState(), {
            history,
            steps: optimizer.stepCount,
          });
          lastSaveTime = performance.now();
        }
        this.#reportProgress(
          report.epoch,
          this.#sampler.countStepsThrough(report.epoch),
          report.loss,
          report,
        );
      }
      for (const [index, best] of this.#bestWeights.entries()) this.#weights[index].assign(best);
      const priors = getTrainingPriors(network);
      return {
        stopReason: this.#getStopReason() ?? 'epochs',
        epochs: history.length,
        bestEpoch: restoreBest ? findBestEpoch(history) : history.length,
        history,
        ...(priors && { priors }),
      };
    } finally {
      tf.dispose(this.#bestWeights);
    }
  }

  #getStopReason(): FitReport['stopReason'] | undefined {
    const { patience = Infinity } = this.#settings;
    const epochCount = this.#history.length;
    if (epochCount >= this.#sampler.epochCount) return 'epochs';
    return epochCount > 0 && epochCount - findBestEpoch(this.#history) >= patience ? 'patience' : undefined;
  }

  #getIdentity(): Promise<RunIdentity> {
    const trainerSettings = { ...this.#step.settings, learningRate: this.#learningRate };
    const datasets = { training: this.#training, validation: this.#validation };
    this.#identity ??= computeRunIdentity(trainerSettings, this.#settings, datasets);
    return this.#identity;
  }

  /** Names variables by index, since the name of a stock layer depends on how many were created before it. */
  #getState(): Variables {
    const groups = {
      weight: this.#weights,
      best: this.#bestWeights,
      auxiliary: this.#step.getAuxiliaryVariables(),
    };
    return new Map([
      ...Object.entries(groups).flatMap(([prefix, variables]) =>
        variables.map((variable, index) => [`${prefix}.${index}`, variable] as const),
      ),
      ...this.#step.optimizer.getState(this.#step.getTrainableVariables()),
    ]);
  }

  async #resume(): Promise<void> {
    const bytes = await this.#settings.checkpoint?.load();
    if (bytes === undefined) return;
    const { history, steps } = restoreCheckpoint(bytes, await this.#getIdentity(), this.#getState());
    this.#history.push(...history);
    this.#step.optimizer.stepCount = steps;
  }

  async #loadBatch(
    loader: DeviceLoader,
    epoch: number,
    stepIndex: number,
  ): Promise<{ input: tf.Tensor; batch: LossBatch }> {
    const { network } = this.#step;
    const { indices, labeledCount } = this.#sampler.sampleBatch(epoch, stepIndex);
    const seed = childSeed(
      this.#settings.seed,
      'batch',
      epoch,
      stepIndex - this.#sampler.countStepsThrough(epoch - 1),
    );
    const loaded = await loader.load([...indices], seed);
    try {
      const {
        labels = indices.map((index) => this.#training.labels[index]),
        mirrored = indices.map(() => false),
        frameIndices,
      } = loaded;
      const visibleLabels = readOptionalLabels(
        FUNCTION_NAME,
        labels,
        getClassCount(network),
        indices.length,
      ).fill(UNLABELED, labeledCount);
      const input = toInputTensor(FUNCTION_NAME, network, loaded.inputs);
      if (input.shape[0] === indices.length)
        return {
          input,
          batch: { labels: visibleLabels, indices, mirrored, ...(frameIndices && { frameIndices }) },
        };
      input.dispose();
      const message = `data.load must return ${indices.length} examples, one per index, got ${input.shape[0]}`;
      throw new MiError('SHAPE_MISMATCH', FUNCTION_NAME, message);
    } finally {
      disposeBatch(loaded);
    }
  }

  async #trainEpoch(epoch: number, loader: DeviceLoader): Promise<EpochReport> {
    const { schedule, seed } = this.#settings;
    const { stepCount } = this.#sampler;
    const [startStepIndex, endStepIndex] = [epoch - 1, epoch].map((lastEpoch) =>
      this.#sampler.countStepsThrough(lastEpoch),
    );
    let [learningRate, totalLoss, exampleCount] = [0, 0, 0];
    await this.#yieldToEventLoop();
    let nextBatch = this.#loadBatch(loader, epoch, startStepIndex);
    try {
      for (let stepIndex = startStepIndex; stepIndex < endStepIndex; stepIndex++) {
        const { input, batch } = await nextBatch;
        await this.#yieldToEventLoop();
        learningRate =
          this.#learningRate * computeLearningRateFactor(schedule, { epoch, stepIndex, stepCount });
        const loss = this.#step.run(FUNCTION_NAME, input, batch, {
          learningRate,
          classWeights: this.#classWeights,
          seed,
        });
        // The next batch loads while the device computes. Its error is thrown when it is awaited.
        if (stepIndex + 1 < endStepIndex) nextBatch = this.#loadBatch(loader, epoch, stepIndex + 1);
        nextBatch.catch(() => {});
        totalLoss += batch.indices.length * (await loss.finally(() => input.dispose()));
        exampleCount += batch.indices.length;
        this.#reportProgress(epoch, stepIndex + 1, totalLoss / exampleCount);
      }
    } finally {
      await nextBatch.then(
        ({ input }) => input.dispose(),
        () => {},
      );
    }
    return { epoch, learningRate, loss: totalLoss / exampleCount };
  }

  async #validate({ load }: DeviceLoader) {
    const { exampleCount, labels } = this.#validation as CheckedDataset;
    const { monitor, signal } = this.#settings;
    const { network } = this.#step;
    using session = new InferenceSession(network);
    const [logits] = await predictInBatches(
      FUNCTION_NAME,
      session,
      [network.outputs[0]],
      { exampleCount, load },
      { signal },
    );
    return computeValidationReport(logits, labels, monitor);
  }

  #reportProgress(epoch: number, done: number, loss: number, report?: EpochReport): void {
    const { epochCount, stepCount } = this.#sampler;
    this.#settings.onProgress?.({ epoch, epochs: epochCount, done, total: stepCount, loss, report });
  }
}
