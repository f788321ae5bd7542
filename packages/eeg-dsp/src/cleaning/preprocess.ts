// The preprocessing pipeline of section 2.3 of the distillation paper.

import {
  type Array2d,
  type Checked,
  createSeedRule,
  MiError,
  type Recording,
  readOptions,
  rule,
} from '@mi/core';
import { Asr } from '../asr/asr';
import { findBadChannels, MIN_INTERPOLATION_SOURCE_COUNT } from '../channels/bad';
import { requireEegIndices } from '../channels/info';
import { channelPositions } from '../channels/positions';
import { type CutEpochs, createEpochRules, type EpochOptions, epoch } from '../epochs/epoch';
import { bandpass, notch } from '../filters/apply';
import { designFilter, designNotch } from '../filters/design';
import { isNotchBelowNyquist } from '../filters/fir-design';
import type { ComponentClassification } from '../ica/artifacts';
import type { IcaMethod } from '../ica/decompose';
import { Ica } from '../ica/ica';
import type { IcaProgress } from '../ica/problem';
import { SignalView } from '../signals';
import { findMains } from '../spectra/mains';
import { welch } from '../spectra/welch';
import { getMaxLength, getSegments } from '../timeline';
import {
  applyReference,
  type Cleaning,
  createCleaningRule,
  removeComponents,
  type SavedCleaning,
} from './cleaning';

export interface CleanOptions {
  /** `'paper'` always notches at 50 Hz, and does not detect bad channels. */
  preset?: 'paper';
  /** The frequency to notch, or false for none. By default 50 or 60 Hz, if the spectrum has a peak there. */
  mainsHz?: number | false;
  /** The lower edge of the band-pass. The default is 1. */
  lowHz?: number;
  /** The upper edge of the band-pass. The default is 49, or 0.4 times a sample rate below 100 Hz. */
  highHz?: number;
  /** The design of the zero-phase notch and band-pass. The default is `'fir'`, or `'iir'` for a recording that is shorter than the FIR filters. */
  method?: 'fir' | 'iir';
  /** Whether to detect bad channels, exclude them from the reference and ICA, and interpolate them. The default is true. */
  badChannels?: boolean;
  /** Whether to apply an average reference or keep the original one. The default is `'average'`. */
  reference?: 'average' | 'original';
  /** The method, or false for no ICA. The default is `'infomax'`. */
  ica?: IcaMethod | false;
  /** The components to remove. By default those that `Ica.classify` labels as artifacts. */
  remove?: readonly number[];
  /** Applies artifact subspace reconstruction last, with this cutoff, such as 20. By default it is not applied. */
  asrCutoff?: number;
  /** An earlier result, or its parsed JSON, to repeat without fitting anything. It replaces the other options. */
  like?: Cleaning | SavedCleaning;
  seed?: number;
  /** Called after each iteration of ICA, which takes most of the time. */
  onProgress?: (progress: IcaProgress) => void;
}

/** A cleaned recording, and the steps that produced it. */
export interface Cleaned extends Cleaning {
  recording: Recording;
  /** The recording before ICA: filtered and referenced. */
  filtered: Recording;
  /** The classification of every component. */
  components: ComponentClassification[];
}

/**
 * Trials default to the paper's 1 to 4 s after each event. The default baseline is the time before the event if
 * `start` is negative, and otherwise 0 to `end`, as in the paper.
 */
export interface PreprocessOptions extends CleanOptions, Partial<EpochOptions> {}

/** Returns the rule of a `mainsHz` option: a frequency in hertz, or false for no notch. */
export function createMainsRule() {
  return rule
    .predicate<number | false>('a frequency or false', (value) => value === false || Number.isFinite(value))
    .optional();
}

function createCleanRules() {
  return {
    preset: rule.oneOf(['paper']).optional(),
    mainsHz: createMainsRule(),
    lowHz: rule.number({ min: 0 }).default(1),
    highHz: rule.number({ above: 0 }).optional(),
    method: rule.oneOf(['fir', 'iir']).optional(),
    badChannels: rule.boolean().optional(),
    reference: rule.oneOf(['average', 'original']).default('average'),
    ica: rule.oneOf(['infomax', 'fastica', false]).default('infomax'),
    asrCutoff: rule.number({ above: 0 }).optional(),
    like: createCleaningRule().optional(),
    remove: rule.array(rule.integer({ min: 0 })).optional(),
    seed: createSeedRule(),
    onProgress: rule.callback<(progress: IcaProgress) => void>().optional(),
  };
}

type CleanSettings = Checked<ReturnType<typeof createCleanRules>>;

function chooseMainsFrequency(raw: Recording, { preset, mainsHz }: CleanSettings): number | undefined {
  if (mainsHz !== undefined) return mainsHz || undefined;
  const frequencyHz = preset ? 50 : findMains(welch(raw));
  return frequencyHz && isNotchBelowNyquist(frequencyHz, raw.sampleRate) ? frequencyHz : undefined;
}

function chooseFilters(view: SignalView, settings: CleanSettings) {
  const { sampleRate } = view;
  const { lowHz, highHz = sampleRate >= 100 ? 49 : 0.4 * sampleRate } = settings;
  const mainsHz = chooseMainsFrequency(view.toSignals<Recording>(), settings);
  const canUseFir = () =>
    [
      designFilter({ lowHz, highHz, sampleRate }),
      ...(mainsHz ? [designNotch({ frequencyHz: mainsHz, sampleRate })] : []),
    ].every(({ taps = [] }) => taps.length <= getMaxLength(getSegments(view.timeline)));
  return { lowHz, highHz, mainsHz, method: settings.method ?? (canUseFir() ? 'fir' : 'iir') } as const;
}

