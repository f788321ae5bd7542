// Missing values. The density of a frame's observed part is the full density at the frame completed by its
// conditional mean, times a factor that depends only on which values are missing.
import { logF64 } from '../../kernels/assembly/math-f64';
import { addToF64, loadF64, storeF64, toF64Bytes } from './memory';
import { getWhitening, Mixtures } from './mixtures';
import { computeWhitening } from './whitening';

const HALF_LOG_TWO_PI: f64 = 0.9189385332046728;

/** Returns the scratch size that imputation requires. */
// @inline
export function getImputeScratchBytes(mixtures: Mixtures): usize {
  const featureCount = mixtures.featureCount;
  return toF64Bytes(mixtures.isDiagonal ? 0 : featureCount * (featureCount + 3));
}

/**
 * Replaces each NaN in `residual`, a frame minus the Gaussian's mean with `stride` values between its entries, by its
 * conditional mean. If `moments` is 0, returns the log of the factor described above. Otherwise adds `weight` times the
 * conditional covariance to `moments`.
 */
export function imputeResidual(
  mixtures: Mixtures,
  gaussian: usize,
  residual: usize,
  stride: i32,
  moments: usize,
  weight: f64,
  scratch: usize,
): f64 {
  const featureCount = mixtures.featureCount;
  const whitening = getWhitening(gaussian, featureCount);
  const missingFeatures = scratch;
  let logFactor: f64 = 0;
  let missingCount = 0;
  for (let feature = 0; feature < featureCount; feature++) {
    if (!F64.isNaN(loadF64(residual, feature * stride))) continue;
    storeF64(residual, feature * stride, 0);
    logFactor += HALF_LOG_TWO_PI;
    if (mixtures.isDiagonal) {
      const inverseDeviation = loadF64(whitening, feature);
      if (moments) addToF64(moments, feature, weight / (inverseDeviation * inverseDeviation));
      else logFactor -= logF64(inverseDeviation);
    } else {
      storeF64(missingFeatures, missingCount++, feature);
    }
  }
  if (missingCount === 0) return logFactor;

  const whitened = missingFeatures + toF64Bytes(featureCount);
  const gradient = whitened + toF64Bytes(featureCount);
  const precision = gradient + toF64Bytes(featureCount);
  for (let row = loadF64(missingFeatures, 0) as i32; row < featureCount; row++)
    storeF64(
      whitened,
      row,
      computeDot(whitening + toF64Bytes(row * featureCount), 1, residual, stride, 0, row + 1),
    );
  for (let a = 0; a < missingCount; a++) {
    const featureA = loadF64(missingFeatures, a) as i32;
    const columnA = whitening + toF64Bytes(featureA);
    storeF64(gradient, a, computeDot(columnA, featureCount, whitened, 1, featureA, featureCount));
    for (let b = 0; b <= a; b++) {
      const columnB = whitening + toF64Bytes(loadF64(missingFeatures, b) as i32);
      const product = computeDot(columnA, featureCount, columnB, featureCount, featureA, featureCount);
      storeF64(precision, a * missingCount + b, product);
    }
  }
  logFactor += computeWhitening(precision, missingCount);
  for (let a = 0; a < missingCount; a++) {
    const featureA = loadF64(missingFeatures, a) as i32;
    const columnA = precision + toF64Bytes(a);
    for (let b = 0; b <= a; b++) {
      const featureB = loadF64(missingFeatures, b) as i32;
      const covariance = computeDot(
        columnA,
        missingCount,
        precision + toF64Bytes(b),
        missingCount,
        a,
        missingCount,
      );
      addToF64(residual, featureA * stride, -covariance * loadF64(gradient, b));
      if (b < a) addToF64(residual, featureB * stride, -covariance * loadF64(gradient, a));
      if (moments) addToF64(moments, featureA * (featureCount + 1) + featureB, weight * covariance);
    }
  }
  return logFactor;
}

// @inline
function computeDot(a: usize, aStride: i32, b: usize, bStride: i32, begin: i32, end: i32): f64 {
  let sum: f64 = 0;
  for (let k = begin; k < end; k++) sum += loadF64(a, k * aStride) * loadF64(b, k * bStride);
  return sum;
}
