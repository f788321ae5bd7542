// Labels the turns of logs, from label files or by rule.
import { MiError, mean, type Turn } from '@mi/core';
import { readDriveLog } from '@mi/io/node';
import { describeLabelRule, type LabelTurnsOptions, labelTurns } from '@mi/turning';
import type { LabelFile } from '../drive/inputs';
import type { ActivityMeasure, LabelClock } from '../drive/label-clock';
import { applyLabelFiles, type LabeledLog, type LabelKind } from '../drive/label-files';
import type { LogReader, NamedLog } from '../drive/logs';

/** A labeled log whose events are also its `turns`, as `@mi/turning` names them. */
export interface NamedDrive extends LabeledLog {
  turns: Turn[];
}

export type LabelFlags = LabelTurnsOptions & { turns?: string[]; labelClock?: LabelClock };

const TURNING_SIGNALS = ['yawRate', 'steeringAngle', 'lateralAcceleration', 'steeringTorque', 'steeringRate'];

/** Reads a log whose signals have the standard names and units. */
export const readTurningLog = readDriveLog as LogReader;

/** Returns the mean magnitude of the first of `TURNING_SIGNALS` that the log has, in an interval. */
const measureTurning: ActivityMeasure = ({ signals, sampleRate }, { start, end }) => {
  const values = TURNING_SIGNALS.map((name) => signals[name]).find(Boolean) ?? new Float64Array();
  return (
    mean(
      values
        .subarray(Math.round(start * sampleRate), Math.round(end * sampleRate))
        .filter(Number.isFinite)
        .map(Math.abs),
    ) || 0
  );
};

const TURN_LABELS: LabelKind = {
  flag: '--turns',
  backgroundLabel: 'straight',
  allowsInstants: false,
  measureActivity: measureTurning,
  hasEvents: (log) =>
    (log.signals.yawRate ?? log.signals.steeringAngle) === undefined || labelTurns(log).length > 0,
};

function getRuleOptions({ sharpAt, edge, minPeak, minHeading, steeringRatio, wheelbase }: LabelTurnsOptions) {
  return { sharpAt, edge, minPeak, minHeading, steeringRatio, wheelbase };
}

/** Labels every log by rule, and states the rule. */
export function labelByRule(logs: readonly NamedLog[], flags: LabelTurnsOptions) {
  const options = getRuleOptions(flags);
  const rules = new Set(logs.map(({ log }) => describeLabelRule(log, options)));
  const drives = logs.map((namedLog) => {
    const turns = labelTurns(namedLog.log, options);
    return { ...namedLog, turns, events: turns };
  });
  return {
    drives,
    source: `Labeled by rule, not by anyone's stated intention. ${[...rules].join(' In other logs: ')}`,
  };
}

/** Labels logs from the label files or, if none applies or a flag of the rule is set, by rule. */
export async function labelLogs(
  logs: readonly NamedLog[],
  labelFiles: readonly LabelFile[],
  flags: LabelFlags,
): Promise<{ drives: NamedDrive[]; source: string }> {
  const hasRuleFlag = Object.values(getRuleOptions(flags)).some((value) => value !== undefined);
  if (hasRuleFlag && flags.turns) {
    throw new MiError(
      'INVALID_OPTION',
      '--turns',
      "labels come from a file or from the rule; remove --turns or the rule's flags",
    );
  }
  const labels = hasRuleFlag
    ? undefined
    : await applyLabelFiles(logs, labelFiles, TURN_LABELS, flags.labelClock);
  if (!labels) return labelByRule(logs, flags);
  return { drives: labels.labeledLogs.map((log) => ({ ...log, turns: log.events })), source: labels.source };
}
