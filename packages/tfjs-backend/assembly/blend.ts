import { loadHigh, loadLow, storeWide, WIDE_BYTES } from '../../kernels/assembly/wide-f32';
import { addScaled, isUpdateCanceled, mul, splat } from './vectors';

@unmanaged
class BlendArguments {
  a: usize;
  aWeight: f32;
  b: usize;
  bWeight: f32;
  /** May be `a`. */
  y: usize;
  guardAddress: usize;
}

/** Writes aWeight a + bWeight b. Items are groups of eight values. */
export function blendVectors(begin: i32, end: i32, _threadIndex: i32, argsAddress: usize): void {
  const args = changetype<BlendArguments>(argsAddress);
  if (isUpdateCanceled(args.guardAddress)) return;
  const aWeight = args.aWeight;
  const bWeight = splat(args.bWeight);
  for (let offset = WIDE_BYTES * begin; offset !== WIDE_BYTES * end; offset += WIDE_BYTES) {
    const a = args.a + offset;
    const b = args.b + offset;
    storeWide(
      args.y + offset,
      addScaled(mul(loadLow(b), bWeight), loadLow(a), aWeight),
      addScaled(mul(loadHigh(b), bWeight), loadHigh(a), aWeight),
    );
  }
}
