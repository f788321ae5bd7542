import { MiError } from '@mi/core';
import {
  createSignalTeacher,
  createVideoStudent,
  type EegModelName,
  eegModels,
  importResNetWeights,
  type RawEegModelName,
  rawEegModels,
  type VideoModelName,
  videoModels,
} from '@mi/models';
import * as tf from '@tensorflow/tfjs';
import type { Network } from './run';

/** `'LRCN_Pooled'` is `createVideoStudent` of `@mi/models`. The others are the paper's video networks. */
export type StudentModelName = VideoModelName | 'LRCN_Pooled';

/** `'TemporalCNN'` is `createSignalTeacher` of `@mi/models`. The others are the paper's EEG networks and the raw-EEG ones. */
export type TeacherModelName = EegModelName | RawEegModelName | 'TemporalCNN';

/** A teacher's example: `vector` is [featureCount], `sequence` [timeStepCount, channelCount], `raw` [channelCount, sampleCount]. */
export const INPUT_LAYOUTS = ['vector', 'sequence', 'raw'] as const;

/** One of {@link INPUT_LAYOUTS}. */
export type InputLayout = (typeof INPUT_LAYOUTS)[number];

/** A user-defined network. */
export interface CustomNetwork {
  /** Identifies it in reports. */
  name: string;
  /** If given, stored runs with the same name and version are reused, so change it whenever `build` changes. */
  version?: string;
  /**
   * Creates a model with one input that outputs logits. Feature losses attach to its last hidden layer.
   *
   * @param options `inputShape` excludes the batch axis; a student's is [frames, size, size, 3].
   */
  build(options: { classes: number; inputShape: number[]; seed: number }): tf.LayersModel;
}

/** A user-defined teacher. */
export interface CustomTeacher extends CustomNetwork {
  /** The default is `'sequence'` for a signal, and otherwise `'vector'`, which for EEG holds FBCSP features. */
  input?: InputLayout;
}

/** The networks of the paper's Table 2. */
export const PAPER_STUDENT_MODELS = /* @__PURE__ */ Object.keys(videoModels) as VideoModelName[];
/** The networks of the paper's Tables 3 and 4. */
export const PAPER_TEACHER_MODELS = /* @__PURE__ */ Object.keys(eegModels) as EegModelName[];
/** All built-in students. */
export const STUDENT_MODELS: StudentModelName[] = [...PAPER_STUDENT_MODELS, 'LRCN_Pooled'];
/** All built-in teachers. */
export const TEACHER_MODELS: TeacherModelName[] = [
  ...PAPER_TEACHER_MODELS,
  'TemporalCNN',
  'EEGNet',
  'ShallowConvNet',
];

/** Returns the input layout of a built-in teacher. */
export function getInputLayout(model: string): InputLayout {
  if (model === 'TemporalCNN') return 'sequence';
  return Object.hasOwn(rawEegModels, model) ? 'raw' : 'vector';
}

function buildTeacher({ model, width, classes, inputShape }: Network, seed: number): tf.LayersModel {
  const common = { classes: classes.length, width, seed };
  if (model === 'TemporalCNN') {
    const [frames, channels] = inputShape;
    return createSignalTeacher({ ...common, frames, channels });
  }
  if (getInputLayout(model) === 'raw') {
    const [channels, samples] = inputShape;
    return rawEegModels[model as RawEegModelName]({ ...common, channels, samples });
  }
  return eegModels[model as EegModelName]({ ...common, features: inputShape[0] });
}

function buildCustomNetwork(custom: CustomNetwork, { classes, inputShape }: Network, seed: number) {
  const model = custom.build({ classes: classes.length, inputShape: [...inputShape], seed });
  const expected = `[${inputShape}] to [${classes.length}]`;
  const actual =
    model instanceof tf.LayersModel
      ? `[${model.inputs.map(({ shape }) => shape.slice(1))}] to [${model.outputs.map(({ shape }) => shape.slice(1))}]`
      : 'no tf.LayersModel';
  if (actual === expected) return model;
  throw new MiError(
    'SHAPE_MISMATCH',
    custom.name,
    `build must return a model from ${expected}, got ${actual}`,
  );
}

/**
 * Builds an untrained network.
 *
 * @param options `custom` implements a user-defined network, and `weights` is a pretrained ResNet as safetensors.
 * @throws `SHAPE_MISMATCH` if a custom network or the weights have other shapes than `network` specifies.
 */
export function buildNetwork(
  network: Network,
  { seed = 1, custom, weights }: { seed?: number; custom?: CustomNetwork; weights?: Uint8Array } = {},
): tf.LayersModel {
  const { model, width, classes, video } = network;
  if (!video) return custom ? buildCustomNetwork(custom, network, seed) : buildTeacher(network, seed);
  const { frames, size, motion } = video;
  const options = { classes: classes.length, width, seed, frames, size, zeroOutput: true };
  if (!custom && model === 'LRCN_Pooled')
    return createVideoStudent({ ...options, motion, pretrained: weights });
  const student = custom
    ? buildCustomNetwork(custom, network, seed)
    : videoModels[model as VideoModelName](options);
  try {
    if (weights) importResNetWeights(student, weights);
    return student;
  } catch (error) {
    student.dispose();
    throw error;
  }
}
