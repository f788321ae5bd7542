import { getDistinctLabels, mean, median, sum } from '@mi/core';

/** A time interval in seconds, from `start` up to `end`. */
export interface TimeInterval {
  start: number;
  end: number;
}

/** An interval with a class. */
export interface LabeledInterval extends TimeInterval {
  label: string;
}

/** The commitments of one drive, matched to its labeled events. */
export interface EventMatches<Commitment extends LabeledInterval = LabeledInterval> {
  /** For each event, the first overlapping commitment with its label. */
  detections: (Commitment | undefined)[];
  /** The commitments that overlap no event with their label. */
  falseAlarms: Commitment[];
}

/** The detection result of one labeled event. */
export interface EventOutcome {
  label: string;
  /** Seconds from the correct commitment to the event's start; negative if later. Absent for a missed event. */
  leadSeconds?: number;
}

/** Event-level scores. A score is NaN if there are no events to compute it from. */
export interface EventScores {
  /** The mean over classes of detected events / (detected events + false alarms); 0 for a class with neither. */
  precision: number;
  /** The mean over classes of the fraction of events that were detected. */
  recall: number;
  /** The harmonic mean of `precision` and `recall`. */
  f1: number;
  /** The median seconds from a correct commitment to the event's start; negative if later. */
  leadSeconds: number;
  eventCount: number;
  missCount: number;
  falseAlarmCount: number;
  falseAlarmsPerHour: number;
  hours: number;
}

/** Returns the median, or NaN for no values. */
export const computeMedianOrNaN = (values: readonly number[]) =>
  values.length > 0 ? median(values) : Number.NaN;

/**
 * Finds the detections that overlap each event, in time proportional to the two lists and their overlaps.
 *
 * @param events Sorted by start.
 * @param detections Sorted by start, and disjoint.
 * @returns For each event, its detections in time order.
 */
export function findOverlaps<Detection extends TimeInterval>(
  events: readonly TimeInterval[],
  detections: readonly Detection[],
): Detection[][] {
  let firstIndex = 0;
  return events.map(({ start, end }) => {
    while (firstIndex < detections.length && detections[firstIndex].end <= start) firstIndex++;
    let endIndex = firstIndex;
    while (endIndex < detections.length && detections[endIndex].start < end) endIndex++;
    return detections.slice(firstIndex, endIndex);
  });
}

/** Matches commitments to events of the same label. The arguments are those of {@link findOverlaps}. */
export function matchEvents<Commitment extends LabeledInterval>(
  events: readonly LabeledInterval[],
  commitments: readonly Commitment[],
): EventMatches<Commitment> {
  const matches = findOverlaps(events, commitments).map((overlaps, index) =>
    overlaps.filter(({ label }) => label === events[index].label),
  );
  const matched = new Set(matches.flat());
  return {
    detections: matches.map((overlaps) => overlaps.at(0)),
    falseAlarms: commitments.filter((commitment) => !matched.has(commitment)),
  };
}

/**
 * Summarizes the events and false alarms of any number of drives.
 *
 * @param hours The duration in which the recognizer had a signal.
 */
export function summarizeEvents(
  outcomes: readonly EventOutcome[],
  falseAlarms: readonly { label: string }[],
  hours: number,
): EventScores {
  const outcomesByClass = Map.groupBy(outcomes, ({ label }) => label);
  const falseAlarmsByClass = Map.groupBy(falseAlarms, ({ label }) => label);
  const perClass = getDistinctLabels(outcomesByClass.keys()).map((label) => {
    const classOutcomes = outcomesByClass.get(label) ?? [];
    const detectedCount = sum(classOutcomes.map(({ leadSeconds }) => Number(leadSeconds !== undefined)));
    const falseAlarmCount = falseAlarmsByClass.get(label)?.length ?? 0;
    return {
      precision: detectedCount / (detectedCount + falseAlarmCount) || 0,
      recall: detectedCount / classOutcomes.length,
    };
  });
  const precision = mean(perClass.map((scores) => scores.precision));
  const recall = mean(perClass.map((scores) => scores.recall));
  const leads = outcomes.flatMap(({ leadSeconds }) => leadSeconds ?? []);
  return {
    precision,
    recall,
    f1: recall === 0 ? 0 : (2 * precision * recall) / (precision + recall),
    leadSeconds: computeMedianOrNaN(leads),
    eventCount: outcomes.length,
    missCount: outcomes.length - leads.length,
    falseAlarmCount: falseAlarms.length,
    falseAlarmsPerHour: falseAlarms.length / hours,
    hours,
  };
}
