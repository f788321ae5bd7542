import {
  type Checked,
  childSeed,
  groupIndicesByLabel,
  MiError,
  type Progress,
  rule,
  type SignalName,
} from '@mi/core';
import { pick } from '@mi/eval';
import {
  computeLogFingerprint,
  createConfidenceRule,
  createFrameRateRule,
  createOperatingTargetRules,
  describeSingletonClasses,
  hasOperatingTarget,
  type OperatingTarget,
  selectOperatingPoint,
} from '@mi/maneuver';
import { createSignalRule, type Drive } from '../data/drives';
import { selectDrives } from '../data/select-drives';
import { findClassDirections, findCounterSteerTimeouts } from '../decision/class-directions';
import { createRbfLayerRules, RbfLayer, type RbfLayerOptions } from '../decision/rbf-layer';
import { planFolds } from '../evaluation/folds';
import { computeOperatingCurve, traceDrive } from '../evaluation/trace';
import { extractExamples } from '../frames/examples';
import { createGateRules, fitGate, type TurnGateOptions } from '../gate/gate';
import { createGhmmLayerRules, GhmmLayer, type GhmmLayerOptions } from '../ghmm/ghmm-layer';
import type { Preset } from '../presets';
import { TurnStages } from '../stages/stages';
import type { TurnFitReport, TurnModel } from './model';

/** Options of `TurnRecognizer.fit`. */
export interface TurnRecognizerOptions
  extends TurnGateOptions,
    GhmmLayerOptions,
    RbfLayerOptions,
    OperatingTarget {
  /** `'paper'` is the paper's method as printed, which holds its label from the end of the initial stage. */
  preset?: Preset;
  /** The signals to use. By default, the most that a majority of the drives has; other drives are not used. */
  signals?: readonly SignalName[];
  /** Frames per second of the two layers. The default is 10, the paper's rate, or the rate of most drives if that is lower. */
  frameRate?: number;
  /**
   * The probability at which to commit to a label: a higher one commits later and more accurately. The default is 0.8. With
   * `falseAlarmsPerHour` or `precision`, it and the level that the gate's signal must reach are fitted on held-out
   * drives.
   */
  confidence?: number;
  /** JSON data of your own that is saved with the model. `mi` stores the log-reading options here. */
  metadata?: Record<string, unknown>;
  /** Called after each step of the fit. */
  onProgress?: (progress: Progress & { stage: string }) => void;
}

const MAX_CLASS_COUNT = 64;
const DEFAULT_CONFIDENCE = 0.8;
const PROGRESS_STAGES = ['gate', 'stages', 'GHMMs', 'held-out likelihoods', 'decision layer'];
/** The values of `commitLevel` among which an operating point is selected. */
const COMMIT_LEVELS = [1, 1.2, 1.4, 1.7, 2, 2.4, 2.8, 3.4, 4, 5, 7, 10];

/** Creates the rules of {@link TurnRecognizerOptions}. */
export const createFitRules = () => ({
  ...createGateRules(),
  ...createGhmmLayerRules(),
  ...createRbfLayerRules(),
  ...createOperatingTargetRules(),
  signals: rule.array(createSignalRule()).optional(),
  frameRate: createFrameRateRule().optional(),
  confidence: createConfidenceRule().optional(),
  metadata: rule.record().optional(),
  onProgress: rule.callback<NonNullable<TurnRecognizerOptions['onProgress']>>().optional(),
});

type FitSettings = Checked<ReturnType<typeof createFitRules>>;

function describeClasses(counts: TurnFitReport['turns'], directions: TurnModel['directions']): string[] {
  if (counts.length === 1)
    return [`every turn is labeled "${counts[0].label}", so the model can give no other label`];
  const directionNotes = counts.flatMap(({ label }, index) =>
    directions?.[index]
      ? [`"${label}" is given only to turns to the ${directions[index]}, as in the labels`]
      : [],
  );
  return [...directionNotes, ...describeSingletonClasses(counts)];
}

