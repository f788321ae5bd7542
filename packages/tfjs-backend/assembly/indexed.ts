import { addRow, copyRow } from '../../kernels/assembly/rows-f32';

@unmanaged
class IndexedRowsArguments {
  indices: usize;
  indexCount: i32;
  /** The length of the indexed axis. */
  axisSize: i32;
  rowBytes: i32;
  x: usize;
  y: usize;
}

/** Gathers [outer, indexCount] rows from [outer, axisSize] rows. Items are the rows of `y`. */
export function gatherRows(begin: i32, end: i32, _threadIndex: i32, argsAddress: usize): void {
  const args = changetype<IndexedRowsArguments>(argsAddress);
  const rowBytes = args.rowBytes;
  for (let row = begin; row < end; row++) {
    const sourceRow =
      (row / args.indexCount) * args.axisSize + load<i32>(args.indices + 4 * (row % args.indexCount));
    copyRow(args.x + sourceRow * rowBytes, args.y + row * rowBytes, rowBytes);
  }
}

/** Adds each row of `x` to the row of `y` at its index, unless that is out of range. Items are the rows of `y`. */
export function scatterAddRows(begin: i32, end: i32, _threadIndex: i32, argsAddress: usize): void {
  const args = changetype<IndexedRowsArguments>(argsAddress);
  const rowBytes = args.rowBytes;
  for (let row = 0; row < args.indexCount; row++) {
    const targetRow = load<i32>(args.indices + 4 * row);
    if (targetRow >= begin && targetRow < end)
      addRow(args.x + row * rowBytes, args.y + targetRow * rowBytes, rowBytes);
  }
}
