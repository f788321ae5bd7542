import {
  computeBalancedClassWeights,
  type DriveLog,
  getDistinctLabels,
  mean,
  Random,
  Scaler,
  SIGNAL_NAMES,
  type SignalName,
  sum,
  toNested,
} from '@mi/core';
import type { Baseline, TurnOnset } from '@mi/turning';
import Svm from 'libsvm-js/asm.js';

// This build of LIBSVM has a heap of 16 MB.
const CACHE_MEGABYTES = 4;
const MAX_TRAINING_TURN_COUNT = 1500;

/** Returns each signal's mean, standard deviation and last value over a window. A signal that is missing throughout counts as 0. */
export function summarizeWindow(signals: number[][]): number[] {
  return signals.flatMap((values) => {
    const finiteValues = values.filter(Number.isFinite);
    const center = mean(finiteValues) || 0;
    return [
      center,
      Math.sqrt(mean(finiteValues.map((value) => (value - center) ** 2))) || 0,
      finiteValues.at(-1) ?? 0,
    ];
  });
}

/** Classifies `testRows` with LIBSVM: a Gaussian kernel on standardized rows, with balanced classes. */
export function classifyBySvm(rows: number[][], labels: string[], testRows: number[][]): string[] {
  const classes = getDistinctLabels(labels);
  if (classes.length === 1) return testRows.map(() => classes[0]);
  const scaler = Scaler.fit(rows);
  const targets = labels.map((label) => classes.indexOf(label));
  const weight = Object.fromEntries(computeBalancedClassWeights(targets, classes.length).entries());
  const svm = new Svm({
    kernel: Svm.KERNEL_TYPES.RBF,
    gamma: 1 / rows[0].length,
    cost: 1,
    weight,
    cacheSize: CACHE_MEGABYTES,
    quiet: true,
  });
  svm.train(toNested(scaler.transform(rows)), targets);
  const classIndices = svm.predict(toNested(scaler.transform(testRows)));
  svm.free();
  return classIndices.map((index) => classes[index]);
}

/** Summarizes the first `seconds` of the turn at `start`, mirrored so that it is to the left. */
function summarizeOnset(
  { sampleRate, signals }: DriveLog,
  names: SignalName[],
  start: number,
  seconds: number,
): number[] {
  const startIndex = Math.round(start * sampleRate);
  const endIndex = startIndex + Math.floor(seconds * sampleRate + 1e-6) + 1;
  const sliceSignal = (name: SignalName): number[] =>
    Array.prototype.slice.call(signals[name], startIndex, endIndex);
  const directionSign =
    Math.sign(sum(sliceSignal(names.find((name) => name !== 'speed') ?? 'speed').filter(Number.isFinite))) ||
    1;
  return summarizeWindow(
    names.map((name) => sliceSignal(name).map((value) => (name === 'speed' ? value : directionSign * value))),
  );
}

/** Creates the paper's SVM baseline, which is given each turn's true onset. */
export function createSvmBaseline(signals: readonly SignalName[], seed: number): Baseline {
  const names = SIGNAL_NAMES.filter((name) => signals.includes(name));
  return (training, seconds, testOnsets) => {
    const allTurns = training.flatMap(({ log, turns }) => turns.map((turn) => ({ log, ...turn })));
    const turns =
      allTurns.length > MAX_TRAINING_TURN_COUNT
        ? new Random(seed).toShuffled(allTurns).slice(0, MAX_TRAINING_TURN_COUNT)
        : allTurns;
    const toRow = ({ log, start }: TurnOnset) => summarizeOnset(log, names, start, seconds);
    return classifyBySvm(
      turns.map(toRow),
      turns.map(({ label }) => label),
      testOnsets.map(toRow),
    );
  };
}
