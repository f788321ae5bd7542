// Resolves validated options and a preset into settings, which are plain data.
import { MiError } from '@mi/core';
import { DEFAULT_PRETRAINED_MODEL } from '@mi/models';
import type { TeacherSource } from '../data/teacher-source';
import { getInputLayout, type InputLayout } from '../runs/networks';
import type { Augmentation, Training } from '../runs/run';
import { type PresetName, studyPresets } from './presets';
import { type CheckedCommonOptions, omitUndefined } from './rules';

/** Training settings with a budget in `steps`, in `epochs`, or neither if it depends on the number of clips. */
export interface TrainingSettings extends Omit<Training, 'epochs'> {
  /** The name of a built-in or custom network. */
  model: string;
  width: number;
  epochs?: number;
}

/** Resolved `StudentOptions`. */
export interface StudentSettings extends TrainingSettings {
  frames: number;
  size: number;
  /** The name or path of the backbone's weights; true if they were given as bytes. */
  pretrained: string | boolean;
  /** Undefined until the clips are decoded, if it depends on them. */
  motion?: boolean;
  mirror: boolean;
  augmentation: Augmentation;
}

/** Resolved `TeacherOptions`. */
export interface TeacherSettings extends TrainingSettings {
  input: InputLayout;
  crossFit: boolean;
  ica: boolean;
  align: boolean;
  shrink: boolean;
  windows: number;
}

/** Resolved `CommonOptions`. */
export interface Settings {
  preset: PresetName;
  student: StudentSettings;
  teacher: TeacherSettings;
  folds: number;
  testFraction: number;
  seed: number;
}

/** What the defaults depend on, in addition to the preset. */
export interface SettingsContext {
  functionName: string;
  source?: TeacherSource;
  usesTeacherFeatures: boolean;
  /** Whether a full-width student is pretrained unless the options say otherwise. */
  isPretrainedByDefault: boolean;
}

const PRETRAINED_WIDTH = 64;
/** The students whose backbone fits the default weights. */
const DEFAULT_PRETRAINED_STUDENTS = ['LRCN_Pooled', 'LRCN_18'];
/** Signals and features have one example per clip, and EEG one per trial, so their teachers need more epochs. */
const MIN_EPOCHS_WITHOUT_EEG = 100;
const DEFAULT_WINDOW_COUNT = 4;
/** The raw-EEG networks default to their published widths. */
const RAW_EEG_WIDTHS: Record<string, number> = { EEGNet: 8, ShallowConvNet: 40 };
/** A budget in steps is divided into this many periods, each of which ends with a validation and a checkpoint. */
const REPORT_PERIOD_COUNT = 10;

type Budget = Pick<TrainingSettings, 'steps' | 'epochs'>;

/** A budget in the options replaces the preset's, whichever unit each has. */
function resolveBudget(functionName: string, section: string, options: Budget, defaults: Budget): Budget {
  if (options.steps !== undefined && options.epochs !== undefined) {
    const message = `${section}.steps (${options.steps}) conflicts with ${section}.epochs (${options.epochs}); specify only one`;
    throw new MiError('INVALID_OPTION', functionName, message);
  }
  const { steps, epochs } = (options.steps ?? options.epochs) === undefined ? defaults : options;
  return { steps, epochs };
}

function resolveStudent(options: CheckedCommonOptions, context: SettingsContext): StudentSettings {
  const defaults = studyPresets[options.preset].student;
  const { weights, model = defaults.model, ...overrides } = options.student;
  const student = { ...defaults, ...overrides };
  if (weights && overrides.pretrained !== undefined) {
    throw new MiError(
      'INVALID_OPTION',
      context.functionName,
      'student.weights conflicts with student.pretrained; specify only one',
    );
  }
  const fitsDefaultWeights =
    DEFAULT_PRETRAINED_STUDENTS.includes(model as string) && student.width === PRETRAINED_WIDTH;
  const usesDefaultWeights =
    context.isPretrainedByDefault && options.preset === 'default' && fitsDefaultWeights;
  return {
    ...student,
    ...resolveBudget(context.functionName, 'student', overrides, defaults as Budget),
    model: typeof model === 'string' ? model : model.name,
    pretrained: weights ? true : (overrides.pretrained ?? (usesDefaultWeights && DEFAULT_PRETRAINED_MODEL)),
    motion: model === 'LRCN_Pooled' && student.motion,
    augmentation: { ...defaults.augmentation, ...omitUndefined(overrides.augmentation ?? {}) },
  };
}

/** Resolves the settings of a teacher network, by default the one that `options` names. */
export function resolveTeacher(
  options: CheckedCommonOptions,
  { functionName, source, usesTeacherFeatures }: SettingsContext,
  selectedModel = options.teacher.model,
): TeacherSettings {
  const preset = studyPresets[options.preset];
  const readsSequences = source === 'signal' && options.preset !== 'paper';
  const model = selectedModel ?? (readsSequences ? 'TemporalCNN' : 'TCN_CNN');
  const input =
    typeof model === 'string'
      ? getInputLayout(model)
      : (model.input ?? (source === 'signal' ? 'sequence' : 'vector'));
  if ((input === 'raw' && source !== 'eeg') || (input === 'sequence' && source === 'features')) {
    const required = input === 'raw' ? 'EEG recordings' : 'a signal or EEG recordings';
    const name = typeof model === 'string' ? model : model.name;
    throw new MiError('INVALID_OPTION', functionName, `the teacher ${name} requires ${required}`);
  }

  const { crossFit, align, shrink, ...vectorTraining } = preset.teacher;
  const epochs = Math.max(vectorTraining.epochs, source === 'eeg' ? 0 : MIN_EPOCHS_WITHOUT_EEG);
  const training = input === 'vector' ? { ...vectorTraining, epochs } : preset.temporalTeacher;
  const usesWindows = source === 'eeg' && (usesTeacherFeatures || input === 'sequence');
  return {
    ...training,
    width: RAW_EEG_WIDTHS[model as string] ?? training.width,
    crossFit,
    align,
    shrink,
    ica: true,
    windows: usesWindows ? DEFAULT_WINDOW_COUNT : 1,
    ...options.teacher,
    ...resolveBudget(functionName, 'teacher', options.teacher, training),
    model: typeof model === 'string' ? model : model.name,
    input,
  };
}

/**
 * Fills in the defaults of validated options.
 *
 * @throws `INVALID_OPTION` for conflicting options, or a teacher that cannot read the data.
 */
export function resolveSettings(options: CheckedCommonOptions, context: SettingsContext): Settings {
  const { preset, folds = studyPresets[preset].folds, testFraction, seed } = options;
  const student = resolveStudent(options, context);
  return { preset, student, teacher: resolveTeacher(options, context), folds, testFraction, seed };
}

/**
 * Converts settings into the training of one run.
 *
 * @param exampleCount The number of labeled training examples.
 */
export function toTraining(settings: TrainingSettings, exampleCount: number): Training {
  const { optimizer, learningRate, weightDecay, slowAfter, batchSize, balanced } = settings;
  const epochs = settings.epochs ?? Math.min(REPORT_PERIOD_COUNT, settings.steps as number);
  const epochSteps = slowAfter === undefined ? epochs * Math.ceil(exampleCount / batchSize) : undefined;
  const steps = settings.steps ?? epochSteps;
  return { optimizer, learningRate, weightDecay, slowAfter, batchSize, balanced, epochs, steps };
}
