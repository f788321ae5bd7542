import { createSeedRule, MiError, Rule, readOptions, rule } from '@mi/core';
import type * as tf from '@tensorflow/tfjs';
import type { TrainingData } from '../data/dataset';
import { estimateActivationBytes, getClassCount, getExampleShape } from '../graph';
import type { CheckpointStore } from './checkpoint';
import type { Loss, Objective, TargetLoader } from './objective';
import type { EpochReport, Monitor } from './report';
import { createScheduleRule, type Schedule } from './schedule';

/** Options of {@link createTrainer}. */
export interface TrainerOptions {
  /** `'paper'` takes the defaults here and in `fit` from {@link trainingPresets}, by the network's input shape. */
  preset?: 'paper';
  /** `'adamw'` by default. Both follow PyTorch. */
  optimizer?: 'adam' | 'adamw';
  /** 3e-4 by default. */
  learningRate?: number;
  /** Factors on the learning rate of parts of the network, named as in `freeze`: `{ backbone: 0.25 }`. */
  learningRateScales?: Record<string, number>;
  /** As in PyTorch: 0.01 by default for AdamW, and 0 for Adam, which adds it to the gradient. */
  weightDecay?: number;
  /** The coefficient of the sum of squared weights in the loss. Reported losses exclude that term. 0 by default. */
  l2?: number;
  /** One weight per class. In `fit`, `'balanced'` uses the inverse class frequencies, with mirroring counted. */
  classWeights?: ArrayLike<number> | 'balanced';
  /** A custom loss on the logits. It is never replayed. */
  loss?: Loss;
  /** A custom loss on all outputs and targets. The weighted cross-entropy by default. */
  objective?: Objective;
  /**
   * Whether a backend may record a step and replay it without running JavaScript, which is faster. True by default,
   * unless there is an `objective` or a custom layer. Set it then only if they depend on their arguments alone.
   */
  replay?: boolean;
  /** Loads the targets of `objective` for each batch. */
  targets?: TargetLoader;
  /**
   * Linear heads for `objective`, as the number of units by name. They read the features that `predictFeatures`
   * returns, so they have one output per frame if those do. They are part of checkpoints, but not of the network.
   */
  auxiliaryHeads?: Record<string, number>;
  /**
   * The maximum number of examples per forward pass. A larger batch is split, and its gradients are accumulated;
   * batch norm and losses that compare examples then see each part separately. By default, as many as fit in 1.5 GB.
   */
  microBatchSize?: number;
  /** Layers to leave unchanged, each by its name or by a prefix up to a dot, such as `'backbone'`. */
  freeze?: string[];
  /** Determines dropout, the order of examples, augmentation and the auxiliary heads' weights. 1 by default. */
  seed?: number;
}

/** The progress of `fit`. It is reported after each step, and again with `report` at the end of each epoch. */
export interface TrainingProgress {
  /** Counts from 1. */
  epoch: number;
  epochs: number;
  /** The number of completed steps, out of `total` unless training stops early. */
  done: number;
  total: number;
  /** The mean training loss of the epoch so far. */
  loss: number;
  report?: EpochReport;
}

/** Options of {@link Trainer.fit}. */
export interface FitOptions {
  /**
   * The number of passes over the labeled examples; 30 by default. With `steps`, the number of equal periods into
   * which they are divided, each with a report, a validation and a checkpoint; 10 by default.
   */
  epochs?: number;
  /** The total number of steps, independent of the dataset's size. Every batch is then full. */
  steps?: number;
  /** 8 by default. */
  batchSize?: number;
  /** A constant learning rate by default. */
  schedule?: Schedule;
  /**
   * The fraction of each batch that is drawn from all examples, with labels hidden. 0.5 by default if the trainer has
   * an `objective` and the data has unlabeled examples, and otherwise 0.
   */
  unlabeledFraction?: number;
  /** Labeled examples that are evaluated after each epoch. */
  validation?: TrainingData;
  /** `'accuracy'` by default. The lower validation loss breaks a tie. */
  monitor?: Monitor;
  /** Whether the network ends with the weights of the best epoch on `validation`. True by default. */
  restoreBest?: boolean;
  /** Stops after this many epochs without improvement. Requires `validation`. */
  patience?: number;
  /** Stores a checkpoint after epochs. If it holds one, training resumes from it, on any backend. */
  checkpoint?: CheckpointStore;
  /** The minimum time between checkpoints, in seconds. 0 by default. */
  checkpointSeconds?: number;
  /** Determines the order of examples, augmentation and dropout. The trainer's `seed` by default. */
  seed?: number;
  onProgress?: (progress: TrainingProgress) => void;
  /** Aborting rejects `fit` with the signal's reason, after the step in progress. */
  signal?: AbortSignal;
}

/** The paper's training settings (sections 3.1 and 3.2). Its "L2 of 0.01" is read as AdamW's weight decay. */
export const trainingPresets = {
  eeg: {
    trainer: { optimizer: 'adam', learningRate: 3e-4 },
    fit: { epochs: 500, batchSize: 8, schedule: { epochs: [450], factor: 0.1 } },
  },
  video: {
    trainer: { optimizer: 'adamw', learningRate: 3e-5, weightDecay: 0.01 },
    fit: { epochs: 150, batchSize: 8, schedule: { epochs: [100], factor: 0.1 } },
  },
} as const satisfies Record<string, { trainer: TrainerOptions; fit: FitOptions }>;

const DEFAULTS = {
  trainer: { optimizer: 'adamw', learningRate: 3e-4 },
  fit: { epochs: 30, batchSize: 8, schedule: { epochs: [], factor: 0.1 } },
} as const;

const DEFAULT_ADAMW_WEIGHT_DECAY = 0.01;
const DEFAULT_PERIOD_COUNT = 10;

