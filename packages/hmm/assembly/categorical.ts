// A frame's one feature is a symbol, or NaN. Log-probabilities and counts are [symbolCount, stateCount].
import { addToF64, loadF64, storeF64, toF64Bytes } from '../../gmm/assembly/memory';
import { Model } from './model';

/** Writes ln P(symbol | state) to `table`, [frameCount, stateCount]. */
export function computeCategoricalTable(model: Model, frames: usize, frameCount: i32, table: usize): void {
  const stateCount = model.chain.stateCount;
  for (let frame = 0, row = table; frame < frameCount; frame++, row += toF64Bytes(stateCount)) {
    const symbol = load<f64>(frames + model.frameStride * frame);
    const isMissing = F64.isNaN(symbol);
    const firstIndex = isMissing ? 0 : stateCount * (symbol as i32);
    for (let state = 0; state < stateCount; state++)
      storeF64(row, state, isMissing ? 0 : loadF64(model.emissions, firstIndex + state));
  }
}

/** Adds each frame's `posteriors` to the `counts` of its symbol. */
export function accumulateSymbolCounts(
  model: Model,
  frames: usize,
  frameCount: i32,
  posteriors: usize,
  counts: usize,
): void {
  const stateCount = model.chain.stateCount;
  for (let frame = 0, row = posteriors; frame < frameCount; frame++, row += toF64Bytes(stateCount)) {
    const symbol = load<f64>(frames + model.frameStride * frame);
    if (F64.isNaN(symbol)) continue;
    for (let state = 0; state < stateCount; state++)
      addToF64(counts, stateCount * (symbol as i32) + state, loadF64(row, state));
  }
}
