import { computeBalancedClassWeights, getDistinctLabels, mean, sum } from '@mi/core';
import { bootstrap, type ConfusionMatrix, calibrationError, confusionMatrix, type Interval } from '@mi/eval';
import {
  computeMedianOrNaN,
  type DriveEvent,
  type EventScores,
  findOverlaps,
  type OperatingPoint,
} from '@mi/maneuver';
import { STRAIGHT } from '../data/drives';
import { findMainDetection } from '../frames/examples';
import { computeOperatingCurve, type DriveTrace, matchTrace, scoreCommitments } from './trace';

/** The predictions and the detection result for one labeled turn. */
export interface TurnOutcome {
  drive: number;
  /** The labeled start and end, in seconds from the drive's start. */
  start: number;
  end: number;
  label: string;
  /** For each method, its answer at each of the evaluation's times. */
  answers: Record<string, string[]>;
  /** The recognizer's probability for its answer at each of those times. */
  confidences: number[];
  /** Whether the gate opened during the turn. */
  detected: boolean;
  /** Its time is seconds after the labeled start. */
  commitment?: { time: number; label: string };
  /** Seconds from the labeled start to the end of the initial stage. */
  keeping?: number;
}

/** A recognizer's scores on held-out drives. A metric that is computed from no turns is NaN. */
export interface TurnScores {
  /** Seconds after the labeled start. */
  times: number[];
  /**
   * For each method, the balanced accuracy at each time, with a 95% bootstrap interval over turns. `'straight'` and
   * `'unknown'` count as wrong. `hybrid` is the recognizer; `ghmm` (equation 7), `network` and `regression` are its
   * layers alone.
   */
  accuracy: Record<string, Interval[]>;
  /** Labels against the commitments; `'straight'` stands for none. */
  confusion: ConfusionMatrix<string>;
  /** The balanced accuracy of the commitments. A turn without one counts as wrong. */
  committedAccuracy: number;
  /** The median seconds from the labeled start to the commitment. */
  timeToDecision: number;
  /** The median seconds by which the commitment preceded the keeping stage. */
  leadOverKeeping: number;
  /** The expected calibration error of the answers inside turns, over all of `times`. */
  calibrationError: number;
  /** The number of labeled turns during which the gate never opened. */
  missedTurns: number;
  /** The rate of gate openings that overlap no labeled turn. */
  falseAlarmsPerHour: number;
  /** The rate of such openings in which a label was committed to. */
  falseCommitmentsPerHour: number;
  hours: number;
  /** The scores of the commitments as events. Here a false alarm is a commitment outside a turn or to a wrong label. */
  events: EventScores;
  /** Those scores at other confidences: the trade-off between latency and false alarms. */
  curve: OperatingPoint[];
  /** Those scores for each drive. */
  drives: (EventScores & { drive: number })[];
  /** Every commitment outside a turn or to a wrong label. */
  falseAlarms: DriveEvent[];
  turns: TurnOutcome[];
}

/** A trace with its position among the drives. */
export interface LocatedTrace extends DriveTrace {
  driveIndex: number;
  /** Seconds from the start of the drive. */
  offset: number;
}

function getOutcomes({
  labeledTurns,
  recognizedTurns,
  snapshots,
  driveIndex,
  offset,
}: LocatedTrace): TurnOutcome[] {
  const overlaps = findOverlaps(labeledTurns, recognizedTurns);
  return labeledTurns.map((turn, index) => {
    const detection = findMainDetection(turn, overlaps[index]);
    const { commitment, keeping } = detection ?? {};
    const methods = Object.keys(snapshots[index][0]?.answers ?? {});
    return {
      drive: driveIndex,
      start: turn.start + offset,
      end: turn.end + offset,
      label: turn.label,
      answers: Object.fromEntries(
        methods.map((method) => [method, snapshots[index].map(({ answers }) => answers[method])]),
      ),
      confidences: snapshots[index].map(({ confidence }) => confidence),
      detected: detection !== undefined,
      commitment: commitment && { time: commitment.time - turn.start, label: commitment.label },
      keeping: keeping === undefined ? undefined : keeping - turn.start,
    };
  });
}

