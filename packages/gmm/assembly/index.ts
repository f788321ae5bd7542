import { BatchJob, visitShards } from './batch';
import { computeLogDensities, getDensityScratchBytes } from './density';
import { alignToCacheLine, loadF64, loadI32, storeF64, toF64Bytes } from './memory';
import { getResponsibilitiesBytes, Mixtures } from './mixtures';
import { accumulateMoments, getMomentsScratchBytes } from './moments';

export { computeEigenvalueFloorCorrection } from './eigenvalue-floor';
export { findNearestCenters } from './nearest-center';
export { computeWhitening } from './whitening';

/** Returns the scratch size of `runExpectationStep` for blocks of up to `maxRowCount` rows, or of `evaluateRows` for 0. */
export function getScratchBytes(model: usize, maxRowCount: i32, _isTraining: bool): f64 {
  const mixtures = changetype<Mixtures>(model);
  const kernelBytes = max(getDensityScratchBytes(mixtures), getMomentsScratchBytes(mixtures));
  return (
    f64(toF64Bytes(maxRowCount + 8)) + f64(getResponsibilitiesBytes(mixtures, maxRowCount)) + f64(kernelBytes)
  );
}

/** Runs `computeLogDensities` on contiguous rows. */
export function evaluateRows(
  model: usize,
  rows: usize,
  rowCount: i32,
  logDensities: usize,
  responsibilities: usize,
  scratch: usize,
): void {
  const mixtures = changetype<Mixtures>(model);
  const rowStride = toF64Bytes(mixtures.featureCount);
  computeLogDensities(mixtures, rows, rowStride, rowCount, logDensities, responsibilities, scratch);
}

/**
 * Runs the E-step on one block of rows. Every block but the last has at least `MIN_GROUP_FRAMES` rows, so each group of
 * `visitShards` is one block.
 */
function visitRowBlock(job: BatchJob, block: i32, endBlock: i32, sums: usize, scratch: usize): void {
  const mixtures = changetype<Mixtures>(job.model);
  const firstRow = loadI32(job.sequenceStarts, block);
  const rowCount = loadI32(job.sequenceStarts, endBlock) - firstRow;
  const rows = job.frames + job.frameStride * firstRow;
  const table = scratch;
  const responsibilities = table + alignToCacheLine(toF64Bytes(rowCount));
  const kernelScratch = responsibilities + getResponsibilitiesBytes(mixtures, rowCount);
  evaluateRows(job.model, rows, rowCount, table, sums ? responsibilities : 0, kernelScratch);
  let logLikelihood: f64 = 0;
  for (let row = 0; row < rowCount; row++) {
    logLikelihood += loadF64(table, row);
    storeF64(table, row, loadF64(job.weights, block));
  }
  storeF64(job.logLikelihoods, block, logLikelihood);
  if (sums)
    accumulateMoments(
      mixtures,
      rows,
      job.frameStride,
      rowCount,
      responsibilities,
      table,
      sums,
      kernelScratch,
    );
}

/** Runs the E-step of one mixture on the shards of a `BatchJob` that this thread can claim. */
export function runExpectationStep(_begin: i32, _end: i32, threadIndex: i32, jobAddress: usize): void {
  visitShards(visitRowBlock, changetype<BatchJob>(jobAddress), threadIndex);
}
