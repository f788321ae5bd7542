import { isStrided } from '@mi/core';
import { simulateTurns } from '@mi/simulate';
import { extractTurns, GhmmLayer, RbfLayer, TurnGate, TurnRecognizer, TurnStages } from '@mi/turning';
import { getRowViews, roundToFloat32, transposeRows } from '../arrays';
import type { Contract, Untyped } from '../contract';

const [drive] = simulateTurns({ turns: 9, drives: 1 });
const { sampleRate } = drive.log;
const SIGNALS = ['yawRate', 'speed', 'steeringAngle'] as const;

const toSignalRecord = (rows: unknown[]) =>
  Object.fromEntries(rows.map((row, index) => [SIGNALS[index], row]));
const createLog = (rows: Untyped) => ({
  sampleRate,
  signals: toSignalRecord(isStrided(rows) ? getRowViews(rows) : rows),
});
const signals: number[][] = roundToFloat32(SIGNALS.map((name) => drive.log.signals[name]));
const [{ start, end }] = drive.turns;

const driveModel = {
  data: signals,
  createArguments: (data: unknown) => [[{ log: createLog(data), turns: structuredClone(drive.turns) }]],
  // Up to the middle of the first turn.
  query: signals.map((row) =>
    row.slice(Math.floor((start - 1) * sampleRate), ((start + end) / 2) * sampleRate),
  ),
  createInput: createLog,
  // A live recognizer must accept non-finite sensor samples.
  missingValues: [Number.NaN, Infinity],
} as const;

const examples = extractTurns([drive]);
const frames: number[][][] = roundToFloat32(examples.map((turn) => turn.frames));
const createTurnExample = (rows: number[][], index = 0) => ({
  ...examples[index],
  frames: rows.map((row) => Float64Array.from(row)),
});
const lower = GhmmLayer.fit(examples);
const likelihoods = Float64Array.from(lower.classes, (_, index) => -index);
const trace = frames[0].map(() => likelihoods);

const turnModel = {
  data: frames,
  createArguments: (data: number[][][]) => [data.map(createTurnExample)],
  query: frames[0],
  createInput: createTurnExample,
  missingValues: [Number.NaN],
  listsOnly: true,
} as const;

/** The turning recognizer and its parts. */
export const turningModels: Contract[] = [
  {
    Model: TurnRecognizer,
    ...driveModel,
    options: { seed: 1 },
    computeOutputs: (model, log) => model.recognize(log),
    stream: {
      getSteps: transposeRows,
      pushSteps: (stream, samples) => samples.map((sample) => stream.push(toSignalRecord(sample))),
      computeLastOutput: (model, log) => model.recognize(log).at(-1),
    },
    uncheckedFields: /^report\.(turns|features|notes|fingerprints)$/,
  },
  {
    Model: TurnGate,
    ...driveModel,
    options: {},
    computeOutputs: (model, log) => model.detect(log),
    uncheckedFields: /^(signals|bounds\.\w+)$/,
  },
  { Model: TurnStages, ...turnModel, computeOutputs: (model, turn) => model.split(turn) },
  {
    Model: GhmmLayer,
    ...turnModel,
    options: { mixtures: 2, seed: 1 },
    computeOutputs: (model, turn) => model.trace(turn),
    stream: {
      pushSteps: (stream, rows) => createTurnExample(rows).frames.map((frame) => stream.push(frame).slice()),
      computeLastOutput: (model, turn) => model.trace(turn).at(-1),
    },
  },
  {
    Model: RbfLayer,
    ...turnModel,
    createArguments: (data) => [data.map(createTurnExample), examples.map((turn) => lower.trace(turn))],
    options: { seed: 1 },
    computeOutputs: (model, turn) => model.probabilities(turn, trace),
    stream: {
      pushSteps: (stream, rows) =>
        createTurnExample(rows).frames.map((frame) => stream.push(frame, likelihoods).slice()),
      computeLastOutput: (model, turn) => model.probabilities(turn, trace).at(-1),
    },
  },
];
