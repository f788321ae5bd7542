import { CONSENSUS_METHODS } from '@mi/cmkd';
import { type Checked, createSeedRule, Rule, type Rules, rule } from '@mi/core';
import { type CustomLoss, createLossNameRule, TARGET_NAMES } from '../runs/losses';
import { type CustomNetwork, INPUT_LAYOUTS, STUDENT_MODELS, TEACHER_MODELS } from '../runs/networks';
import type { RunQueue } from '../runs/queue';
import {
  createAugmentationRule,
  createImitationRule,
  createTemperatureRule,
  createTrainingRules,
  createVideoShapeRules,
} from '../runs/run';
import { createStoreRule } from '../store/store';
import { type PresetName, studyPresets } from './presets';
import type { CommonOptions } from './types';

/** Creates a rule for a nested options object that may be omitted, as may each of its fields. */
function createSectionRule<RuleSet extends Rules>(rules: RuleSet): Rule<Partial<Checked<RuleSet>>> {
  const optionalRules = Object.entries(rules).map(([key, fieldRule]) => [key, fieldRule.optional()]);
  const objectRule = rule.object(Object.fromEntries(optionalRules) as RuleSet);
  return new Rule((value, context) => omitUndefined(objectRule.read(value ?? {}, context)));
}

/** Returns a copy of `fields` without the undefined ones, so that spreading it overrides only given values. */
export function omitUndefined<Fields extends object>(fields: Fields): Partial<Fields> {
  return Object.fromEntries(
    Object.entries(fields).filter(([, value]) => value !== undefined),
  ) as Partial<Fields>;
}

/** Creates a rule for a non-empty array without duplicates. */
export function createUniqueListRule<Item>(itemRule: Rule<Item>): Rule<Item[]> {
  const uniqueRule = rule.predicate<Item[]>(
    'a list of one or more different values',
    (items) => (items as Item[]).length > 0 && new Set(items as Item[]).size === (items as Item[]).length,
  );
  return new Rule((value, context) => uniqueRule.read(rule.array(itemRule).read(value, context), context));
}

/** Creates a rule that accepts a built-in name, or an object that defines a custom implementation. */
function createExtensibleRule<Name, RuleSet extends Rules>(nameRule: Rule<Name>, customRules: RuleSet) {
  const customRule = rule.object({
    name: rule.predicate<string>(
      'a name without "+"',
      (name) => typeof name === 'string' && /^[^+]+$/.test(name),
    ),
    version: rule.string().optional(),
    ...customRules,
  });
  return new Rule((value, context) =>
    typeof value === 'object' ? customRule.read(value, context) : nameRule.read(value, context),
  );
}

/** Creates a rule for a loss name or a {@link CustomLoss}. */
export function createLossRule(): Rule<string | CustomLoss> {
  return createExtensibleRule(createLossNameRule(), {
    targets: createUniqueListRule(rule.oneOf(TARGET_NAMES)),
    compute: rule.callback<CustomLoss['compute']>(),
  });
}

/** Creates the rules of {@link CommonOptions}. Defaults that depend on the preset or the data are left undefined. */
export function createCommonRules() {
  const build = rule.callback<CustomNetwork['build']>();
  const width = rule.integer({ min: 1, max: 256 });
  return {
    preset: rule.oneOf(Object.keys(studyPresets) as PresetName[]).default('default'),
    student: createSectionRule({
      model: createExtensibleRule(rule.oneOf(STUDENT_MODELS), { build }),
      width,
      ...createTrainingRules(),
      ...createVideoShapeRules(),
      pretrained: rule.predicate<string | false>(
        'a model name, a path or false',
        (value) => value === false || (typeof value === 'string' && value !== ''),
      ),
      weights: rule.predicate<Uint8Array>('a Uint8Array', (value) => value instanceof Uint8Array),
      motion: rule.boolean(),
      mirror: rule.boolean(),
      augmentation: createAugmentationRule(),
    }),
    teacher: createSectionRule({
      model: createExtensibleRule(rule.oneOf(TEACHER_MODELS), {
        build,
        input: rule.oneOf(INPUT_LAYOUTS).optional(),
      }),
      width,
      ...createTrainingRules(),
      crossFit: rule.boolean(),
      ica: rule.boolean(),
      align: rule.boolean(),
      shrink: rule.boolean(),
      windows: rule.integer({ min: 1, max: 32 }),
    }),
    folds: rule.integer({ min: 2, max: 100 }).optional(),
    testFraction: rule.number({ above: 0, below: 1 }).default(0.2),
    seed: createSeedRule(),
    store: createStoreRule().optional(),
    queue: rule
      .predicate<RunQueue>('a queue from connectQueue', (value) => typeof Object(value).run === 'function')
      .optional(),
    loadWeights: rule.callback<CommonOptions['loadWeights']>().optional(),
    onProgress: rule.callback<CommonOptions['onProgress']>().optional(),
    onEstimate: rule.callback<CommonOptions['onEstimate']>().optional(),
    signal: rule.signal().optional(),
  };
}

function createDistillationRules() {
  return {
    ...createCommonRules(),
    loss: createLossRule().optional(),
    consensus: rule.oneOf(CONSENSUS_METHODS).default('logits'),
    refit: rule.boolean().optional(),
  };
}

/** Creates the rules of `TrainOptions`. */
export function createTrainRules() {
  return {
    ...createDistillationRules(),
    temperature: createTemperatureRule().optional(),
    imitation: createImitationRule().optional(),
    controls: rule.boolean().default(false),
    validation: rule.boolean().default(true),
  };
}

/** Creates the rules of `StudyOptions`. */
export function createStudyRules() {
  return {
    ...createDistillationRules(),
    losses: createUniqueListRule(createLossRule()).optional(),
    temperatures: createUniqueListRule(createTemperatureRule()).optional(),
    imitations: createUniqueListRule(createImitationRule()).optional(),
    halving: rule.boolean().default(false),
    controls: rule.boolean().default(true),
  };
}

/** Validated {@link CommonOptions}. */
export type CheckedCommonOptions = Checked<ReturnType<typeof createCommonRules>>;

/** Validated `StudyOptions`. */
export type CheckedStudyOptions = Checked<ReturnType<typeof createStudyRules>>;
