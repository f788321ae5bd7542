import { argMax, describeValue, type LabeledDrive, MiError, readOptions, rule, toDense } from '@mi/core';
import { pick } from '@mi/eval';
import { createFrameRateRule, findOverlaps, selectFrameRate, type TimeInterval } from '@mi/maneuver';
import { type Drive, getSampleRange, readDrives, toSampleIndex } from '../data/drives';
import { selectDrives } from '../data/select-drives';
import { FEATURE_NAMES, type FeatureName, isLateral } from '../features/features';
import { type Detection, type Direction, detectTurns, fitGate, TurnGate } from '../gate/gate';
import { FRAME_COLUMNS, FrameSource, RELATIVE_LEVEL_COLUMN } from './frame-source';

/** The frames that the live recognizer would compute for one labeled turn. */
export interface TurnExample {
  label: string;
  direction: Direction;
  /** The time of the first frame: where the gate opened, or the labeled start if it did not. */
  onset: number;
  /** Frames per second. */
  frameRate: number;
  /** Each has the columns {@link FRAME_COLUMNS}, with NaN for a missing value. */
  frames: Float64Array[];
  /** For a maneuver that steers one way and then back, such as a lane change: the seconds between the two phases. */
  counterSteerGap?: number;
}

/** Options of {@link extractTurns}. */
export interface ExtractTurnsOptions {
  /** By default, one that is fitted to the drives. */
  gate?: TurnGate;
  /** Frames per second. The default is 10, the paper's rate, or the rate of most drives if that is lower. */
  frameRate?: number;
}

/** Later frames of a turn are not used for training. */
const MAX_EXAMPLE_SECONDS = 20;
/** A gate that opened more than this long before a labeled start is not attributed to that turn. */
const MAX_EARLY_OPENING_SECONDS = 2;
/** Two opposite deflections are phases of one maneuver if the smaller has this fraction of the larger's peak. */
const MIN_PHASE_PEAK_FRACTION = 0.4;
/** Each phase must also have this fraction of the other's overlap with the label. */
const MIN_PHASE_OVERLAP_FRACTION = 0.2;

const computeOverlap = (a: TimeInterval, b: TimeInterval) =>
  Math.min(a.end, b.end) - Math.max(a.start, b.start);

/** Returns the detection that overlaps `turn` most. */
export function findMainDetection<Interval extends TimeInterval>(
  turn: TimeInterval,
  overlaps: readonly Interval[],
): Interval | undefined {
  return overlaps[argMax(overlaps.map((detection) => computeOverlap(turn, detection)))];
}

/** Returns the detection that starts a labeled turn, and the counter-steer that follows it within the label, if any. */
function findPhases(
  turn: TimeInterval,
  overlaps: readonly Detection[],
): { first?: Detection; counterSteer?: Detection } {
  const main = findMainDetection(turn, overlaps);
  if (!main) return {};
  const phases = overlaps.filter(
    (detection) =>
      detection.peak >= MIN_PHASE_PEAK_FRACTION * main.peak &&
      computeOverlap(turn, detection) >= MIN_PHASE_OVERLAP_FRACTION * computeOverlap(turn, main),
  );
  const [first] = phases;
  const counterSteer = phases.find(({ direction }) => direction !== first.direction);
  return counterSteer ? { first, counterSteer } : { first: main };
}

function createExample(
  fields: Omit<TurnExample, 'direction' | 'frames'>,
  unmirroredFrames: Float64Array[],
): TurnExample | undefined {
  const frames = unmirroredFrames.filter((frame) => !Number.isNaN(frame[RELATIVE_LEVEL_COLUMN]));
  if (frames.length === 0) return undefined;
  const isLeft = frames.reduce((total, frame) => total + frame[RELATIVE_LEVEL_COLUMN], 0) >= 0;
  for (const frame of isLeft ? [] : frames) {
    for (let column = 0; column < frame.length; column++) if (isLateral(column)) frame[column] *= -1;
  }
  return { ...fields, direction: isLeft ? 'left' : 'right', frames };
}

