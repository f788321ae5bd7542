import { createSeedRule, type DriveLog, type LabeledDrive, type Progress, readOptions, rule } from '@mi/core';
import { pick } from '@mi/eval';
import { assertDistinctLogs } from '@mi/maneuver';
import { readDrives } from '../data/drives';
import { selectDrives } from '../data/select-drives';
import { assertGateSignal } from '../gate/gate';
import { createFitRules, fitModel, type TurnRecognizerOptions } from '../recognizer/fit-model';
import { TurnRecognizer } from '../recognizer/recognizer';
import { restoreModel } from '../recognizer/saved';
import { planFolds } from './folds';
import { type LocatedTrace, summarizeTraces, type TurnScores } from './score';
import { traceDrive } from './trace';

/** Where a turn begins, in seconds. */
export interface TurnOnset {
  log: DriveLog;
  start: number;
}

/** Another method to compare with. It is fitted to `training`, and labels each of `testOnsets` from its first `seconds`. */
export type Baseline = (training: LabeledDrive[], seconds: number, testOnsets: TurnOnset[]) => string[];

/** Options of {@link scoreTurns}. */
export interface ScoreTurnsOptions {
  /** The seconds after each labeled start at which to score. By default from 0.2 to 3, including 0.6 and 2. */
  times?: readonly number[];
  seed?: number;
}

/** Options of {@link evaluateTurns}: those of the fit, and the comparison. */
export interface EvaluateTurnsOptions extends ScoreTurnsOptions, Omit<TurnRecognizerOptions, 'onProgress'> {
  /** By default each drive is held out in turn, and more than eight drives are combined into five folds. */
  folds?: number;
  /** Whether to add the method `unpruned`: the same hybrid with an RBF network that is never pruned. The default is false. */
  unpruned?: boolean;
  /** More methods, by name. */
  baselines?: Record<string, Baseline>;
  onProgress?: (progress: Progress) => void;
}

/** Scores over all folds. */
export interface TurnEvaluation extends TurnScores {
  /** `'blocks'` if only one drive has turns, so that it was cut between turns. */
  heldOut: 'drives' | 'blocks';
  folds: number;
  /** The signals that the models read. */
  signals: TurnRecognizer['signals'];
  /** Why drives were excluded, if any were. */
  notes: string[];
}

const createTimesRule = () =>
  rule.array(rule.number({ min: 0 })).default([0.2, 0.4, 0.6, 0.8, 1, 1.5, 2, 2.5, 3]);

/**
 * Scores a fitted recognizer.
 *
 * @param drives Labeled drives, which should not be its training drives.
 * @throws `INVALID_INPUT` for an invalid drive, or one that lacks the gate's signal; `SHAPE_MISMATCH`.
 */
export function scoreTurns(
  recognizer: TurnRecognizer,
  drives: readonly LabeledDrive[],
  options?: ScoreTurnsOptions,
): TurnScores {
  const functionName = 'scoreTurns';
  const { times, seed } = readOptions(functionName, options, {
    times: createTimesRule(),
    seed: createSeedRule(),
  });
  rule
    .predicate('a TurnRecognizer', (value) => value instanceof TurnRecognizer)
    .check(functionName, 'recognizer', recognizer);
  const model = restoreModel(functionName, recognizer.toJSON());
  const traces = readDrives(functionName, drives).map((drive, driveIndex) => {
    assertGateSignal(functionName, model.gate.parameters, drives[driveIndex].log, `drives[${driveIndex}]`);
    return { ...traceDrive(model, drive, times), driveIndex, offset: 0 };
  });
  return summarizeTraces(traces, times, seed);
}

/**
 * Cross-validates the recognizer with whole drives held out, so that every turn is tested once.
 *
 * @param drives Logs with their turns, as for `TurnRecognizer.fit`. Drives that a fit would not use are not scored.
 * @throws `INSUFFICIENT_DATA` with fewer than 2 turns; `INVALID_INPUT` if two logs have the same samples; and the errors of
 * `TurnRecognizer.fit`.
 */
export function evaluateTurns(
  drives: readonly LabeledDrive[],
  options?: EvaluateTurnsOptions,
): TurnEvaluation {
  const functionName = 'evaluateTurns';
  const { times, folds, unpruned, baselines, onProgress, ...fitOptions } = readOptions(
    functionName,
    options,
    {
      ...createFitRules(),
      times: createTimesRule(),
      folds: rule.integer({ min: 2 }).optional(),
      unpruned: rule.boolean().default(false),
      baselines: rule.required<Record<string, Baseline>>().default({}),
      onProgress: rule.callback<NonNullable<EvaluateTurnsOptions['onProgress']>>().optional(),
    },
  );
  for (const [name, baseline] of Object.entries(baselines))
    rule.callback().check(functionName, `baselines.${name}`, baseline);
  const checkedDrives = readDrives(functionName, drives);
  assertDistinctLogs(
    functionName,
    checkedDrives.map(({ log }) => log),
  );
  const { indices, notes, signals, frameRate } = selectDrives(functionName, checkedDrives, fitOptions);
  const settings = { ...fitOptions, signals, frameRate, onProgress: undefined };
  const { blocks, splits, heldOut } = planFolds(
    functionName,
    pick(checkedDrives, indices),
    settings.seed,
    folds,
  );

  const traces = splits.flatMap(({ train, test }, foldIndex) => {
    const trainingBlocks = pick(blocks, train);
    const testBlocks = pick(blocks, test);
    const traceTestBlocks = (prune: boolean): LocatedTrace[] => {
      const model = fitModel(functionName, trainingBlocks, { ...settings, prune });
      return testBlocks.map((block) => ({
        ...traceDrive(model, block, times),
        driveIndex: indices[block.driveIndex],
        offset: block.offset,
      }));
    };
    const foldTraces = traceTestBlocks(settings.prune);
    const snapshots = foldTraces.flatMap((trace) => trace.snapshots);
    const addMethod = (name: string, getPrediction: (turnIndex: number, timeIndex: number) => string) => {
      for (const [turnIndex, row] of snapshots.entries()) {
        // Times that fall on one sample share a snapshot, so each is replaced and not modified.
        for (const [timeIndex, { answers, confidence }] of row.entries()) {
          row[timeIndex] = {
            answers: { ...answers, [name]: getPrediction(turnIndex, timeIndex) },
            confidence,
          };
        }
      }
    };
    if (unpruned && snapshots.length > 0) {
      const unprunedSnapshots = traceTestBlocks(false).flatMap((trace) => trace.snapshots);
      addMethod('unpruned', (turnIndex, timeIndex) => unprunedSnapshots[turnIndex][timeIndex].answers.hybrid);
    }
    const onsets = testBlocks.flatMap(({ log, turns }) => turns.map(({ start }) => ({ log, start })));
    for (const [name, baseline] of onsets.length > 0 ? Object.entries(baselines) : []) {
      const answers = times.map((time) => baseline(trainingBlocks, time, onsets));
      addMethod(name, (turnIndex, timeIndex) => answers[timeIndex][turnIndex]);
    }
    onProgress?.({ done: foldIndex + 1, total: splits.length });
    return foldTraces;
  });
  return { heldOut, folds: splits.length, signals, notes, ...summarizeTraces(traces, times, settings.seed) };
}
