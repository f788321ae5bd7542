// Validates the runs and options of a fit, and locates their trials.

import { describeValue, getDistinctLabels, MiError, rule } from '@mi/core';
import { requireEegIndices } from '../channels/info';
import { findChannels } from '../channels/names';
import { createTrialLabelsRule, locateTrials, toSampleWindow } from '../epochs/locate';
import { PAPER_BANDS } from '../features/covariances';
import type { Band } from '../filters/band';
import { isNotchBelowNyquist } from '../filters/fir-design';
import { openReader, type RecordingInput, type SampleReader } from '../sources/reader';
import { MAINS_FREQUENCIES } from '../spectra/mains';
import { checkDistinctRuns } from './duplicates';
import type { TrainingTrial } from './folds';
import type { Measurement } from './measurements';
import { type DecoderSettings, FEATURE_KINDS, type FeatureKind } from './options';
import { openPipelineReader, type PipelineReader } from './preprocessing';
import type { DecoderPipeline, DecoderReport } from './state';

/** The validated runs, trials and settings of a fit. */
export interface Dataset {
  functionName: string;
  settings: DecoderSettings;
  pipeline: DecoderPipeline;
  kinds: FeatureKind[];
  readers: PipelineReader[];
  names: string[];
  /** Sorted by run, and then by time. */
  trials: TrainingTrial[];
  dropped: DecoderReport['dropped'];
  /** By subject, each trial's measurement or reason for rejection under the latest spatial map, which folds share. */
  measurementCaches: Map<string | number, { key: string; results: Map<TrainingTrial, Measurement | string> }>;
}

const DEFAULT_BAND: Band = [8, 30];
const BIN_COUNT = 16;
const MIN_AVERAGE_REFERENCE_CHANNEL_COUNT = 8;
const MAX_DEFAULT_FBCSP_VALUE_COUNT = 2 ** 25;
const MAX_COVARIANCE_VALUE_COUNT = 2 ** 29;
const MAX_CLASS_COUNT = 200;
// Absorbs the rounding error of a difference such as 0.35 - 0.1.
const TIME_TOLERANCE_SECONDS = 1e-9;
/** The maximum row count of a classifier's Gram matrix. */
const MAX_GRAM_SIZE = 10_000;

/** Runs `operation`, and prefixes the message of a `MiError` with the name of a run. */
export function runWithRunName<Result>(functionName: string, name: string, operation: () => Result): Result {
  try {
    return operation();
  } catch (cause) {
    throw cause instanceof MiError
      ? new MiError(cause.code, functionName, `${name}: ${cause.detail}`, { cause })
      : cause;
  }
}

function createPipeline(
  functionName: string,
  { fields }: SampleReader,
  settings: DecoderSettings,
): DecoderPipeline {
  const { sampleRate } = fields;
  const { start, end, lowHz, highHz = 0, mainsHz, phase, badChannels, artifacts, seed } = settings;
  const channelIndices = settings.channels
    ? findChannels(functionName, fields.channels, settings.channels)
    : requireEegIndices(functionName, fields);
  if (channelIndices.length === 0)
    throw new MiError('INVALID_OPTION', functionName, 'channels must not be empty');
  const defaultHighHz = Math.min(DEFAULT_BAND[1], 0.4 * sampleRate);
  return {
    sampleRate,
    channels: channelIndices.map((channel) => fields.channels[channel]),
    events: [],
    start,
    end,
    lowHz,
    highHz,
    notchesHz:
      mainsHz === undefined
        ? MAINS_FREQUENCIES.filter((frequencyHz) => isNotchBelowNyquist(frequencyHz, sampleRate))
        : mainsHz
          ? [mainsHz]
          : [],
    phase,
    reference:
      settings.reference ??
      (channelIndices.length >= MIN_AVERAGE_REFERENCE_CHANNEL_COUNT ? 'average' : 'original'),
    badChannels,
    artifacts,
    band: settings.band ?? [Math.min(DEFAULT_BAND[0], defaultHighHz / 2), defaultHighHz],
    binCount: Math.min(BIN_COUNT, toSampleWindow(functionName, settings, sampleRate).sampleCount),
    seed,
  };
}

/** Returns why a kind of feature cannot be computed, or undefined if it can. */
function findUnmetRequirement(
  kind: FeatureKind,
  { start, end, sampleRate, band, channels, reference }: DecoderPipeline,
): string | undefined {
  if (kind === 'amplitude') return undefined;
  const [lowHz, highHz] =
    kind === 'fbcsp' ? [PAPER_BANDS[0][0], PAPER_BANDS[PAPER_BANDS.length - 1][1]] : band;
  if (end - start < 1 / lowHz - TIME_TOLERANCE_SECONDS)
    return `a window of at least ${1 / lowHz} s, got start ${start} and end ${end}`;
  if (sampleRate <= 2 * highHz) return `a sample rate above ${2 * highHz} Hz, got ${sampleRate}`;
  const minChannelCount = reference === 'average' ? 3 : 2;
  return kind === 'fbcsp' && channels.length < minChannelCount
    ? `${minChannelCount} channels, got ${channels.length}`
    : undefined;
}