function fitLayers(
  functionName: string,
  drives: readonly Drive[],
  settings: FitSettings & { signals: SignalName[]; frameRate: number },
): TurnModel {
  const { preset, seed, features, states, mixtures, prune, balance, signals, frameRate } = settings;
  let done = 0;
  const reportProgress = <Result>(result: Result) => {
    settings.onProgress?.({ stage: PROGRESS_STAGES[done], done: ++done, total: PROGRESS_STAGES.length });
    return result;
  };

  const gate = reportProgress(fitGate(functionName, drives, signals, settings));
  const extracted = drives.flatMap((drive) => extractExamples(drive, gate, frameRate));
  const examples = extracted.filter((example) => example !== undefined);
  const counts = Array.from(
    groupIndicesByLabel(examples.map(({ label }) => label)),
    ([label, { length }]) => ({ label, count: length }),
  );
  if (counts.length > MAX_CLASS_COUNT) {
    const message = `the turns have ${counts.length} distinct labels, and the limit is ${MAX_CLASS_COUNT}`;
    throw new MiError('LIMIT_EXCEEDED', functionName, message);
  }

  const stages = reportProgress(TurnStages.fit(examples));
  const trimmed = examples.map((example) => stages.trim(example, { preset }));
  const lowerOptions = { preset, features, states, mixtures, seed: childSeed(seed, 'lower') };
  const lower = reportProgress(GhmmLayer.fit(trimmed, lowerOptions));
  const traces = reportProgress(GhmmLayer.heldOutTraces(trimmed, lowerOptions));
  const upper = reportProgress(
    RbfLayer.fit(trimmed, traces, { preset, prune, balance, seed: childSeed(seed, 'upper') }),
  );
  const directions = findClassDirections(examples);
  const skippedCount = extracted.length - examples.length;
  const skippedNotes =
    skippedCount > 0
      ? [`${skippedCount} turns were not used: the gate's signal is missing throughout them`]
      : [];
  return {
    preset,
    sampleRate: drives[0].log.sampleRate,
    frameRate,
    confidence: settings.confidence ?? DEFAULT_CONFIDENCE,
    commitLevel: 1,
    gate,
    stages,
    lower,
    upper,
    directions,
    counterSteerTimeouts: findCounterSteerTimeouts(examples),
    report: {
      turns: counts,
      features: [...lower.features],
      fingerprints: drives.flatMap(({ log }) => computeLogFingerprint(log, signals) ?? []),
      notes: [...skippedNotes, ...describeClasses(counts, directions)],
    },
    metadata: structuredClone(settings.metadata),
  };
}

/** Fits a recognizer and, if the settings have a target, its commit thresholds on held-out drives. */
export function fitModel(
  functionName: string,
  allDrives: readonly Drive[],
  settings: FitSettings,
): TurnModel {
  const hasTarget = hasOperatingTarget(functionName, settings);
  const { indices, notes, ...selection } = selectDrives(functionName, allDrives, settings);
  const drives = pick(allDrives, indices);
  const model = fitLayers(functionName, drives, { ...settings, ...selection });
  model.report.notes.unshift(...notes);
  if (!hasTarget) return model;

  const { blocks, splits } = planFolds(functionName, drives, settings.seed);
  const traces = splits.flatMap(({ train, test }) => {
    const foldModel = fitLayers(functionName, pick(blocks, train), {
      ...settings,
      ...selection,
      onProgress: undefined,
    });
    return pick(blocks, test).map((block) => traceDrive(foldModel, block, []));
  });
  const curve = COMMIT_LEVELS.flatMap((commitLevel) =>
    computeOperatingCurve(traces, commitLevel).map((point) => ({ ...point, commitLevel })),
  );
  const { point, notes: targetNotes } = selectOperatingPoint(curve, settings);
  const { confidence, commitLevel, precision, recall, falseAlarmsPerHour } = point;
  const operatingPoint = { precision, recall, falseAlarmsPerHour };
  return {
    ...model,
    confidence,
    commitLevel,
    report: { ...model.report, operatingPoint, notes: [...model.report.notes, ...targetNotes] },
  };
}
