import { fitLogitScaling, sum } from '@mi/core';
import type { ScoredRows } from './batch/training';

/** Turns outputs into probabilities: the softmax of `sharpness` times each output, plus its class's offset. */
export interface Calibration {
  sharpness: number;
  offsets: number[];
}

// A weak prior. It keeps the fit finite where the outputs separate the classes, or do not vary at all.
const PRIOR_SHARPNESS = 4;
const PRIOR_PRECISION = 0.02;
// A positive lower bound preserves the ranking of the outputs.
const MIN_SHARPNESS = 1e-3;

/** Replaces the outputs of one row, from `start` on, by their probabilities. */
export function applyCalibration(
  { sharpness, offsets }: Calibration,
  values: Float64Array,
  start: number,
): void {
  const end = start + offsets.length;
  let maxLogit = -Infinity;
  for (let index = start; index < end; index++) {
    values[index] = sharpness * values[index] + offsets[index - start];
    if (values[index] > maxLogit) maxLogit = values[index];
  }
  let total = 0;
  for (let index = start; index < end; index++) {
    values[index] = values[index] === maxLogit ? 1 : Math.exp(values[index] - maxLogit);
    total += values[index];
  }
  for (let index = start; index < end; index++) values[index] /= total;
}

/** Fits the sharpness and offsets that minimize the weighted, penalized log loss. */
export function fitCalibration(scoredRows: ScoredRows[]): Calibration {
  const classCount = scoredRows[0].rows.outputCount;
  const length = sum(scoredRows.map(({ outputs }) => outputs.length));
  const logits = new Float64Array(length);
  const weightedTargets = new Float64Array(length);
  let offset = 0;
  for (const { rows, outputs } of scoredRows) {
    logits.set(outputs, offset);
    weightedTargets.set(
      rows.targets.map((target, index) => target * rows.weights[Math.floor(index / classCount)]),
      offset,
    );
    offset += outputs.length;
  }
  const { scale, offsets } = fitLogitScaling(logits, weightedTargets, classCount, {
    fitOffsets: true,
    priorScale: PRIOR_SHARPNESS,
    priorPrecision: PRIOR_PRECISION,
    minScale: MIN_SHARPNESS,
  });
  return { sharpness: scale, offsets: [...offsets] };
}
