// The saved format of a decoder.
import { type Envelope, MiError, Rule, readSaved, rule } from '@mi/core';
import { Asr, type SavedAsr } from '../asr/asr';
import { toSampleWindow } from '../epochs/locate';
import { designBandFilters } from '../features/covariances';
import { Fbcsp, type SavedFbcsp } from '../features/fbcsp';
import { createBandRule, FEATURE_KINDS, type FeatureKind } from './options';
import { designSections } from './preprocessing';
import type { DecoderPipeline, DecoderReport, DecoderState, SubjectProfile } from './state';

export interface SavedEegDecoder extends Envelope {
  pipeline: DecoderPipeline;
  classes: string[];
  profile?: {
    badChannels: string[];
    removedComponentCount: number;
    spatialMap: { matrix: number[]; offsets: number[] };
    asr?: SavedAsr;
    trialCount: number;
    covariance: number[];
    amplitudeMean: number[];
    amplitudeCovariance: number[];
  };
  fbcsp?: { model: SavedFbcsp; targetCovariance: number[] };
  classifiers: { kind: FeatureKind; scale: number; weights: number[][]; biases: number[] }[];
  logPriors: number[];
  smoothing: number;
  report: DecoderReport;
}

const SAVED = { format: '@mi/eeg-dsp/decoder', version: 1 };

/** Converts a state to plain data that shares nothing with it. */
export function saveState({ profile, fbcsp, classifiers, ...fields }: DecoderState): SavedEegDecoder {
  const saveProfile = ({ asr, spatialMap, ...statistics }: SubjectProfile) => ({
    ...statistics,
    badChannels: [...statistics.badChannels],
    spatialMap: { matrix: Array.from(spatialMap.matrix), offsets: Array.from(spatialMap.offsets) },
    ...(asr && { asr: asr.toJSON() }),
    covariance: [...statistics.covariance],
    amplitudeMean: [...statistics.amplitudeMean],
    amplitudeCovariance: [...statistics.amplitudeCovariance],
  });
  return {
    ...SAVED,
    ...structuredClone(fields),
    ...(profile && { profile: saveProfile(profile) }),
    ...(fbcsp && { fbcsp: { model: fbcsp.model.toJSON(), targetCovariance: [...fbcsp.targetCovariance] } }),
    classifiers: classifiers.map(({ kind, scale, weights, biases }) => ({
      kind,
      scale,
      weights: weights.map((row) => [...row]),
      biases: [...biases],
    })),
  };
}

function createStateRules() {
  const strings = rule.array(rule.string());
  const numbers = rule.array(rule.number());
  const count = rule.integer({ min: 0 });
  const fraction = rule.number({ min: 0, max: 1 });
  const vector = new Rule((value, context) => Float64Array.from(numbers.read(value, context)));
  const matrix = rule.array(vector);
  const kind = rule.oneOf(FEATURE_KINDS);
  return {
    pipeline: rule.object({
      sampleRate: rule.number({ above: 0 }),
      channels: strings,
      events: strings,
      start: rule.number(),
      end: rule.number(),
      lowHz: rule.number({ min: 0 }),
      highHz: rule.number({ min: 0 }),
      notchesHz: rule.array(rule.number({ min: 1 })),
      phase: rule.oneOf(['causal', 'zero']),
      reference: rule.oneOf(['average', 'original']),
      badChannels: rule.boolean(),
      artifacts: rule.oneOf(['none', 'ica', 'asr']),
      band: createBandRule(),
      binCount: rule.integer({ min: 1 }),
      seed: rule.integer({ min: 0, max: 2 ** 32 - 1 }),
    }),
    classes: strings,
    profile: rule
      .object({
        badChannels: strings,
        removedComponentCount: count,
        spatialMap: rule.object({ matrix: vector, offsets: vector }),
        asr: rule.required().optional(),
        trialCount: rule.number({ min: 0 }),
        covariance: vector,
        amplitudeMean: vector,
        amplitudeCovariance: vector,
      })
      .optional(),
    fbcsp: rule.object({ model: rule.required(), targetCovariance: vector }).optional(),
    classifiers: rule.array(
      rule.object({ kind, scale: rule.number({ min: 0 }), weights: matrix, biases: numbers }),
    ),
    logPriors: numbers,
    smoothing: fraction,
    report: rule.object({
      trialCount: count,
      subjectCount: count,
      heldOut: rule.oneOf(['subjects', 'runs', 'time blocks']),
      features: rule.array(rule.object({ kind, featureCount: count, weight: fraction })),
      dropped: rule.array(
        rule.object({
          run: count,
          trialId: count,
          label: rule.string(),
          kind: rule.oneOf(['edge', 'gap', 'annotation', 'amplitude']),
          reason: rule.string(),
        }),
      ),
    }),
  };
}