/** Returns each turn's class weight if its answer is correct and otherwise 0, so that the mean is the balanced accuracy. */
function computeWeightedHits(
  turns: readonly TurnOutcome[],
  getPrediction: (turn: TurnOutcome) => string | undefined,
): number[] {
  const classes = getDistinctLabels(turns.map(({ label }) => label));
  const classIndices = turns.map(({ label }) => classes.indexOf(label));
  const classWeights = computeBalancedClassWeights(classIndices, classes.length);
  return turns.map((turn, index) =>
    getPrediction(turn) === turn.label ? classWeights[classIndices[index]] : 0,
  );
}

function computeAnswerCalibrationError(turns: readonly TurnOutcome[]): number {
  const answers = turns
    .flatMap(({ label, answers, confidences }) =>
      confidences.map((confidence, index) => ({ confidence, isCorrect: answers.hybrid[index] === label })),
    )
    .filter(({ confidence }) => !Number.isNaN(confidence));
  if (answers.length === 0) return Number.NaN;
  // Only the answer's own probability matters, so the remainder is spread over enough columns that it stays the largest.
  const otherCount = Math.ceil(1 / answers.reduce((min, { confidence }) => Math.min(min, confidence), 1));
  return calibrationError(
    answers.map(({ isCorrect }) => (isCorrect ? 0 : 1)),
    answers.map(({ confidence }) => [confidence, ...Array(otherCount).fill((1 - confidence) / otherCount)]),
  );
}

/** Computes every score from the traces of held-out drives. */
export function summarizeTraces(traces: readonly LocatedTrace[], times: number[], seed: number): TurnScores {
  const turns = traces.flatMap(getOutcomes);
  const hours = sum(traces.map((trace) => trace.hours));
  const labels = turns.map(({ label }) => label);
  const computeAccuracyCurve = (method: string) =>
    times.map((_, index) =>
      bootstrap(
        computeWeightedHits(turns, ({ answers }) => answers[method][index]),
        mean,
        { strata: labels, seed },
      ),
    );
  const committedLabels = turns.map(({ commitment }) => commitment?.label ?? STRAIGHT);
  const classes = getDistinctLabels([...labels, ...committedLabels]).sort(
    (a, b) => Number(!labels.includes(a)) - Number(!labels.includes(b)),
  );
  const committedTurns = turns.flatMap(({ commitment, keeping }) =>
    commitment ? [{ time: commitment.time, keeping }] : [],
  );
  const unlabeledOpenings = traces.flatMap(({ labeledTurns, recognizedTurns }) => {
    // An opening that ends at the labeled start counts as labeled.
    const extendedTurns = labeledTurns.map(({ start, end }) => ({ start: start - 1e-6, end }));
    const labeledOpenings = new Set(findOverlaps(extendedTurns, recognizedTurns).flat());
    return recognizedTurns.filter((turn) => !labeledOpenings.has(turn));
  });
  const tracesByDrive = Map.groupBy(traces, ({ driveIndex }) => driveIndex);
  return {
    times,
    accuracy: Object.fromEntries(
      Object.keys(turns[0]?.answers ?? {}).map((method) => [method, computeAccuracyCurve(method)]),
    ),
    confusion:
      turns.length > 0 ? confusionMatrix(labels, committedLabels, { classes }) : { classes, counts: [] },
    committedAccuracy: mean(computeWeightedHits(turns, ({ commitment }) => commitment?.label)),
    timeToDecision: computeMedianOrNaN(committedTurns.map(({ time }) => time)),
    leadOverKeeping: computeMedianOrNaN(
      committedTurns.flatMap(({ time, keeping }) => (keeping === undefined ? [] : [keeping - time])),
    ),
    calibrationError: computeAnswerCalibrationError(turns),
    missedTurns: turns.filter(({ detected }) => !detected).length,
    falseAlarmsPerHour: unlabeledOpenings.length / hours,
    falseCommitmentsPerHour: unlabeledOpenings.filter(({ commitment }) => commitment).length / hours,
    hours,
    events: scoreCommitments(traces),
    curve: computeOperatingCurve(traces),
    drives: Array.from(tracesByDrive, ([drive, blocks]) => ({ drive, ...scoreCommitments(blocks) })).sort(
      (a, b) => a.drive - b.drive,
    ),
    falseAlarms: traces.flatMap((trace) =>
      matchTrace(trace, trace).falseAlarms.map(({ time, end, label }) => ({
        drive: trace.driveIndex,
        start: time + trace.offset,
        end: end + trace.offset,
        label,
      })),
    ),
    turns,
  };
}
