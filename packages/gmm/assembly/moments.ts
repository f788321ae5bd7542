// The weighted sums of equations 4 to 6, taken about each Gaussian's mean so that an offset costs no precision.
// With r the residual and a 1 appended to it, a Gaussian's moments are the lower triangle of the sum of w r rᵀ.
// A diagonal Gaussian keeps two rows of it: the diagonal and the last.
import { addRowProductsF64 } from '../../kernels/assembly/gemm-f64';
import { multiplyAddF64x2, sumLanesF64x2 } from '../../kernels/assembly/simd';
import { storeWide } from '../../kernels/assembly/wide-f32';
import { getImputeScratchBytes, imputeResidual } from './impute';
import { addToF64, gatherF64x2, loadF64, storeF64, toF64Bytes } from './memory';
import { FRAME_BLOCK_BYTES, getGaussianBlocksBytes, getMean, Mixtures } from './mixtures';

// The number of frames whose weights are compared with NEGLIGIBLE_WEIGHT in one pass.
const SCAN_FRAMES = 512;
// The number of selected frames whose outer products are summed in one matrix product.
const TILE_FRAMES = 72;

// Frames with a smaller weight are skipped: their terms are below the rounding error of a term with weight 1.
const NEGLIGIBLE_WEIGHT: f64 = 1e-20;

/** Returns the scratch size that accumulating moments requires. */
// @inline
export function getMomentsScratchBytes(mixtures: Mixtures): usize {
  return (
    toF64Bytes(2 * (SCAN_FRAMES + 8) + TILE_FRAMES * (mixtures.featureCount + 1)) +
    getImputeScratchBytes(mixtures)
  );
}

/**
 * Adds frames to `moments`. The weight of a frame in a Gaussian is its responsibility times its state's entry in
 * `statePosteriors`, [frameCount, stateCount] (equation 3).
 */
export function accumulateMoments(
  mixtures: Mixtures,
  frames: usize,
  frameStride: usize,
  frameCount: i32,
  responsibilities: usize,
  statePosteriors: usize,
  moments: usize,
  scratch: usize,
): void {
  const featureCount = mixtures.featureCount;
  const componentCount = mixtures.componentCount;
  const gaussianCount = mixtures.stateCount * componentCount;
  const posteriorStride = toF64Bytes(mixtures.stateCount);
  const blockStride = getGaussianBlocksBytes(mixtures);
  const momentBytes = toF64Bytes((featureCount + 1) * (mixtures.isDiagonal ? 2 : featureCount + 1));
  const weights = scratch;
  const frameAddresses = weights + toF64Bytes(SCAN_FRAMES + 8);
  const tile = frameAddresses + toF64Bytes(SCAN_FRAMES + 8);
  for (let firstFrame = 0; firstFrame < frameCount; firstFrame += SCAN_FRAMES) {
    const endFrame = min(firstFrame + SCAN_FRAMES, frameCount);
    for (let index = 0; index < gaussianCount; index++) {
      const firstBlock = responsibilities + FRAME_BLOCK_BYTES * index;
      let posterior = statePosteriors + posteriorStride * firstFrame + toF64Bytes(index / componentCount);
      let selectedCount = 0;
      for (let frame = firstFrame; frame < endFrame; frame++, posterior += posteriorStride) {
        let weight = load<f64>(posterior);
        if (componentCount > 1) weight *= loadF64(firstBlock + blockStride * (frame >> 3), frame & 7);
        storeF64(weights, selectedCount, weight);
        store<usize>(frameAddresses + toF64Bytes(selectedCount), frames + frameStride * frame);
        selectedCount += i32(weight > NEGLIGIBLE_WEIGHT);
      }
      const gaussian = mixtures.gaussians + mixtures.gaussianStride * index;
      const gaussianMoments = moments + momentBytes * index;
      if (
        mixtures.isDiagonal &&
        tryAccumulateDiagonal(
          gaussian,
          featureCount,
          frameAddresses,
          weights,
          selectedCount,
          gaussianMoments,
          tile,
        )
      )
        continue;
      // Frames are processed in pairs, so an odd count is padded with a frame of weight 0.
      storeF64(weights, selectedCount, 0);
      store<usize>(frameAddresses + toF64Bytes(selectedCount), frames);
      for (let tileStart = 0; tileStart < selectedCount; tileStart += TILE_FRAMES) {
        accumulateTile(
          mixtures,
          gaussian,
          frameAddresses + toF64Bytes(tileStart),
          weights + toF64Bytes(tileStart),
          min(TILE_FRAMES, (selectedCount - tileStart + 1) & ~1),
          gaussianMoments,
          tile,
        );
      }
    }
  }
}

/**
 * Adds frames to a diagonal Gaussian's moments, with four features per pass and no transposition.
 * Returns false, and adds nothing, if a value is missing.
 */