function checkState(functionName: string, state: DecoderState): void {
  const { pipeline, classes, profile, fbcsp, classifiers } = state;
  const channelCount = pipeline.channels.length;
  const assertValid = (condition: unknown, message: string) => {
    if (!condition) throw new MiError('INVALID_MODEL', functionName, message);
  };
  const checkLength = (name: string, values: ArrayLike<unknown> | undefined, expectedCount: number) =>
    assertValid(
      !values || values.length === expectedCount,
      `${name} must have ${expectedCount} entries, got ${values?.length}`,
    );
  const checkUnique = (name: string, values: string[]) =>
    assertValid(new Set(values).size === values.length, `${name} must be unique, got ${values.join(', ')}`);
  assertValid(classes.length >= 2, `classes must have at least 2 entries, got ${classes.length}`);
  checkUnique('classes', classes);
  assertValid(channelCount > 0, 'pipeline.channels must not be empty');
  assertValid(classifiers.length > 0, 'classifiers must not be empty');
  const { sampleCount } = toSampleWindow(functionName, pipeline, pipeline.sampleRate);
  assertValid(
    pipeline.binCount <= sampleCount,
    `pipeline.binCount must be at most the window's ${sampleCount} samples, got ${pipeline.binCount}`,
  );
  assertValid(
    !profile || (pipeline.artifacts === 'asr') === (profile.asr !== undefined),
    `profile.asr must be ${profile?.asr ? 'absent' : 'present'} when pipeline.artifacts is '${pipeline.artifacts}'`,
  );
  designSections(functionName, pipeline);
  designBandFilters(functionName, [pipeline.band], pipeline.sampleRate);
  checkLength('logPriors', state.logPriors, classes.length);
  checkLength('profile.asr.channels', profile?.asr?.channels, channelCount);
  checkLength('profile.spatialMap.matrix', profile?.spatialMap.matrix, channelCount ** 2);
  checkLength('profile.spatialMap.offsets', profile?.spatialMap.offsets, channelCount);
  checkLength('profile.covariance', profile?.covariance, channelCount ** 2);
  checkLength('profile.amplitudeMean', profile?.amplitudeMean, channelCount * pipeline.binCount);
  checkLength('profile.amplitudeCovariance', profile?.amplitudeCovariance, channelCount ** 2);
  checkLength('fbcsp.targetCovariance', fbcsp?.targetCovariance, channelCount ** 2);
  checkLength('fbcsp.model.channels', fbcsp?.model.channels, channelCount);
  checkUnique(
    'the kinds of classifiers',
    classifiers.map(({ kind }) => kind),
  );
  const featureCounts = {
    'tangent-space': (channelCount * (channelCount + 1)) / 2,
    amplitude: channelCount * pipeline.binCount,
    fbcsp: fbcsp?.model.featureCount ?? 0,
  };
  for (const { kind, weights, biases } of classifiers) {
    checkLength(`the ${kind} biases`, biases, classes.length);
    checkLength(`the ${kind} weights`, weights, classes.length);
    for (const row of weights) checkLength(`a row of the ${kind} weights`, row, featureCounts[kind]);
  }
}

/**
 * Validates and restores the result of {@link saveState}.
 *
 * @throws `INVALID_MODEL` or `UNSUPPORTED_VERSION`.
 */
export function restoreState(functionName: string, json: unknown): DecoderState {
  return readSaved(functionName, json, SAVED, createStateRules(), ({ profile, fbcsp, ...fields }) => {
    const state = {
      ...fields,
      profile: profile && {
        ...profile,
        asr: profile.asr === undefined ? undefined : Asr.fromJSON(profile.asr),
      },
      fbcsp: fbcsp && { ...fbcsp, model: Fbcsp.fromJSON(fbcsp.model) },
    };
    checkState(functionName, state);
    return state;
  });
}
