import { isStrided } from '@mi/core';
import { ManeuverRecognizer } from '@mi/maneuver';
import { simulateTurns } from '@mi/simulate';
import { getRowViews, roundToFloat32, transposeRows } from '../arrays';
import type { Contract, Untyped } from '../contract';

const sampleRate = 1;
const [drive] = simulateTurns({ turns: 3, drives: 1, sampleRate });
const SIGNALS = ['yawRate', 'speed'] as const;

const toSignals = (rows: unknown[]) => Object.fromEntries(rows.map((row, index) => [SIGNALS[index], row]));
const toLog = (rows: Untyped) => ({
  sampleRate,
  signals: toSignals(isStrided(rows) ? getRowViews(rows) : rows),
});
const signals: number[][] = roundToFloat32(SIGNALS.map((name) => drive.log.signals[name]));

/** The maneuver recognizer. */
export const maneuverModels: Contract[] = [
  {
    Model: ManeuverRecognizer,
    data: signals,
    createArguments: (data: unknown) => [[{ log: toLog(data), maneuvers: structuredClone(drive.turns) }]],
    options: { seed: 1 },
    query: signals.map((row) => row.slice(0, 20)),
    createInput: toLog,
    missingValues: [Number.NaN, Infinity],
    computeOutputs: (model, log) => model.recognize(log),
    stream: {
      getSteps: transposeRows,
      pushSteps: (stream, samples) => samples.map((sample) => stream.push(toSignals(sample))),
      computeLastOutput: (model, log) => model.recognize(log).at(-1),
    },
    uncheckedFields: /^(report\.(maneuvers|operatingPoint|notes|fingerprints)|layer\.forest)$/,
  },
];
