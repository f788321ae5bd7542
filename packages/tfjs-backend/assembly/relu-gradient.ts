import { copyRow, fillRow } from '../../kernels/assembly/rows-f32';
import { loadHigh, loadLow, storeWidePartial, WIDE_BYTES } from '../../kernels/assembly/wide-f32';
import { getKernelScratch } from './scratch';
import { accumulateWide, maskPositive } from './vectors';

@unmanaged
class ReluGradientArguments {
  rowCount: i32;
  columnCount: i32;
  slabRowCount: i32;
  y: usize;
  dy: usize;
  dx: usize;
  /** One row of column sums of `dx` per slab. */
  partialSums: usize;
}

/** Backpropagates through a ReLU, and sums the result for the gradient of a bias before it. Items are slabs of rows. */
export function computeReluGradient(begin: i32, end: i32, threadIndex: i32, argsAddress: usize): void {
  const args = changetype<ReluGradientArguments>(argsAddress);
  const y = args.y;
  const dy = args.dy;
  const dx = args.dx;
  const rowBytes = 4 * args.columnCount;
  const sums = getKernelScratch(threadIndex);
  for (let slabIndex = begin; slabIndex < end; slabIndex++) {
    const endOffset = min(args.rowCount, (slabIndex + 1) * args.slabRowCount) * rowBytes;
    fillRow(sums, rowBytes + WIDE_BYTES, 0);
    for (
      let rowOffset = slabIndex * args.slabRowCount * rowBytes;
      rowOffset !== endOffset;
      rowOffset += rowBytes
    ) {
      for (let columnOffset = 0; columnOffset < rowBytes; columnOffset += WIDE_BYTES) {
        const offset = rowOffset + columnOffset;
        const low = maskPositive(loadLow(dy + offset), loadLow(y + offset));
        const high = maskPositive(loadHigh(dy + offset), loadHigh(y + offset));
        accumulateWide(sums + columnOffset, low, high);
        storeWidePartial(dx + offset, low, high, rowBytes - columnOffset);
      }
    }
    copyRow(sums, args.partialSums + slabIndex * rowBytes, rowBytes);
  }
}
