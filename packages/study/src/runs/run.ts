import { type Checked, createSeedRule, type Rule, type Rules, rule } from '@mi/core';
import { createHashRule, hashJson } from '../store/hash';

/** The checked fields of `RuleSet`, with those that may be undefined made optional. */
type Fields<RuleSet extends Rules, All = Checked<RuleSet>> = {
  [Key in keyof All as undefined extends All[Key] ? never : Key]: All[Key];
} & { [Key in keyof All as undefined extends All[Key] ? Key : never]?: All[Key] };

function createObjectRule<RuleSet extends Rules>(rules: RuleSet) {
  return rule.object(rules) as unknown as Rule<Fields<RuleSet>>;
}

/** Creates a rule for the softening temperature T. */
export const createTemperatureRule = () => rule.number({ above: 0 });

/** Creates a rule for the imitation weight lambda. */
export const createImitationRule = () => rule.number({ min: 0, max: 1 });

/** Creates the rules of {@link Training}. */
export function createTrainingRules() {
  return {
    optimizer: rule.oneOf(['adam', 'adamw']),
    learningRate: rule.number({ above: 0 }),
    weightDecay: rule.number({ min: 0 }).optional(),
    /** With `steps`, the number of reporting periods. */
    epochs: rule.integer({ min: 1, max: 100_000 }),
    steps: rule.integer({ min: 1, max: 100_000_000 }).optional(),
    slowAfter: rule.number({ above: 0, max: 1 }).optional(),
    batchSize: rule.integer({ min: 1, max: 4096 }),
    balanced: rule.boolean(),
  };
}

/** Creates the rules of a student's `frames` and `size`. */
export function createVideoShapeRules() {
  return { frames: rule.integer({ min: 1, max: 256 }), size: rule.integer({ min: 8, max: 1024 }) };
}

/** Creates a rule for {@link Augmentation}. */
export function createAugmentationRule() {
  const fractionRule = rule.number({ min: 0, below: 1 }).optional();
  return createObjectRule({
    translation: fractionRule,
    zoom: fractionRule,
    rotationDegrees: rule.number({ min: 0, max: 180 }).optional(),
    brightness: fractionRule,
    contrast: fractionRule,
    temporalJitter: rule.boolean().optional(),
  });
}

function createNetworkRule() {
  return createObjectRule({
    model: rule.string(),
    /** Present for a custom network. */
    customVersion: rule.string().optional(),
    width: rule.integer({ min: 1, max: 256 }),
    classes: rule.array(rule.string()),
    /** The shape of one example. */
    inputShape: rule.array(rule.integer({ min: 1 })),
    /** Present for a teacher: the number of examples (EEG windows or sampling phases) per trial. */
    viewCount: rule.integer({ min: 1 }).optional(),
    /** Present for a student. */
    video: createObjectRule({
      ...createVideoShapeRules(),
      /** A multiple of `frames`, from which temporal jitter samples. */
      storedFrames: rule.integer({ min: 1 }),
      duration: rule.number({ above: 0 }),
      motion: rule.boolean(),
      augmentation: createAugmentationRule(),
      /** Present if clips are flipped: the pairs of classes that a flip swaps. */
      mirrorPairs: rule.array(rule.array(rule.string())).optional(),
      /** The key of the pretrained weights. */
      weights: createHashRule().optional(),
    }).optional(),
  });
}

function createExamplesRule() {
  return rule.object({
    /** Blob keys: one per clip, or one for all trials as float32 [trialCount, viewCount, ...inputShape]. */
    keys: rule.array(createHashRule()),
    /** Class indices; -1 is unlabeled. */
    labels: rule.array(rule.integer({ min: -1 })),
  });
}

function createSequenceTargetRule() {
  return createObjectRule({
    /** The key of a float16 blob, [rowCount, timeStepCount, channelCount]. */
    key: createHashRule(),
    /** The same for flipped clips. */
    mirroredKey: createHashRule().optional(),
    timeStepCount: rule.integer({ min: 1 }),
    channelCount: rule.integer({ min: 1 }),
  });
}

function createDistillationRule() {
  return createObjectRule({
    loss: rule.string(),
    /** Present for a custom loss. */
    customVersion: rule.string().optional(),
    temperature: createTemperatureRule().optional(),
    imitation: createImitationRule().optional(),
    /** For each training example, its row in the targets, or -1 if it has none. */
    rowIndices: rule.array(rule.integer({ min: -1 })),
    softLabels: rule.array(rule.array(rule.number())).optional(),
    features: createSequenceTargetRule().optional(),
    signal: createSequenceTargetRule().optional(),
  });
}

/** Creates a rule for a {@link Run}, with which a worker validates a job. */
export function createRunRule() {
  return createObjectRule({
    network: createNetworkRule(),
    training: createObjectRule(createTrainingRules()),
    train: createExamplesRule(),
    validation: createExamplesRule().optional(),
    distillation: createDistillationRule().optional(),
    seed: createSeedRule(),
  });
}

/** One training as plain data. With the release and the numerical tier, it determines the result. */
export type Run = ReturnType<ReturnType<typeof createRunRule>['read']>;
/** A network's name, size and input. */
export type Network = Run['network'];
/** The optimizer, schedule and budget. */
export type Training = Run['training'];
/** Labeled examples in the store. */
export type Examples = Run['train'];
/** A student's loss and targets. */
export type Distillation = NonNullable<Run['distillation']>;
/** A target with one vector per time step. */
export type SequenceTarget = NonNullable<Distillation['features']>;
/** Random transformations of training clips, other than flips. */
export type Augmentation = NonNullable<Network['video']>['augmentation'];

/** Returns the hash under which the result of `run` is stored. */
export function computeRunKey(run: Run, numericalTier: string): Promise<string> {
  return hashJson({ run, numericalTier });
}

/** Returns the number of optimizer steps of a training on `exampleCount` examples. */
export function countSteps({ steps, epochs, batchSize }: Training, exampleCount: number): number {
  return steps ?? epochs * Math.ceil(exampleCount / batchSize);
}
