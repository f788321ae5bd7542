// Detects copies of a recording by their samples, whatever the file name, format, unit or cropping.
import { dot, MiError } from '@mi/core';
import type { TrainingTrial } from './folds';

const SIGNATURE_LENGTH = 24;
// The Euclidean distance below which two unit signatures match. Requantization adds far less; independent EEG gives about 1.4.
const MAX_SIGNATURE_DISTANCE = 0.05;

/** Returns the normalized differences of a trial's first samples in a few channels, or undefined if they are constant. */
function computeSignature(rows: Float64Array[]): Float64Array | undefined {
  const signature = new Float64Array(SIGNATURE_LENGTH).map((_, index) => {
    const row = rows[index % rows.length];
    return row[(index + 1) % row.length] - row[index % row.length];
  });
  const norm = Math.sqrt(dot(signature, signature));
  const isInformative = signature.filter((value) => value !== 0).length >= SIGNATURE_LENGTH / 2;
  return isInformative ? signature.map((value) => value / norm) : undefined;
}

/**
 * Checks that no two runs share trials, which would be both trained and tested on.
 *
 * @param readRows Returns the raw samples of a run, one row per channel.
 * @param names The name of each run.
 * @throws `INVALID_INPUT`, naming both runs.
 */
export function checkDistinctRuns(
  functionName: string,
  trials: readonly TrainingTrial[],
  windowLength: number,
  readRows: (runIndex: number, start: number, end: number) => Float64Array[],
  names: readonly string[],
): void {
  if (names.length < 2) return;
  const signatures = trials
    .flatMap(({ run, start }) => {
      const signature = computeSignature(
        readRows(run, start, start + Math.min(SIGNATURE_LENGTH + 1, windowLength)),
      );
      return signature ? [{ run, signature }] : [];
    })
    .sort((a, b) => a.signature[0] - b.signature[0]);
  for (const [index, { run, signature }] of signatures.entries()) {
    for (
      let otherIndex = index + 1;
      otherIndex < signatures.length &&
      signatures[otherIndex].signature[0] - signature[0] <= MAX_SIGNATURE_DISTANCE;
      otherIndex++
    ) {
      const other = signatures[otherIndex];
      if (other.run === run || 2 - 2 * dot(signature, other.signature) > MAX_SIGNATURE_DISTANCE ** 2)
        continue;
      const message = `${names[Math.min(run, other.run)]} and ${names[Math.max(run, other.run)]} contain the same samples, so they would be both trained and tested on; remove the copy`;
      throw new MiError('INVALID_INPUT', functionName, message);
    }
  }
}
