import { loadHigh, loadLow, storeWide, WIDE_BYTES } from '../../kernels/assembly/wide-f32';
import { mul, splat } from './vectors';

@unmanaged
class DropoutArguments {
  x: usize;
  y: usize;
  /** The address of the 32-bit seed. */
  seedAddress: usize;
  threshold: i32;
  gain: f32;
}

const GOLDEN_RATIO_MULTIPLIER = i32(0x9e3779b1);

/** Returns `gain` where `hashIndex` of @mi/tfjs-common reaches `threshold`, and 0 elsewhere. */
// @inline
function computeFactors(counter: v128, threshold: v128, gain: v128): v128 {
  let hash = i32x4.mul(v128.xor(counter, i32x4.shr_u(counter, 16)), i32x4.splat(0x85ebca6b));
  hash = i32x4.mul(v128.xor(hash, i32x4.shr_u(hash, 13)), i32x4.splat(0xc2b2ae35));
  return v128.andnot(gain, i32x4.gt_s(threshold, i32x4.shr_u(hash, 8)));
}

/** Writes `x` times the dropout mask and `gain` to `y`. Items are groups of eight values. */
export function applyDropout(begin: i32, end: i32, _threadIndex: i32, argsAddress: usize): void {
  const args = changetype<DropoutArguments>(argsAddress);
  const x = args.x;
  const y = args.y;
  const threshold = i32x4.splat(args.threshold);
  const gain = splat(args.gain);
  const start = i32x4.splat(8 * begin * GOLDEN_RATIO_MULTIPLIER + load<i32>(args.seedAddress));
  const multiplier = i32x4.splat(GOLDEN_RATIO_MULTIPLIER);
  const increment = i32x4.splat(8 * GOLDEN_RATIO_MULTIPLIER);
  let counterLow = i32x4.add(start, i32x4.mul(i32x4(0, 1, 2, 3), multiplier));
  let counterHigh = i32x4.add(start, i32x4.mul(i32x4(4, 5, 6, 7), multiplier));
  let offset = WIDE_BYTES * begin;
  do {
    storeWide(
      y + offset,
      mul(loadLow(x + offset), computeFactors(counterLow, threshold, gain)),
      mul(loadHigh(x + offset), computeFactors(counterHigh, threshold, gain)),
    );
    counterLow = i32x4.add(counterLow, increment);
    counterHigh = i32x4.add(counterHigh, increment);
    offset += WIDE_BYTES;
  } while (offset !== WIDE_BYTES * end);
}
