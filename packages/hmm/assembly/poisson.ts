// A frame's features are independent counts, or NaN. Parameters and sums are [featureCount, stateCount, 2]: a rate and
// its logarithm; a sum of posteriors and a sum of counts weighted by them.

import { addToF64, loadF64, storeF64, toF64Bytes } from '../../gmm/assembly/memory';
import { logF64 } from '../../kernels/assembly/math-f64';
import { multiplyAddF64x2 } from '../../kernels/assembly/simd';
import { Model } from './model';

const HALF_LOG_TWO_PI: f64 = 0.9189385332046728;
// From this count on, Stirling's series below is accurate to rounding error.
const MIN_STIRLING_COUNT: f64 = 24;

function computeLogFactorial(count: f64): f64 {
  if (count < MIN_STIRLING_COUNT) {
    let factorial: f64 = 1;
    for (let factor: f64 = 2; factor <= count; factor++) factorial *= factor;
    return logF64(factorial);
  }
  const x = 1 / (count * count);
  const series = (1.0 / 12 - x * (1.0 / 360 - x * (1.0 / 1260 - x / 1680))) / count;
  return (count + 0.5) * logF64(count) - count + HALF_LOG_TWO_PI + series;
}

/** Writes ln P(counts | state) to `table`, [frameCount, stateCount]. */
export function computePoissonTable(model: Model, frames: usize, frameCount: i32, table: usize): void {
  const stateCount = model.chain.stateCount;
  for (let frame = 0, row = table; frame < frameCount; frame++, row += toF64Bytes(stateCount)) {
    for (let state = 0; state < stateCount; state++) storeF64(row, state, 0);
    for (let feature = 0; feature < model.featureCount; feature++) {
      const count = loadF64(frames + model.frameStride * frame, feature);
      if (F64.isNaN(count)) continue;
      const logFactorial = computeLogFactorial(count);
      let parameters = model.emissions + toF64Bytes(2 * stateCount * feature);
      for (let state = 0; state < stateCount; state++, parameters += 16) {
        // A count of 0 must not multiply the logarithm of a rate of 0.
        const logPower = count === 0 ? 0 : count * load<f64>(parameters, 8);
        addToF64(row, state, logPower - load<f64>(parameters) - logFactorial);
      }
    }
  }
}

/** Adds the observed counts, weighted by `posteriors`, to `sums`. */
export function accumulatePoissonSums(
  model: Model,
  frames: usize,
  frameCount: i32,
  posteriors: usize,
  sums: usize,
): void {
  const stateCount = model.chain.stateCount;
  for (let frame = 0, row = posteriors; frame < frameCount; frame++, row += toF64Bytes(stateCount)) {
    for (let feature = 0; feature < model.featureCount; feature++) {
      const count = loadF64(frames + model.frameStride * frame, feature);
      if (F64.isNaN(count)) continue;
      const factors = f64x2(1, count);
      let entry = sums + toF64Bytes(2 * stateCount * feature);
      for (let state = 0; state < stateCount; state++, entry += 16)
        v128.store(
          entry,
          multiplyAddF64x2(v128.load64_splat(row + toF64Bytes(state)), factors, v128.load(entry)),
        );
    }
  }
}
