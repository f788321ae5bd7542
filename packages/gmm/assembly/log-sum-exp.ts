import { expF64x2, logF64x2 } from '../../kernels/assembly/math-f64';
import { loadHigh, loadLow, storeWide, WIDE_BYTES } from '../../kernels/assembly/wide-f32';
import { toF64Bytes } from './memory';
import { FRAME_BLOCK_BYTES, Mixtures } from './mixtures';

/**
 * Reduces `blocks`, one frame block of weighted log-densities per Gaussian, to one per state in `results`. With
 * `normalize`, `blocks` become the responsibilities. Each step is one long loop, because exp and log have a long
 * latency that only independent iterations hide.
 */
export function reduceComponents(
  mixtures: Mixtures,
  blocks: usize,
  laneCount: i32,
  normalize: bool,
  results: usize,
): void {
  const mixtureBytes = FRAME_BLOCK_BYTES * mixtures.componentCount;
  const laneBytes = toF64Bytes(laneCount);
  const end = blocks + mixtureBytes * mixtures.stateCount;

  for (let lane: usize = 0; lane < laneBytes; lane += 16) {
    for (
      let mixtureStart = blocks + lane, result = results + lane;
      mixtureStart < end;
      mixtureStart += mixtureBytes, result += FRAME_BLOCK_BYTES
    ) {
      const mixtureEnd = mixtureStart + mixtureBytes;
      let maximum = v128.load(mixtureStart);
      for (let entry = mixtureStart + FRAME_BLOCK_BYTES; entry < mixtureEnd; entry += FRAME_BLOCK_BYTES)
        maximum = f64x2.pmax(maximum, v128.load(entry));
      for (let entry = mixtureStart; entry < mixtureEnd; entry += FRAME_BLOCK_BYTES)
        v128.store(entry, f64x2.sub(v128.load(entry), maximum));
      v128.store(result, maximum);
    }
  }
  if (laneCount > 2) {
    for (let entry = blocks; entry < end; entry += WIDE_BYTES)
      storeWide(entry, expF64x2(loadLow(entry)), expF64x2(loadHigh(entry)));
  } else {
    for (let entry = blocks; entry < end; entry += FRAME_BLOCK_BYTES)
      v128.store(entry, expF64x2(v128.load(entry)));
  }
  for (let lane: usize = 0; lane < laneBytes; lane += 16) {
    for (
      let mixtureStart = blocks + lane, result = results + lane;
      mixtureStart < end;
      mixtureStart += mixtureBytes, result += FRAME_BLOCK_BYTES
    ) {
      const mixtureEnd = mixtureStart + mixtureBytes;
      let total = v128.load(mixtureStart);
      for (let entry = mixtureStart + FRAME_BLOCK_BYTES; entry < mixtureEnd; entry += FRAME_BLOCK_BYTES)
        total = f64x2.add(total, v128.load(entry));
      v128.store(result, f64x2.add(v128.load(result), logF64x2(total)));
      if (!normalize) continue;
      const inverse = f64x2.div(f64x2.splat(1), total);
      for (let entry = mixtureStart; entry < mixtureEnd; entry += FRAME_BLOCK_BYTES)
        v128.store(entry, f64x2.mul(v128.load(entry), inverse));
    }
  }
}