// Leaves space for weights, moments and gradients in WebAssembly's 4 GB address space.
const MAX_ACTIVATION_BYTES = 1.5e9;

function getDefaults(network: tf.LayersModel, preset: string | undefined) {
  if (preset !== 'paper') return DEFAULTS;
  return getExampleShape(network).length === 4 ? trainingPresets.video : trainingPresets.eeg;
}

function createClassWeightsRule(classCount: number): Rule<ArrayLike<number> | 'balanced'> {
  const isWeight = (weight: number) => Number.isFinite(weight) && weight > 0;
  return rule.predicate(`"balanced" or ${classCount} positive numbers, one per class`, (value) => {
    const weights = value as ArrayLike<number> | null;
    return value === 'balanced' || (weights?.length === classCount && Array.from(weights).every(isWeight));
  });
}

/** Creates the rule of an object whose values all satisfy `valueRule`. It is empty by default. */
function createRecordRule(valueRule: Rule<number>): Rule<Record<string, number>> {
  return new Rule((value = {}, context) =>
    Object.fromEntries(
      Object.entries(rule.record().read(value, context)).map(([key, entry]) => [
        key,
        valueRule.read(entry, { ...context, name: `${context.name}.${key}` }),
      ]),
    ),
  );
}

/** Validates {@link TrainerOptions} and applies their defaults. */
export function readTrainerOptions(network: tf.LayersModel, options?: TrainerOptions) {
  const functionName = 'createTrainer';
  const defaults = getDefaults(network, options?.preset).trainer;
  const exampleBytes = Math.max(estimateActivationBytes(network), 1);
  const { weightDecay, ...settings } = readOptions(functionName, options, {
    preset: rule.oneOf(['paper']).optional(),
    optimizer: rule.oneOf(['adam', 'adamw']).default(defaults.optimizer),
    learningRate: rule.number({ min: 0 }).default(defaults.learningRate),
    learningRateScales: createRecordRule(rule.number({ min: 0 })),
    weightDecay: rule.number({ min: 0 }).optional(),
    l2: rule.number({ min: 0 }).default(0),
    classWeights: createClassWeightsRule(getClassCount(network)).optional(),
    loss: rule.callback<Loss>().optional(),
    objective: rule.callback<Objective>().optional(),
    replay: rule.boolean().optional(),
    targets: rule.callback<TargetLoader>().optional(),
    auxiliaryHeads: createRecordRule(rule.integer({ min: 1 })),
    microBatchSize: rule
      .integer({ min: 1 })
      .default(Math.max(Math.floor(MAX_ACTIVATION_BYTES / exampleBytes), 1)),
    freeze: rule.array(rule.string()).default([]),
    seed: createSeedRule(),
  });
  if (settings.loss && settings.objective)
    throw new MiError('INVALID_OPTION', functionName, 'loss and objective are mutually exclusive, got both');
  if (!settings.objective && (settings.targets || Object.keys(settings.auxiliaryHeads).length > 0)) {
    const message = `${settings.targets ? 'targets' : 'auxiliaryHeads'} requires an objective that reads it`;
    throw new MiError('INVALID_OPTION', functionName, message);
  }
  return {
    ...settings,
    weightDecay: weightDecay ?? (settings.optimizer === 'adamw' ? DEFAULT_ADAMW_WEIGHT_DECAY : 0),
  };
}

/** Validated {@link TrainerOptions}, with defaults applied. */
export type TrainerSettings = ReturnType<typeof readTrainerOptions>;

/** Validates {@link FitOptions} and applies their defaults. */
export function readFitOptions(network: tf.LayersModel, trainer: TrainerSettings, options?: FitOptions) {
  const defaults = getDefaults(network, trainer.preset).fit;
  const metricNames: unknown[] = ['accuracy', 'balancedAccuracy', 'loss'];
  const hasPeriods = options?.steps !== undefined && trainer.preset === undefined;
  const settings = readOptions('fit', options, {
    epochs: rule.integer({ min: 1 }).default(hasPeriods ? DEFAULT_PERIOD_COUNT : defaults.epochs),
    steps: rule.integer({ min: 1 }).optional(),
    batchSize: rule.integer({ min: 1 }).default(defaults.batchSize),
    schedule: createScheduleRule().default(defaults.schedule),
    unlabeledFraction: rule.number({ min: 0, below: 1 }).optional(),
    validation: rule.required<TrainingData>().optional(),
    monitor: rule
      .predicate<Monitor>(
        '"accuracy", "balancedAccuracy", "loss" or a function',
        (value) => typeof value === 'function' || metricNames.includes(value),
      )
      .default('accuracy'),
    restoreBest: rule.boolean().default(true),
    patience: rule.integer({ min: 1 }).optional(),
    checkpoint: rule
      .predicate<CheckpointStore>(
        'an object with load and save methods, as checkpointFile returns',
        (value) => ['load', 'save'].every((method) => typeof Object(value)[method] === 'function'),
      )
      .optional(),
    checkpointSeconds: rule.number({ min: 0 }).default(0),
    seed: createSeedRule().default(trainer.seed),
    onProgress: rule.callback<FitOptions['onProgress']>().optional(),
    signal: rule.signal().optional(),
  });
  if (settings.patience !== undefined && !settings.validation)
    throw new MiError('INVALID_OPTION', 'fit', `patience (${settings.patience}) requires validation data`);
  if (settings.unlabeledFraction && !trainer.objective) {
    const message = `unlabeledFraction (${settings.unlabeledFraction}) requires a trainer with an objective`;
    throw new MiError('INVALID_OPTION', 'fit', message);
  }
  return settings;
}

/** Validated {@link FitOptions}, with defaults applied. */
export type FitSettings = ReturnType<typeof readFitOptions>;
