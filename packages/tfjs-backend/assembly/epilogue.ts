import { loadHigh, loadLow, storeWidePartial, WIDE_BYTES } from '../../kernels/assembly/wide-f32';
import { add, splat } from './vectors';

/** `relu(product + bias + residual)`, applied while a product is still in the cache. An address of 0 omits its term. */
@unmanaged
export class Epilogue {
  bias: usize;
  /** Has the layout of the result. */
  residual: usize;
  relu: bool;

  // @inline
  get isEmpty(): bool {
    return !(this.bias || this.residual || this.relu);
  }

  /** The value below which results are clipped. */
  // @inline
  get lowerBound(): f32 {
    return this.relu ? 0 : -Infinity;
  }
}

@unmanaged
class EpilogueArguments {
  epilogue: Epilogue;
  y: usize;
  columnCount: i32;
}

/** Applies `epilogue` in place to the block of `y` that starts at byte `blockOffset`, in column `column`. */
export function applyEpilogue(
  epilogue: Epilogue,
  y: usize,
  blockOffset: usize,
  stride: i32,
  rowCount: i32,
  column: i32,
  columnCount: i32,
): void {
  if (epilogue.isEmpty) return;
  const bias = epilogue.bias ? epilogue.bias + 4 * column : 0;
  const residual = epilogue.residual;
  const lowerBound = splat(epilogue.lowerBound);
  const rowBytes = 4 * columnCount;
  for (let rowOffset = blockOffset; rowCount > 0; rowCount--, rowOffset += stride) {
    for (let offset = 0; offset < rowBytes; offset += WIDE_BYTES) {
      const target = y + rowOffset + offset;
      let low = loadLow(target);
      let high = loadHigh(target);
      if (bias) {
        low = add(low, loadLow(bias + offset));
        high = add(high, loadHigh(bias + offset));
      }
      if (residual) {
        low = add(low, loadLow(residual + rowOffset + offset));
        high = add(high, loadHigh(residual + rowOffset + offset));
      }
      storeWidePartial(target, f32x4.pmax(low, lowerBound), f32x4.pmax(high, lowerBound), rowBytes - offset);
    }
  }
}

/** Applies the epilogue in place to a dense matrix. Items are rows. */
export function applyEpilogueToRows(begin: i32, end: i32, _threadIndex: i32, argsAddress: usize): void {
  const args = changetype<EpilogueArguments>(argsAddress);
  const stride = 4 * args.columnCount;
  applyEpilogue(args.epilogue, args.y, begin * stride, stride, end - begin, 0, args.columnCount);
}
