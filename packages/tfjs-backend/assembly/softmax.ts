import { expF32x4 } from '../../kernels/assembly/math-f32';
import { loadHigh, loadLow, storeWidePartial, WIDE_BYTES } from '../../kernels/assembly/wide-f32';
import { Reduction } from './operations';
import { reduceRow } from './reduce';
import { mul, splat, sub } from './vectors';

@unmanaged
class SoftmaxArguments {
  columnCount: i32;
  x: usize;
  y: usize;
}

/** Writes y = softmax(gain x), for a positive gain. `y` may be `x`. */
export function computeSoftmaxRow(x: usize, y: usize, rowBytes: i32, gain: f32): void {
  const maximum = splat(f32x4.extract_lane(reduceRow(Reduction.PseudoMax, x, rowBytes), 0));
  let offset = 0;
  do {
    const low = expF32x4(mul(sub(loadLow(x + offset), maximum), splat(gain)));
    const high = expF32x4(mul(sub(loadHigh(x + offset), maximum), splat(gain)));
    storeWidePartial(y + offset, low, high, rowBytes - offset);
    offset += WIDE_BYTES;
  } while (offset < rowBytes);
  const normalizer = splat(1 / f32x4.extract_lane(reduceRow(Reduction.Sum, y, rowBytes), 0));
  for (offset = 0; offset < rowBytes; offset += WIDE_BYTES) {
    storeWidePartial(
      y + offset,
      mul(loadLow(y + offset), normalizer),
      mul(loadHigh(y + offset), normalizer),
      rowBytes - offset,
    );
  }
}

/** Writes the softmax of each row of `x` to `y`. Items are rows. */
export function computeSoftmax(begin: i32, end: i32, _threadIndex: i32, argsAddress: usize): void {
  const args = changetype<SoftmaxArguments>(argsAddress);
  const rowBytes = 4 * args.columnCount;
  for (let row = begin; row < end; row++)
    computeSoftmaxRow(args.x + row * rowBytes, args.y + row * rowBytes, rowBytes, 1);
}
