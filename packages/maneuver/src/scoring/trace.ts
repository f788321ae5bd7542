import { argMax, range } from '@mi/core';
import { NO_COMMITMENT } from '../commit/commit-rule';
import type { OperatingPoint } from '../commit/operating-point';
import { getTargetRange, type Maneuver } from '../data/drives';
import { type FrameTable, hasSignal } from '../features/frames';
import { createClassSelector, createCommitRule, createFeatureStream, type FrameModel } from '../model';
import { type LabeledInterval, matchEvents, summarizeEvents } from './events';

/** A model's output for every frame of one drive, from which commitments can be replayed at any confidence. */
export interface DriveTrace {
  classes: readonly string[];
  frameRate: number;
  horizonSeconds: number;
  maneuvers: readonly Maneuver[];
  /** [frameCount, classCount]. */
  probabilities: Float64Array;
  /** 1 for each frame that has a signal. */
  hasSignal: Uint8Array;
  /** The predicted class of each frame, for the recognizer and for each of its layers alone. */
  predictions: Record<string, Uint8Array>;
}

/** The confidences at which operating points are computed. */
const CONFIDENCE_GRID = [.../* @__PURE__ */ range(40).map((step) => (10 + step) / 50), 0.99, 0.995, 0.999, 1];

/** Runs a model over the frames of one drive. */
export function traceDrive(
  model: FrameModel,
  frames: FrameTable,
  maneuvers: readonly Maneuver[],
): DriveTrace {
  const { layer, frameRate, horizonSeconds } = model;
  const { classes, memberNames, memberProbabilities } = layer;
  const { frameCount } = frames;
  const featureStream = createFeatureStream(model);
  const selectClass = createClassSelector(layer);
  const output = new Float64Array(classes.length);
  const predictions = Object.fromEntries(
    ['hybrid', 'hmm', ...memberNames].map((name) => [name, new Uint8Array(frameCount)]),
  );
  const probabilities = new Float64Array(frameCount * classes.length);
  const signalFlags = new Uint8Array(frameCount);
  for (let index = 0; index < frameCount; index++) {
    const frame = frames.getFrame(index);
    const features = featureStream.push(frame);
    if (!hasSignal(frame)) continue;
    signalFlags[index] = 1;
    probabilities.set(layer.predict(features, output), index * classes.length);
    predictions.hybrid[index] = selectClass(output);
    predictions.hmm[index] = argMax(features.subarray(-classes.length));
    for (let member = 0; member < memberNames.length; member++) {
      predictions[memberNames[member]][index] = argMax(memberProbabilities[member]);
    }
  }
  return {
    classes,
    frameRate,
    horizonSeconds,
    maneuvers,
    probabilities,
    hasSignal: signalFlags,
    predictions,
  };
}

/** Returns the intervals in which a stream with `confidence` would be committed. */
function replayCommitments(trace: DriveTrace, confidence: number): LabeledInterval[] {
  const { classes, frameRate, probabilities } = trace;
  const commitRule = createCommitRule(classes.length, frameRate, confidence);
  const commitments: LabeledInterval[] = [];
  for (let index = 0; index < trace.hasSignal.length; index++) {
    const previousIndex = commitRule.committedIndex;
    if (trace.hasSignal[index]) commitRule.push(probabilities, index * classes.length);
    else commitRule.reset();
    const { committedIndex } = commitRule;
    if (committedIndex === NO_COMMITMENT) continue;
    if (committedIndex !== previousIndex)
      commitments.push({ start: index / frameRate, end: 0, label: classes[committedIndex] });
    commitments[commitments.length - 1].end = (index + 1) / frameRate;
  }
  return commitments;
}

/** Replays a trace's commitments, and matches them to its maneuvers, each extended by the horizon. */
export function matchTrace(trace: DriveTrace, confidence: number) {
  const { maneuvers, frameRate, horizonSeconds } = trace;
  const windows = maneuvers.map((maneuver) => {
    const [startIndex, endIndex] = getTargetRange(
      maneuver,
      horizonSeconds,
      frameRate,
      trace.hasSignal.length,
    );
    return { start: startIndex / frameRate, end: endIndex / frameRate, label: maneuver.label };
  });
  const { detections, falseAlarms } = matchEvents(windows, replayCommitments(trace, confidence));
  const outcomes = maneuvers.map((maneuver, index) => {
    const detection = detections[index];
    return { ...maneuver, leadSeconds: detection && maneuver.start - detection.start };
  });
  return { outcomes, falseAlarms };
}

/** Returns the hours in which the traces have a signal. */
export function computeTraceHours(traces: readonly DriveTrace[]): number {
  const getSeconds = (trace: DriveTrace) =>
    trace.hasSignal.reduce((count, flag) => count + flag, 0) / trace.frameRate;
  return traces.reduce((seconds, trace) => seconds + getSeconds(trace), 0) / 3600;
}

/** Computes the event scores of `traces` over a grid of ascending confidences. */
export function computeOperatingCurve(traces: readonly DriveTrace[]): OperatingPoint[] {
  const hours = computeTraceHours(traces);
  return CONFIDENCE_GRID.map((confidence) => {
    const matches = traces.map((trace) => matchTrace(trace, confidence));
    const outcomes = matches.flatMap((match) => match.outcomes);
    const falseAlarms = matches.flatMap((match) => match.falseAlarms);
    return { confidence, ...summarizeEvents(outcomes, falseAlarms, hours) };
  });
}
