// Mixture densities (equation 2), eight frames at a time.
import { multiplyAddF64x2, storeF64x8 } from '../../kernels/assembly/simd';
import { getImputeScratchBytes, imputeResidual } from './impute';
import { reduceComponents } from './log-sum-exp';
import { addToF64, gatherF64x2, toF64Bytes } from './memory';
import {
  FRAME_BLOCK_BYTES,
  getGaussianBlocksBytes,
  getMean,
  getResponsibilitiesBytes,
  getWhitening,
  Mixtures,
} from './mixtures';

// Caps squared distances, so that a frame whose distance overflows gives neither infinity nor NaN.
const MAX_SQUARED_DISTANCE: f64 = 1e290;

/** Returns the scratch size that the density kernels require. */
// @inline
export function getDensityScratchBytes(mixtures: Mixtures): usize {
  const blockCount = 2 * mixtures.featureCount + mixtures.stateCount;
  return FRAME_BLOCK_BYTES * blockCount + getGaussianBlocksBytes(mixtures) + getImputeScratchBytes(mixtures);
}

/**
 * Writes each mixture's log-density to `table`, [frameCount, stateCount]. Unless `responsibilities` is 0 or there is
 * one component, it receives each Gaussian's probability within its mixture, [frameCount / 8, gaussianCount, 8].
 */
export function computeLogDensities(
  mixtures: Mixtures,
  frames: usize,
  frameStride: usize,
  frameCount: i32,
  table: usize,
  responsibilities: usize,
  scratch: usize,
): void {
  const featureCount = mixtures.featureCount;
  const stateCount = mixtures.stateCount;
  const isDiagonal = mixtures.isDiagonal;
  const hasOneComponent = mixtures.componentCount === 1;
  const gaussianStride = mixtures.gaussianStride;
  const blocksBytes = getGaussianBlocksBytes(mixtures);
  const features = scratch;
  const residuals = features + FRAME_BLOCK_BYTES * featureCount;
  const stateBlocks = residuals + FRAME_BLOCK_BYTES * featureCount;
  const temporaryBlocks = stateBlocks + FRAME_BLOCK_BYTES * stateCount;
  const imputeScratch = temporaryBlocks + blocksBytes;
  const zero = f64x2.splat(0);
  for (let firstFrame = 0; firstFrame < frameCount; firstFrame += 8) {
    const laneCount = min(8, frameCount - firstFrame);
    const incompleteLanes = transposeFrames(
      frames + frameStride * firstFrame,
      frameStride,
      laneCount,
      featureCount,
      features,
    );
    let blocks = hasOneComponent ? stateBlocks : temporaryBlocks;
    if (responsibilities && !hasOneComponent)
      blocks = responsibilities + getResponsibilitiesBytes(mixtures, firstFrame);
    const blocksEnd = blocks + blocksBytes;
    for (
      let block = blocks, gaussian = mixtures.gaussians;
      block < blocksEnd;
      block += FRAME_BLOCK_BYTES, gaussian += gaussianStride
    ) {
      const whitening = getWhitening(gaussian, featureCount);
      storeF64x8(block, zero, zero, zero, zero);
      if (isDiagonal && incompleteLanes === 0) {
        addDiagonalDistances(features, true, getMean(gaussian), whitening, featureCount, block);
      } else {
        subtractMean(features, getMean(gaussian), featureCount, residuals);
        for (let lanes = incompleteLanes; lanes !== 0; lanes &= lanes - 1) {
          const lane = ctz(lanes);
          addToF64(
            block,
            lane,
            -2 * imputeResidual(mixtures, gaussian, residuals + toF64Bytes(lane), 8, 0, 0, imputeScratch),
          );
        }
        if (isDiagonal) addDiagonalDistances(residuals, false, 0, whitening, featureCount, block);
        else addFullDistances(residuals, whitening, mixtures.regressorCount, featureCount, block);
      }
      convertToLogDensities(block, v128.load64_splat(gaussian));
    }
    if (!hasOneComponent) reduceComponents(mixtures, blocks, laneCount, responsibilities !== 0, stateBlocks);
    transposeToRows(stateBlocks, laneCount, stateCount, table + toF64Bytes(stateCount) * firstFrame);
  }
}

/** Writes one frame block per feature, repeating the last frame. Returns a bit mask of the frames that have a NaN. */
function transposeFrames(
  frames: usize,
  frameStride: usize,
  laneCount: i32,
  featureCount: i32,
  blocks: usize,
): i32 {
  const featureBytes = toF64Bytes(featureCount);
  let incompleteLanes = 0;
  for (let lane = 0; lane < 8; lane += 2) {
    const firstFrame = frames + frameStride * min(lane, laneCount - 1);
    const secondFrame = frames + frameStride * min(lane + 1, laneCount - 1);
    let isMissing = f64x2.splat(0);
    for (
      let offset: usize = 0, target = blocks + toF64Bytes(lane);
      offset < featureBytes;
      offset += 8, target += FRAME_BLOCK_BYTES
    ) {
      const values = gatherF64x2(firstFrame + offset, secondFrame + offset);
      isMissing = v128.or(isMissing, f64x2.ne(values, values));
      v128.store(target, values);
    }
    incompleteLanes |= i64x2.bitmask(isMissing) << lane;
  }
  return incompleteLanes & ((1 << laneCount) - 1);
}

function transposeToRows(blocks: usize, laneCount: i32, stateCount: i32, rows: usize): void {
  const rowBytes = toF64Bytes(stateCount);
  for (let lane = 0; lane < laneCount; lane++) {
    const row = rows + rowBytes * lane;
    for (
      let offset: usize = 0, source = blocks + toF64Bytes(lane);
      offset < rowBytes;
      offset += 8, source += FRAME_BLOCK_BYTES
    )
      store<f64>(row + offset, load<f64>(source));
  }
}