/** Finds the bad channels of `recording`, and whether each can be interpolated. */
export function chooseBadChannels(functionName: string, recording: Recording): Cleaning['badChannels'] {
  const badChannels = findBadChannels(recording);
  const positions = channelPositions(recording);
  const positionedNames = requireEegIndices(functionName, recording).flatMap((index) =>
    positions[index] ? [recording.channels[index]] : [],
  );
  const sourceNames = positionedNames.filter((name) => !badChannels.some(({ channel }) => channel === name));
  const hasSources = sourceNames.length >= MIN_INTERPOLATION_SOURCE_COUNT;
  return badChannels.map((bad) => ({
    ...bad,
    interpolated: hasSources && positionedNames.includes(bad.channel),
  }));
}

/** Returns the ICA component count whose square, the number of weights, equals the number of independent samples. */
export function computeMaxComponentCount(durationSeconds: number, bandwidthHz: number): number {
  return Math.ceil(Math.sqrt(2 * bandwidthHz * durationSeconds));
}

function runCleaning(functionName: string, raw: Recording<Array2d>, settings: CleanSettings): Cleaned {
  const { like, preset, ica: icaMethod, asrCutoff, seed, onProgress } = settings;
  const view = SignalView.read(functionName, raw, [2], true);
  requireEegIndices(functionName, view.fields);
  if (settings.remove && !icaMethod) {
    throw new MiError(
      'INVALID_OPTION',
      functionName,
      'option remove requires ica to be enabled, got ica: false',
    );
  }
  const { mainsHz, lowHz, highHz, method } = like ?? chooseFilters(view, settings);
  const { reference } = like ?? settings;
  const bandpassed = bandpass(mainsHz ? notch(raw, { frequencyHz: mainsHz, method }) : raw, {
    lowHz,
    highHz,
    method,
  });
  const badChannels =
    like?.badChannels ??
    ((settings.badChannels ?? !preset) ? chooseBadChannels(functionName, bandpassed) : []);
  const filtered = applyReference(bandpassed, { reference, badChannels });

  const icaOptions = {
    components: computeMaxComponentCount(view.sampleCount / view.sampleRate, highHz - lowHz),
    exclude: badChannels.map(({ channel }) => channel),
    seed,
    onProgress,
  };
  const ica = like || !icaMethod ? like?.ica : Ica.fit(filtered, { method: icaMethod, ...icaOptions });
  const components = ica?.classify(filtered) ?? [];
  const artifacts = components.filter(({ artifact }) => artifact).map(({ component }) => component);
  const removed = ica ? (like?.removed ?? settings.remove ?? artifacts) : [];
  const cleaning = { mainsHz, lowHz, highHz, method, reference, badChannels, ica, removed };
  const recording = removeComponents(filtered, cleaning);
  const asr = like || !asrCutoff ? like?.asr : Asr.fit(recording, { cutoff: asrCutoff });
  return { ...cleaning, asr, recording: asr?.transform(recording) ?? recording, filtered, components };
}

/**
 * Applies a notch, a 1-49 Hz band-pass, bad-channel interpolation and an average reference, and removes the artifact
 * components that ICA finds. ICA fits at most √(2 × bandwidth × seconds) components. No step reads a class label.
 *
 * @param recording [channelCount, sampleCount], in microvolts.
 * @param options Overrides of each step, or `like` to repeat an earlier cleaning on held-out data.
 * @returns The cleaned recording and every choice that was made.
 * @throws `INVALID_OPTION`; `INSUFFICIENT_DATA` for too few EEG channels or samples; `NON_FINITE`.
 */
export function cleanRecording(recording: Recording<Array2d>, options?: CleanOptions): Cleaned {
  return runCleaning('cleanRecording', recording, readOptions('cleanRecording', options, createCleanRules()));
}

/**
 * Applies {@link cleanRecording}, and then extracts baseline-corrected trials.
 *
 * @param recording [channelCount, sampleCount], in microvolts.
 * @param options The options of `cleanRecording` and of `epoch`.
 * @returns The result of `cleanRecording`, with the `epochs`.
 * @throws The errors of `cleanRecording` and of `epoch`.
 */
export function preprocess(
  recording: Recording<Array2d>,
  options?: PreprocessOptions,
): Cleaned & { epochs: CutEpochs } {
  const functionName = 'preprocess';
  const settings = readOptions(functionName, options, {
    ...createCleanRules(),
    ...createEpochRules(),
    start: rule.number().default(1),
    end: rule.number().default(4),
  });
  const { start, end, maxPeakToPeak } = settings;
  const cleaned = runCleaning(functionName, recording, settings);
  const hasPrestimulusSamples = start * cleaned.recording.sampleRate < -0.5;
  const { baseline = hasPrestimulusSamples ? { start, end: Math.min(end, 0) } : { start: 0, end } } =
    settings;
  return {
    ...cleaned,
    epochs: epoch(cleaned.recording, { labels: options?.labels, start, end, baseline, maxPeakToPeak }),
  };
}
