import { argMax, range, sum, type Turn } from '@mi/core';
import {
  CommitRule,
  type LabeledInterval,
  matchEvents,
  NO_COMMITMENT,
  type OperatingPoint,
  summarizeEvents,
} from '@mi/maneuver';
import { type Drive, UNKNOWN } from '../data/drives';
import { restrictToDirection } from '../decision/class-directions';
import type { CommitThresholds, TurnModel } from '../recognizer/model';
import { ghmmIntention, type RecognizedTurn, updateRecognizedTurns } from '../recognizer/recognized-turns';
import { type FrameListener, LiveRecognizer } from '../recognizer/stream';

/** The inputs of the commit rule at one frame of a turn. */
interface FrameRecord {
  time: number;
  peakLevel: number;
  probabilities: Float64Array;
}

/** The predictions of the recognizer and of each of its layers at one instant. */
export interface Snapshot {
  answers: Record<string, string>;
  /** The probability of the recognizer's answer; NaN outside a turn. */
  confidence: number;
}

/** A model's output on one drive, from which commitments can be replayed at any thresholds. */
export interface DriveTrace extends CommitThresholds {
  classes: readonly string[];
  labeledTurns: readonly Turn[];
  recognizedTurns: RecognizedTurn[];
  /** The frames of each recognized turn. */
  frames: FrameRecord[][];
  /** [labeledTurnCount][timeCount]. */
  snapshots: Snapshot[][];
  /** The duration in which the gate's signal was present. */
  hours: number;
}

/** The confidences at which operating points are computed. */
const CONFIDENCE_GRID = [0.5, 0.55, 0.6, 0.65, 0.7, 0.75, 0.8, 0.85, 0.9, 0.93, 0.95, 0.97, 0.99];

/** Runs a model over one drive, and takes a snapshot at each of `times` seconds after each labeled start. */
export function traceDrive(model: TurnModel, { log, turns }: Drive, times: readonly number[]): DriveTrace {
  const { upper, directions, confidence, commitLevel } = model;
  const { classes, memberNames } = upper;
  const frames: FrameRecord[][] = [];
  let memberLabels: string[] = [];
  const recordFrame: FrameListener = (
    { frameCount, direction, stages, classProbabilities },
    time,
    isEvidence,
  ) => {
    if (frameCount === 1) frames.push([]);
    if (!isEvidence && stages.peakLevel === frames.at(-1)?.at(-1)?.peakLevel) return;
    frames[frames.length - 1].push({
      time,
      peakLevel: stages.peakLevel,
      probabilities: classProbabilities.slice(),
    });
    if (!isEvidence) return;
    memberLabels = upper.memberProbabilities.map((memberOutput) => {
      const probabilities = memberOutput.slice();
      if (directions) restrictToDirection(probabilities, directions, direction);
      return classes[argMax(probabilities)];
    });
  };

  const getSampleIndex = (time: number) => Math.min(Math.floor(time * log.sampleRate + 1e-6), log.length - 1);
  const snapshotIndices = turns.map(({ start }) => times.map((time) => getSampleIndex(start + time)));
  const requestedIndices = new Set(snapshotIndices.flat());
  const snapshotByIndex = new Map<number, Snapshot>();
  const recognizedTurns: RecognizedTurn[] = [];
  const pushSample = new LiveRecognizer(model, log.sampleRate, confidence, recordFrame).bindLog(log);
  let presentCount = 0;
  for (let index = 0; index < log.length; index++) {
    const decision = pushSample(index);
    updateRecognizedTurns(recognizedTurns, decision);
    if (decision.stage !== UNKNOWN) presentCount++;
    if (!requestedIndices.has(index)) continue;
    const { intention, direction, probabilities } = decision;
    // With one member, its answer is the hybrid's.
    const memberAnswers = range(memberNames.length > 1 ? memberNames.length : 0).map((member) => [
      memberNames[member],
      direction ? memberLabels[member] : intention,
    ]);
    snapshotByIndex.set(index, {
      answers: { hybrid: intention, ghmm: ghmmIntention(decision), ...Object.fromEntries(memberAnswers) },
      confidence: direction ? probabilities[intention] : Number.NaN,
    });
  }
  const snapshots = snapshotIndices.map((indices) =>
    indices.map((index) => snapshotByIndex.get(index) as Snapshot),
  );
  const hours = presentCount / log.sampleRate / 3600;
  return { classes, confidence, commitLevel, labeledTurns: turns, recognizedTurns, frames, snapshots, hours };
}

/** Replays a trace's commitments at `thresholds`, and matches them to its labeled turns. */
export function matchTrace(trace: DriveTrace, { confidence, commitLevel }: CommitThresholds) {
  const commitRule = new CommitRule({ classCount: trace.classes.length, confidence });
  const commitments = trace.recognizedTurns.flatMap(
    ({ start, end }, index): (LabeledInterval & { time: number })[] => {
      commitRule.reset();
      const frame = trace.frames[index].find(
        ({ peakLevel, probabilities }) =>
          peakLevel >= commitLevel && commitRule.push(probabilities) !== NO_COMMITMENT,
      );
      return frame ? [{ start, end, time: frame.time, label: trace.classes[commitRule.committedIndex] }] : [];
    },
  );
  const { detections, falseAlarms } = matchEvents(trace.labeledTurns, commitments);
  const outcomes = trace.labeledTurns.map(({ start, label }, index) => {
    const detection = detections[index];
    return { label, leadSeconds: detection && start - detection.time };
  });
  return { outcomes, falseAlarms };
}

/** Computes the event scores of `traces`. A threshold that is not given is that of each trace's own model. */
export function scoreCommitments(traces: readonly DriveTrace[], thresholds: Partial<CommitThresholds> = {}) {
  const matches = traces.map((trace) =>
    matchTrace(trace, {
      confidence: thresholds.confidence ?? trace.confidence,
      commitLevel: thresholds.commitLevel ?? trace.commitLevel,
    }),
  );
  return summarizeEvents(
    matches.flatMap(({ outcomes }) => outcomes),
    matches.flatMap(({ falseAlarms }) => falseAlarms),
    sum(traces.map(({ hours }) => hours)),
  );
}

/** Computes the event scores of `traces` over a grid of ascending confidences. */
export function computeOperatingCurve(traces: readonly DriveTrace[], commitLevel?: number): OperatingPoint[] {
  return CONFIDENCE_GRID.map((confidence) => ({
    confidence,
    ...scoreCommitments(traces, { confidence, commitLevel }),
  }));
}