function tryAccumulateDiagonal(
  gaussian: usize,
  featureCount: i32,
  frameAddresses: usize,
  weights: usize,
  frameCount: i32,
  moments: usize,
  scratch: usize,
): bool {
  const featureBytes = toF64Bytes(featureCount);
  const weightBytes = toF64Bytes(frameCount);
  const sums = scratch;
  const squares = sums + featureBytes + 32;
  let totalWeight = f64x2.splat(0);
  // The last pass may read up to three values past the features. Their results are ignored.
  for (let offset: usize = 0; offset < featureBytes; offset += 32) {
    const lowMean = v128.load(getMean(gaussian) + offset);
    const highMean = v128.load(getMean(gaussian) + offset, 16);
    let lowSums = f64x2.splat(0);
    let highSums = lowSums;
    let lowSquares = lowSums;
    let highSquares = lowSums;
    totalWeight = lowSums;
    for (let entry: usize = 0; entry < weightBytes; entry += 8) {
      const values = load<usize>(frameAddresses + entry) + offset;
      const weight = v128.load64_splat(weights + entry);
      const low = f64x2.sub(v128.load(values), lowMean);
      const high = f64x2.sub(v128.load(values, 16), highMean);
      const weightedLow = f64x2.mul(weight, low);
      const weightedHigh = f64x2.mul(weight, high);
      lowSums = f64x2.add(lowSums, weightedLow);
      highSums = f64x2.add(highSums, weightedHigh);
      lowSquares = multiplyAddF64x2(weightedLow, low, lowSquares);
      highSquares = multiplyAddF64x2(weightedHigh, high, highSquares);
      totalWeight = f64x2.add(totalWeight, weight);
    }
    storeWide(sums + offset, lowSums, highSums);
    storeWide(squares + offset, lowSquares, highSquares);
  }
  for (let feature = 0; feature < featureCount; feature++)
    if (F64.isNaN(loadF64(sums, feature))) return false;
  for (let feature = 0; feature < featureCount; feature++) {
    addToF64(moments, feature, loadF64(squares, feature));
    addToF64(moments, featureCount + 1 + feature, loadF64(sums, feature));
  }
  addToF64(moments, 2 * featureCount + 1, f64x2.extract_lane(totalWeight, 0));
  return true;
}

function accumulateTile(
  mixtures: Mixtures,
  gaussian: usize,
  frameAddresses: usize,
  weights: usize,
  laneCount: i32,
  moments: usize,
  tile: usize,
): void {
  const featureCount = mixtures.featureCount;
  const featureBytes = toF64Bytes(featureCount);
  const laneBytes = toF64Bytes(laneCount);
  const rowBytes = toF64Bytes(TILE_FRAMES);
  const weightRoots = tile + rowBytes * featureCount;
  const mean = getMean(gaussian);
  let isMissing = f64x2.splat(0);
  // Residuals are scaled by the square root of their weight, so that one tile is both factors of the product.
  for (let lane: usize = 0; lane < laneBytes; lane += 16) {
    const firstFrame = load<usize>(frameAddresses + lane);
    const secondFrame = load<usize>(frameAddresses + lane, 8);
    const weightRoot = f64x2.sqrt(v128.load(weights + lane));
    v128.store(weightRoots + lane, weightRoot);
    let checksum = weightRoot;
    for (
      let offset: usize = 0, target = tile + lane;
      offset < featureBytes;
      offset += 8, target += rowBytes
    ) {
      const values = gatherF64x2(firstFrame + offset, secondFrame + offset);
      const scaled = f64x2.mul(f64x2.sub(values, v128.load64_splat(mean + offset)), weightRoot);
      v128.store(target, scaled);
      checksum = f64x2.add(checksum, scaled);
    }
    isMissing = v128.or(isMissing, f64x2.ne(checksum, checksum));
  }
  if (v128.any_true(isMissing)) {
    const scratch = weightRoots + rowBytes;
    for (let lane = 0; lane < laneCount; lane++)
      imputeResidual(
        mixtures,
        gaussian,
        tile + toF64Bytes(lane),
        TILE_FRAMES,
        moments,
        loadF64(weights, lane),
        scratch,
      );
  }

  if (!mixtures.isDiagonal) {
    addRowProductsF64(tile, tile, rowBytes, moments, featureCount + 1, featureCount + 1, laneCount, true);
    return;
  }
  for (let row = 0; row <= featureCount; row++) {
    let squares = f64x2.splat(0);
    let sums = squares;
    for (let lane: usize = 0; lane < laneBytes; lane += 16) {
      const scaled = v128.load(tile + rowBytes * row + lane);
      squares = multiplyAddF64x2(scaled, scaled, squares);
      sums = multiplyAddF64x2(scaled, v128.load(weightRoots + lane), sums);
    }
    addToF64(moments, row, sumLanesF64x2(squares));
    addToF64(moments, featureCount + 1 + row, sumLanesF64x2(sums));
  }
}