function chooseFeatureKinds(
  functionName: string,
  pipeline: DecoderPipeline,
  trialCount: number,
  settings: DecoderSettings,
): FeatureKind[] {
  const channelCount = pipeline.channels.length;
  const bandValueCount = trialCount * channelCount ** 2;
  const requested = settings.features ?? (settings.preset ? ['fbcsp' as const] : undefined);
  for (const kind of requested ?? []) {
    const unmetRequirement = findUnmetRequirement(kind, pipeline);
    if (unmetRequirement)
      throw new MiError('INVALID_OPTION', functionName, `the ${kind} features need ${unmetRequirement}`);
  }
  const kinds = FEATURE_KINDS.filter((kind) =>
    requested
      ? requested.includes(kind)
      : !findUnmetRequirement(kind, pipeline) &&
        (kind !== 'fbcsp' || bandValueCount * PAPER_BANDS.length <= MAX_DEFAULT_FBCSP_VALUE_COUNT),
  );
  if (kinds.length === 0) throw new MiError('INVALID_OPTION', functionName, 'features must not be empty');
  const valueCount = bandValueCount * (kinds.includes('fbcsp') ? 1 + 3 * PAPER_BANDS.length : 3);
  if (valueCount > MAX_COVARIANCE_VALUE_COUNT) {
    const message = `${trialCount} trials of ${channelCount} channels need more than 4 GiB for their covariances; select fewer channels or trials`;
    throw new MiError('LIMIT_EXCEEDED', functionName, message);
  }
  const gramSize = kinds.includes('tangent-space')
    ? Math.min(trialCount, (channelCount * (channelCount + 1)) / 2)
    : 0;
  if (gramSize <= MAX_GRAM_SIZE) return kinds;
  const message = `the tangent-space features of ${trialCount} trials of ${channelCount} channels need a Gram matrix of ${gramSize} rows, and the limit is ${MAX_GRAM_SIZE}; select fewer channels or trials`;
  throw new MiError('LIMIT_EXCEEDED', functionName, message);
}

/**
 * Returns the distinct labels of `trials`, after checking that there are 2 to 200.
 *
 * @throws `INSUFFICIENT_DATA`, with the reason for the first dropped trial; `LIMIT_EXCEEDED`.
 */
export function readClasses(
  functionName: string,
  trials: readonly TrainingTrial[],
  dropped: DecoderReport['dropped'],
): string[] {
  const classes = getDistinctLabels(trials.map(({ label }) => label));
  if (classes.length > MAX_CLASS_COUNT) {
    throw new MiError(
      'LIMIT_EXCEEDED',
      functionName,
      `the trials must be of at most ${MAX_CLASS_COUNT} classes, got ${classes.length}`,
    );
  }
  if (classes.length >= 2) return classes;
  const cause =
    dropped.length > 0
      ? `; ${dropped.length} trials were dropped, the first because ${dropped[0].reason}`
      : '';
  throw new MiError(
    'INSUFFICIENT_DATA',
    functionName,
    `the trials must be of at least 2 classes, got ${classes.map(describeValue).join() || 'none'}${cause}`,
  );
}

/**
 * Validates the runs of a fit and locates their trials.
 *
 * @throws `INVALID_INPUT` for runs that do not match or that are copies; `INSUFFICIENT_DATA`; `INVALID_OPTION`.
 */
export function openDataset(functionName: string, input: unknown, settings: DecoderSettings): Dataset {
  const runRule = rule.object({
    recording: rule.required<RecordingInput>(),
    subject: rule
      .predicate<string | number>(
        'a string or a number',
        (value) => typeof value === 'string' || Number.isFinite(value),
      )
      .optional(),
    labels: createTrialLabelsRule().optional(),
    name: rule.string().optional(),
  });
  const runs = rule.array(runRule).check(functionName, 'runs', input);
  if (runs.length === 0) throw new MiError('INSUFFICIENT_DATA', functionName, 'runs is empty');
  const missingSubjectCount = runs.filter(({ subject }) => subject === undefined).length;
  if (missingSubjectCount > 0 && missingSubjectCount < runs.length) {
    throw new MiError(
      'INVALID_INPUT',
      functionName,
      `subject must be set for all runs or for none, but ${missingSubjectCount} of ${runs.length} lack it`,
    );
  }
  const names = runs.map(({ name }, run) => name ?? `runs[${run}]`);
  const mapRuns = <Result>(operation: (run: number) => Result) =>
    names.map((name, run) => runWithRunName(functionName, name, () => operation(run)));
  const rawReaders = mapRuns((run) => openReader(functionName, runs[run].recording));
  const pipeline = createPipeline(functionName, rawReaders[0], settings);
  const window = toSampleWindow(functionName, pipeline, pipeline.sampleRate);
  const located = mapRuns((run) =>
    locateTrials(functionName, rawReaders[run].timeline, window, runs[run].labels ?? settings.labels),
  );
  const getEvent = (run: number, trialId: number) => rawReaders[run].fields.events[trialId];
  const trials = located.flatMap((result, run) =>
    result.trials
      .map(({ trialId, label, sample }) => ({
        run,
        trialId,
        label,
        onset: getEvent(run, trialId).onset,
        subject: runs[run].subject ?? '',
        start: sample + window.offset,
      }))
      .sort((a, b) => a.start - b.start),
  );
  const dropped = located.flatMap((result, run) => result.dropped.map((trial) => ({ run, ...trial })));
  pipeline.events = getDistinctLabels(
    [...trials, ...dropped].map(({ run, trialId }) => getEvent(run, trialId).label),
  );
  readClasses(functionName, trials, dropped);

  const openReaders = (phase: DecoderPipeline['phase']) =>
    mapRuns((run) => openPipelineReader(functionName, { ...pipeline, phase }, rawReaders[run]));
  const unfilteredReaders = openReaders('causal');
  const readRows = (run: number, start: number, end: number) =>
    runWithRunName(functionName, names[run], () => unfilteredReaders[run].readRows(start, end));
  checkDistinctRuns(functionName, trials, window.sampleCount, readRows, names);
  const kinds = chooseFeatureKinds(functionName, pipeline, trials.length, settings);
  return {
    functionName,
    settings,
    pipeline,
    kinds,
    readers: openReaders(pipeline.phase),
    names,
    trials,
    dropped,
    measurementCaches: new Map(),
  };
}
