import { getDistinctLabels, range } from '@mi/core';
import { type ConfusionMatrix, calibrationError, classificationReport } from '@mi/eval';
import type { OperatingPoint } from '../commit/operating-point';
import { computeTargetClasses, type Maneuver, NONE } from '../data/drives';
import { type EventOutcome, type EventScores, summarizeEvents } from './events';
import { computeOperatingCurve, computeTraceHours, type DriveTrace, matchTrace } from './trace';

/** A maneuver or a commitment, with the index of its drive. Times are seconds from that drive's start. */
export interface DriveEvent extends Maneuver {
  drive: number;
}

/** Scores of the commitments, at the top level, and of the per-frame labels. */
export interface ManeuverScores extends EventScores {
  /**
   * The macro F1 of the label over all frames, with `'none'` as a class. `hybrid` is the recognizer; `hmm`, `network`,
   * `regression` and `forest` are its layers alone.
   */
  frameF1: Record<string, number>;
  /** Frames by target class and by the recognizer's label. */
  confusion: ConfusionMatrix<string>;
  /** The expected calibration error of the most probable class, over all frames. */
  calibrationError: number;
  /** The event scores at other confidences: the trade-off between lead time and false alarms. */
  curve: OperatingPoint[];
  /** The event scores of each drive. */
  drives: (EventScores & { drive: number })[];
  /** Every labeled maneuver. One without `leadSeconds` was missed. */
  maneuvers: (DriveEvent & EventOutcome)[];
  falseAlarms: DriveEvent[];
}

/** A trace, with its position among the drives and the confidence of its model. */
export interface ScoredTrace extends DriveTrace {
  driveIndex: number;
  /** Seconds from the start of the drive. */
  offset: number;
  confidence: number;
}

const MAX_CALIBRATION_FRAMES = 100_000;

function scoreFrames(traces: readonly DriveTrace[]) {
  const labels = traces.flatMap(({ classes, maneuvers }) => [
    ...classes,
    ...maneuvers.map(({ label }) => label),
  ]);
  const classes = [NONE, ...getDistinctLabels(labels).filter((label) => label !== NONE)];
  const keepPresentFrames = (trace: DriveTrace, values: Uint8Array) =>
    Array.from(values.filter((_, index) => trace.hasSignal[index]));
  const actual = traces.flatMap((trace) =>
    keepPresentFrames(
      trace,
      computeTargetClasses(
        trace.maneuvers,
        classes,
        trace.horizonSeconds,
        trace.frameRate,
        trace.hasSignal.length,
      ),
    ),
  );
  if (actual.length === 0)
    return { frameF1: {}, confusion: { classes: [], counts: [] }, calibrationError: Number.NaN };

  const reports = Object.keys(traces[0].predictions).map((method) => {
    const predicted = traces.flatMap((trace) => {
      const classIndices = trace.classes.map((label) => classes.indexOf(label));
      return keepPresentFrames(
        trace,
        trace.predictions[method].map((index) => classIndices[index]),
      );
    });
    return [method, classificationReport(actual, predicted)] as const;
  });
  const { confusion } = reports[0][1];

  const stride = Math.ceil(actual.length / MAX_CALIBRATION_FRAMES);
  const probabilities: number[][] = [];
  let presentFrameCount = 0;
  for (const trace of traces) {
    const columns = classes.map((label) => trace.classes.indexOf(label));
    for (let frame = 0; frame < trace.hasSignal.length; frame++) {
      if (!trace.hasSignal[frame] || presentFrameCount++ % stride !== 0) continue;
      probabilities.push(
        columns.map((column) =>
          column < 0 ? 0 : trace.probabilities[frame * trace.classes.length + column],
        ),
      );
    }
  }
  const sampledActual = actual.filter((_, index) => index % stride === 0);
  return {
    frameF1: Object.fromEntries(reports.map(([method, { macro }]) => [method, macro.f1])),
    confusion: { classes: confusion.classes.map((index) => classes[index]), counts: confusion.counts },
    calibrationError: calibrationError(sampledActual, probabilities, { classes: range(classes.length) }),
  };
}

/** Computes every score from the traces of held-out drives. */
export function summarizeTraces(unorderedTraces: readonly ScoredTrace[]): ManeuverScores {
  const traces = unorderedTraces.toSorted((a, b) => a.driveIndex - b.driveIndex || a.offset - b.offset);
  const drives = Array.from(
    Map.groupBy(traces, ({ driveIndex }) => driveIndex),
    ([drive, blocks]) => {
      const matches = blocks.map((trace) => {
        const { outcomes, falseAlarms } = matchTrace(trace, trace.confidence);
        const toDriveEvent = <Event extends Maneuver>(event: Event) => ({
          drive,
          ...event,
          start: event.start + trace.offset,
          end: event.end + trace.offset,
        });
        return { maneuvers: outcomes.map(toDriveEvent), falseAlarms: falseAlarms.map(toDriveEvent) };
      });
      const maneuvers = matches.flatMap((match) => match.maneuvers);
      const falseAlarms = matches.flatMap((match) => match.falseAlarms);
      return {
        maneuvers,
        falseAlarms,
        scores: { drive, ...summarizeEvents(maneuvers, falseAlarms, computeTraceHours(blocks)) },
      };
    },
  );
  const maneuvers = drives.flatMap((drive) => drive.maneuvers);
  const falseAlarms = drives.flatMap((drive) => drive.falseAlarms);
  return {
    ...summarizeEvents(maneuvers, falseAlarms, computeTraceHours(traces)),
    ...scoreFrames(traces),
    curve: computeOperatingCurve(traces),
    drives: drives.map(({ scores }) => scores),
    maneuvers,
    falseAlarms,
  };
}