// @inline
function subtractMean(features: usize, mean: usize, featureCount: i32, residuals: usize): void {
  const end = mean + toF64Bytes(featureCount);
  for (
    let entry = mean, source = features, target = residuals;
    entry < end;
    entry += 8, source += FRAME_BLOCK_BYTES, target += FRAME_BLOCK_BYTES
  ) {
    const center = v128.load64_splat(entry);
    storeF64x8(
      target,
      f64x2.sub(v128.load(source), center),
      f64x2.sub(v128.load(source, 16), center),
      f64x2.sub(v128.load(source, 32), center),
      f64x2.sub(v128.load(source, 48), center),
    );
  }
}

// @inline
function addSquare(sum: v128, value: v128): v128 {
  return multiplyAddF64x2(value, value, sum);
}

/** Adds the squared norm of the scaled `values`, from which `mean` is first subtracted if `isUncentered`. */
// @inline
function addDiagonalDistances(
  values: usize,
  isUncentered: bool,
  mean: usize,
  whitening: usize,
  featureCount: i32,
  distances: usize,
): void {
  let a = v128.load(distances);
  let b = v128.load(distances, 16);
  let c = v128.load(distances, 32);
  let d = v128.load(distances, 48);
  const featureBytes = toF64Bytes(featureCount);
  for (
    let offset: usize = 0, source = values;
    offset < featureBytes;
    offset += 8, source += FRAME_BLOCK_BYTES
  ) {
    const center = isUncentered ? v128.load64_splat(mean + offset) : f64x2.splat(0);
    const factor = v128.load64_splat(whitening + offset);
    a = addSquare(a, f64x2.mul(factor, f64x2.sub(v128.load(source), center)));
    b = addSquare(b, f64x2.mul(factor, f64x2.sub(v128.load(source, 16), center)));
    c = addSquare(c, f64x2.mul(factor, f64x2.sub(v128.load(source, 32), center)));
    d = addSquare(d, f64x2.mul(factor, f64x2.sub(v128.load(source, 48), center)));
  }
  storeF64x8(distances, a, b, c, d);
}

/** Adds |W r|², two rows of the triangular W at a time. The rows before `firstRow` are 0. */
// @inline
function addFullDistances(
  residuals: usize,
  whitening: usize,
  firstRow: i32,
  featureCount: i32,
  distances: usize,
): void {
  const rowBytes = toF64Bytes(featureCount);
  // An odd row count is completed by a zero row, if there is one. Otherwise row 0, which has one entry, is separate.
  let row = firstRow - ((featureCount - firstRow) & 1);
  if (row < 0) {
    addDiagonalDistances(residuals, false, 0, whitening, 1, distances);
    row = 1;
  }
  for (; row < featureCount; row += 2) {
    let entry = whitening + rowBytes * row;
    const end = entry + toF64Bytes(row + 2);
    let upper = v128.load64_splat(entry);
    let lower = v128.load64_splat(entry + rowBytes);
    let a0 = f64x2.mul(upper, v128.load(residuals));
    let a1 = f64x2.mul(lower, v128.load(residuals));
    let b0 = f64x2.mul(upper, v128.load(residuals, 16));
    let b1 = f64x2.mul(lower, v128.load(residuals, 16));
    let c0 = f64x2.mul(upper, v128.load(residuals, 32));
    let c1 = f64x2.mul(lower, v128.load(residuals, 32));
    let d0 = f64x2.mul(upper, v128.load(residuals, 48));
    let d1 = f64x2.mul(lower, v128.load(residuals, 48));
    let source = residuals;
    entry += 8;
    do {
      source += FRAME_BLOCK_BYTES;
      upper = v128.load64_splat(entry);
      lower = v128.load64_splat(entry + rowBytes);
      const a = v128.load(source);
      a0 = multiplyAddF64x2(upper, a, a0);
      a1 = multiplyAddF64x2(lower, a, a1);
      const b = v128.load(source, 16);
      b0 = multiplyAddF64x2(upper, b, b0);
      b1 = multiplyAddF64x2(lower, b, b1);
      const c = v128.load(source, 32);
      c0 = multiplyAddF64x2(upper, c, c0);
      c1 = multiplyAddF64x2(lower, c, c1);
      const d = v128.load(source, 48);
      d0 = multiplyAddF64x2(upper, d, d0);
      d1 = multiplyAddF64x2(lower, d, d1);
      entry += 8;
    } while (entry < end);
    storeF64x8(
      distances,
      addSquare(addSquare(v128.load(distances), a0), a1),
      addSquare(addSquare(v128.load(distances, 16), b0), b1),
      addSquare(addSquare(v128.load(distances, 32), c0), c1),
      addSquare(addSquare(v128.load(distances, 48), d0), d1),
    );
  }
}

// @inline
function convertToLogDensities(distances: usize, logConstant: v128): void {
  const limit = f64x2.splat(MAX_SQUARED_DISTANCE);
  const factor = f64x2.splat(-0.5);
  storeF64x8(
    distances,
    multiplyAddF64x2(factor, f64x2.pmin(limit, v128.load(distances)), logConstant),
    multiplyAddF64x2(factor, f64x2.pmin(limit, v128.load(distances, 16)), logConstant),
    multiplyAddF64x2(factor, f64x2.pmin(limit, v128.load(distances, 32)), logConstant),
    multiplyAddF64x2(factor, f64x2.pmin(limit, v128.load(distances, 48)), logConstant),
  );
}