/** Returns the example of each turn, or `undefined` where the gate's signal is missing throughout. */
export function extractExamples(
  { log, turns }: Drive,
  gate: TurnGate,
  frameRate: number,
): (TurnExample | undefined)[] {
  if (turns.length === 0) return [];
  const { sampleRate } = log;
  const overlaps = findOverlaps(turns, detectTurns(gate.parameters, log));
  const windows = turns.map((turn, index) => {
    const { first, counterSteer } = findPhases(turn, overlaps[index]);
    const isAligned = first !== undefined && first.start >= turn.start - MAX_EARLY_OPENING_SECONDS;
    const [labelStartIndex, labelEndIndex] = getSampleRange(log, turn);
    const startIndex = isAligned ? toSampleIndex(log, first.start) : labelStartIndex;
    const endIndex = Math.min(
      first && counterSteer ? toSampleIndex(log, first.end) : labelEndIndex,
      startIndex + Math.ceil(MAX_EXAMPLE_SECONDS * sampleRate),
    );
    const fields = {
      label: turn.label,
      onset: startIndex / sampleRate,
      frameRate,
      ...(first && counterSteer && { counterSteerGap: counterSteer.start - first.end }),
    };
    return { fields, startIndex, endIndex: Math.max(endIndex, startIndex + 1), frames: [] as Float64Array[] };
  });

  const source = new FrameSource(gate, sampleRate, frameRate);
  const pushSample = source.features.bindLog(log);
  const pendingWindows = windows.toSorted((a, b) => b.startIndex - a.startIndex);
  let activeWindows: typeof windows = [];
  for (let index = 0; pendingWindows.length + activeWindows.length > 0; index++) {
    pushSample(index);
    source.gate.advance();
    while (pendingWindows.at(-1)?.startIndex === index) activeWindows.push(...pendingWindows.splice(-1));
    if (activeWindows.length === 0) continue;
    for (const { startIndex, frames } of activeWindows) {
      while (frames.length < source.getExpectedFrameCount(index - startIndex)) {
        frames.push(source.readFrame(1, new Float64Array(FRAME_COLUMNS.length)));
      }
    }
    activeWindows = activeWindows.filter(({ endIndex }) => index + 1 < endIndex);
  }
  return windows.map(({ fields, frames }) => createExample(fields, frames));
}

/**
 * Extracts the labeled turns as frames, mirrored to the left, which the stages and the layers are fitted to.
 *
 * @param drives Logs with their turns.
 * @returns One example per turn, except turns in which the gate's signal is missing throughout.
 * @throws `INVALID_INPUT` or `SHAPE_MISMATCH` for an invalid drive; without `gate`, the errors of `TurnGate.fit`.
 */
export function extractTurns(drives: readonly LabeledDrive[], options?: ExtractTurnsOptions): TurnExample[] {
  const functionName = 'extractTurns';
  const checkedDrives = readDrives(functionName, drives);
  const settings = readOptions(functionName, options, {
    gate: rule.predicate<TurnGate>('a TurnGate', (value) => value instanceof TurnGate).optional(),
    frameRate: createFrameRateRule().optional(),
  });
  const fitDefaultGate = () => {
    const { indices, signals } = selectDrives(functionName, checkedDrives, {});
    return fitGate(functionName, pick(checkedDrives, indices), signals, { preset: 'default' });
  };
  const gate = settings.gate ?? fitDefaultGate();
  const { frameRate } = selectFrameRate(
    checkedDrives.map(({ log, turns }) => ({
      sampleRate: log.sampleRate,
      labels: turns.map(({ label }) => label),
    })),
    settings.frameRate,
  );
  return checkedDrives
    .flatMap((drive) => extractExamples(drive, gate, frameRate))
    .filter((example) => example !== undefined);
}

/** Validates and returns one example. Throws `INVALID_INPUT` or `NON_FINITE`. */
export function readExample(functionName: string, argumentName: string, turn: TurnExample): TurnExample {
  const isFrame = (frame: unknown) => frame instanceof Float64Array && frame.length === FRAME_COLUMNS.length;
  const hasFrames = Array.isArray(turn?.frames) && turn.frames.length > 0 && turn.frames.every(isFrame);
  if (!hasFrames || typeof turn.label !== 'string' || !(turn.frameRate > 0)) {
    const message = `${argumentName} must be a turn from extractTurns, with a label, a frameRate and frames that are Float64Arrays of length ${FRAME_COLUMNS.length}, got ${describeValue(turn)}`;
    throw new MiError('INVALID_INPUT', functionName, message);
  }
  const infiniteIndex = turn.frames.findIndex(
    (frame) => frame.includes(Infinity) || frame.includes(-Infinity),
  );
  if (infiniteIndex >= 0) {
    // `toDense` throws the error that names the infinite entry.
    toDense(functionName, `${argumentName}.frames[${infiniteIndex}]`, turn.frames[infiniteIndex], {
      rank: 1,
      values: 'missing',
    });
  }
  return turn;
}

/** Validates a list of examples. Throws `INSUFFICIENT_DATA` if it is empty, and the errors of {@link readExample}. */
export function assertExamples(functionName: string, turns: readonly TurnExample[]): void {
  if (rule.array(rule.required()).check(functionName, 'turns', turns).length === 0) {
    throw new MiError('INSUFFICIENT_DATA', functionName, 'turns is empty; it must have at least one turn');
  }
  for (const [index, turn] of turns.entries()) readExample(functionName, `turns[${index}]`, turn);
}

/** Returns the features that more than half of the turns have. */
export function getCommonFeatures(turns: readonly TurnExample[]): FeatureName[] {
  return FEATURE_NAMES.filter((_, column) => {
    const turnsWithFeature = turns.filter(({ frames }) =>
      frames.some((frame) => !Number.isNaN(frame[column])),
    );
    return turnsWithFeature.length > turns.length / 2;
  });
}
