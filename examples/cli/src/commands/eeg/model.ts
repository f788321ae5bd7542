// The model that `decode` writes, and `predict` and `live` read.
import { join } from 'node:path';
import { type Migration, type RecordingSource, range, readFields, readSaved, rule } from '@mi/core';
import { readJson } from '@mi/core/node';
import {
  EegDecoder,
  Fbcsp,
  type FeatureKind,
  Lda,
  type SavedEegDecoder,
  type WindowOptions,
} from '@mi/eeg-dsp';
import { openRecording, type ReadingOptions, runWithFileName } from './recordings';

export const MODEL_FILE = 'model.json';
export const NETWORK_FILE = 'tcn-cnn.safetensors';

/** The input of TCN_CNN, and the calibration of its output. */
export interface NetworkSettings {
  features: FeatureKind;
  /** The indices of the features that it reads. By default it reads all. */
  columns?: number[];
  temperature: number;
  /** The weight of the uniform distribution in its probabilities. */
  smoothing: number;
}

export interface EegModel {
  decoder: EegDecoder;
  network?: NetworkSettings;
  /** False for a version 1 model, which had no calibration. */
  isCalibrated: boolean;
  /** Whether any of the training runs was simulated. */
  simulated: boolean;
}

/** The flags that choose a model and adapt it. */
export interface ModelOptions {
  model: string;
  adapt?: string[];
  online?: boolean;
}

const ENVELOPE = { format: '@mi/cli/eeg-decoder', version: 2 };

/** Expresses a version 1 model, which is a reference, FBCSP and LDA, as a decoder without filters or alignment. */
const migrateVersion1: Migration = (savedFields) => {
  const rules = {
    reference: rule.oneOf(['average', 'original']),
    start: rule.number(),
    end: rule.number(),
    events: rule.array(rule.string()),
    fbcsp: rule.required(),
    lda: rule.required(),
    hasNetwork: rule.boolean(),
    simulated: rule.boolean().default(false),
  };
  const { fbcsp, lda, hasNetwork, simulated, ...pipeline } = readFields(savedFields, rules, {
    functionName: MODEL_FILE,
    name: 'model',
    code: 'INVALID_MODEL',
  });
  const model = Fbcsp.fromJSON(fbcsp).toJSON();
  const { classes, weights, biases } = Lda.fromJSON(lda).toJSON();
  const { sampleRate, channels, bands } = model;
  const identity = range(channels.length ** 2).map((index) => Number(index % (channels.length + 1) === 0));
  const zeros = channels.map(() => 0);
  const matrix = identity.map(
    (value) => value - (pipeline.reference === 'average' ? 1 / channels.length : 0),
  );
  const decoder: SavedEegDecoder = {
    format: '@mi/eeg-dsp/decoder',
    version: 1,
    pipeline: {
      ...pipeline,
      sampleRate,
      channels,
      lowHz: 0,
      highHz: 0,
      notchesHz: [],
      phase: 'causal',
      badChannels: false,
      artifacts: 'none',
      band: bands[0],
      binCount: 1,
      seed: 1,
    },
    classes,
    profile: {
      badChannels: [],
      removedComponentCount: 0,
      spatialMap: { matrix, offsets: zeros },
      trialCount: 0,
      covariance: identity,
      amplitudeMean: zeros,
      amplitudeCovariance: identity,
    },
    fbcsp: { model, targetCovariance: identity },
    classifiers: [{ kind: 'fbcsp', scale: 1, weights, biases }],
    logPriors: classes.map(() => 0),
    smoothing: 0,
    report: { trialCount: model.report.trials, subjectCount: 1, heldOut: 'runs', features: [], dropped: [] },
  };
  return {
    decoder,
    network: hasNetwork ? { features: 'fbcsp', temperature: 1, smoothing: 0 } : undefined,
    isCalibrated: false,
    simulated,
  };
};

/** Returns the input of TCN_CNN for one trial. */
export function selectNetworkInput(
  features: Partial<Record<FeatureKind, Float64Array>>,
  settings: Pick<NetworkSettings, 'features' | 'columns'>,
): Float64Array {
  const vector = features[settings.features] ?? new Float64Array(0);
  return settings.columns ? Float64Array.from(settings.columns, (column) => vector[column]) : vector;
}

/** Returns the contents of {@link MODEL_FILE}. */
export function serializeModel(model: EegModel): string {
  return JSON.stringify({ ...ENVELOPE, ...model });
}

/**
 * Reads the model in `--model`, and adapts it to the files of `--adapt`.
 *
 * @param windows The windows of those files that adaptation uses. By default their trials, or else sliding windows.
 * @throws `INVALID_FILE`, `INVALID_MODEL` or `UNSUPPORTED_VERSION`.
 */
export async function openModel(
  options: ModelOptions & ReadingOptions,
  windows?: WindowOptions,
): Promise<EegModel> {
  const path = join(options.model, MODEL_FILE);
  const rules = {
    decoder: rule.required(),
    network: rule
      .object({
        features: rule.oneOf(['tangent-space', 'fbcsp', 'amplitude']),
        columns: rule.array(rule.integer({ min: 0 })).optional(),
        temperature: rule.number({ above: 0 }),
        smoothing: rule.number({ min: 0, max: 1 }),
      })
      .optional(),
    isCalibrated: rule.boolean(),
    simulated: rule.boolean(),
  };
  const restoreModel = (fields: Omit<EegModel, 'decoder'> & { decoder: unknown }) => ({
    ...fields,
    decoder: EegDecoder.fromJSON(fields.decoder),
  });
  const model = readSaved(path, await readJson('--model', path), ENVELOPE, rules, restoreModel, {
    1: migrateVersion1,
  });
  if (!options.adapt) return model;

  using resources = new DisposableStack();
  const recordings: RecordingSource[] = [];
  for (const file of options.adapt) recordings.push(await openRecording(file, options, resources));
  const { events, start, end } = model.decoder.pipeline;
  const labels = windows?.labels ?? events;
  const hasTrials = recordings.every((recording) =>
    recording.events.some(({ label }) => labels.includes(label)),
  );
  const decoder = runWithFileName('--adapt', () =>
    model.decoder.adapt(recordings, hasTrials ? { labels } : { stepSeconds: (end - start) / 2 }),
  );
  return {
    ...model,
    decoder,
    simulated: model.simulated || recordings.some((recording) => recording.simulated),
  };
}

/** Returns the warning about a version 1 model, if it applies. */
export function describeCalibration({ isCalibrated }: EegModel): string[] {
  return isCalibrated
    ? []
    : ['This version 1 model has uncalibrated probabilities. Run mi eeg decode again to calibrate them.'];
}
