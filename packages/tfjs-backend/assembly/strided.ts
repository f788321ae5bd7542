// Binary operations and copies over arrays of any rank and strides. Items are blocks of the two innermost axes.
import { copyRow, fillRow, transposeMatrix } from '../../kernels/assembly/rows-f32';
import { loadHigh, loadLow, storeWidePartial, WIDE_BYTES } from '../../kernels/assembly/wide-f32';
import { BinaryOperation } from './operations';
import { add, divideRoundingUp, maskPositive, mul, splat, sub } from './vectors';

/** One node of a linked list of at least two axes: the columns, the rows, then the outer axes. Strides are in bytes. */
@unmanaged
class StridedAxis {
  size: i32;
  /** The positions per item. */
  blockSize: i32;
  aStride: i32;
  bStride: i32;
  targetStride: i32;
  next: StridedAxis;
}

@unmanaged
class StridedArguments {
  columnAxis: StridedAxis;
  /** A `BinaryOperation`. A copy ignores it and `b`. */
  operation: i32;
  a: usize;
  b: usize;
  target: usize;
}

// The block that `locateBlock` found. WebAssembly globals are per thread.
let blockRowCount = 0;
let blockColumnCount = 0;
let aBlock: usize = 0;
let bBlock: usize = 0;
let targetBlock: usize = 0;

function locateBlock(args: StridedArguments, item: i32): void {
  aBlock = args.a;
  bBlock = args.b;
  targetBlock = args.target;
  for (let axis = args.columnAxis, index = 0; changetype<usize>(axis) !== 0; axis = axis.next, index++) {
    const blockCount = divideRoundingUp(axis.size, axis.blockSize);
    const position = (item % blockCount) * axis.blockSize;
    item /= blockCount;
    if (index === 0) blockColumnCount = min(axis.blockSize, axis.size - position);
    if (index === 1) blockRowCount = min(axis.blockSize, axis.size - position);
    aBlock += position * axis.aStride;
    bBlock += position * axis.bStride;
    targetBlock += position * axis.targetStride;
  }
}

// @inline
function evaluateBinary(operation: BinaryOperation, a: v128, b: v128): v128 {
  switch (operation) {
    case BinaryOperation.Add:
      return add(a, b);
    case BinaryOperation.Subtract:
      return sub(a, b);
    case BinaryOperation.Multiply:
      return mul(a, b);
    case BinaryOperation.Divide:
      return f32x4.div(a, b);
    case BinaryOperation.WherePositive:
      return maskPositive(a, b);
    case BinaryOperation.WhereZero:
      return v128.and(a, f32x4.eq(b, splat(0)));
    case BinaryOperation.Or:
      return v128.or(a, b);
    case BinaryOperation.Maximum:
      return f32x4.max(a, b);
    case BinaryOperation.Minimum:
      return f32x4.min(a, b);
    case BinaryOperation.SquaredDifference:
      return mul(sub(a, b), sub(a, b));
    case BinaryOperation.Prelu:
      return v128.bitselect(mul(a, b), a, f32x4.lt(a, splat(0)));
    case BinaryOperation.EluGradient:
      return v128.bitselect(a, mul(a, add(b, splat(1))), f32x4.ge(b, splat(0)));
    case BinaryOperation.Equal:
      return v128.and(splat(1), f32x4.eq(a, b));
    case BinaryOperation.NotEqual:
      return v128.and(splat(1), f32x4.ne(a, b));
    case BinaryOperation.Greater:
      return v128.and(splat(1), f32x4.gt(a, b));
    default:
      return v128.and(splat(1), f32x4.ge(a, b));
  }
}

// @inline
function applyBinaryToBlock(operation: BinaryOperation, columnAxis: StridedAxis): void {
  const isAContiguous = columnAxis.aStride !== 0;
  const isBContiguous = columnAxis.bStride !== 0;
  const rowAxis = columnAxis.next;
  const rowBytes = 4 * blockColumnCount;
  let a = aBlock;
  let b = bBlock;
  let target = targetBlock;
  for (
    let rowCount = blockRowCount;
    rowCount > 0;
    rowCount--, a += rowAxis.aStride, b += rowAxis.bStride, target += rowAxis.targetStride
  ) {
    let aLow = v128.load32_splat(a);
    let aHigh = aLow;
    let bLow = v128.load32_splat(b);
    let bHigh = bLow;
    for (let offset = 0; offset < rowBytes; offset += WIDE_BYTES) {
      if (isAContiguous) {
        aLow = loadLow(a + offset);
        aHigh = loadHigh(a + offset);
      }
      if (isBContiguous) {
        bLow = loadLow(b + offset);
        bHigh = loadHigh(b + offset);
      }
      storeWidePartial(
        target + offset,
        evaluateBinary(operation, aLow, bLow),
        evaluateBinary(operation, aHigh, bHigh),
        rowBytes - offset,
      );
    }
  }
}

// Each function inlines the loop with a constant operation, which eliminates the switch. Inside a single function, the
// optimizer would merge these specialized loops.

function addBlock(columnAxis: StridedAxis): void {
  applyBinaryToBlock(BinaryOperation.Add, columnAxis);
}

function multiplyBlock(columnAxis: StridedAxis): void {
  applyBinaryToBlock(BinaryOperation.Multiply, columnAxis);
}

function maskBlock(columnAxis: StridedAxis): void {
  applyBinaryToBlock(BinaryOperation.WherePositive, columnAxis);
}

/**
 * Writes `operation(a, b)` to `target`. Along the columns, `target` must be contiguous, and `a` and `b` contiguous or
 * constant.
 */
export function applyBinary(begin: i32, end: i32, _threadIndex: i32, argsAddress: usize): void {
  const args = changetype<StridedArguments>(argsAddress);
  const operation = args.operation;
  for (let item = begin; item < end; item++) {
    locateBlock(args, item);
    if (operation === BinaryOperation.Add) addBlock(args.columnAxis);
    else if (operation === BinaryOperation.Multiply) multiplyBlock(args.columnAxis);
    else if (operation === BinaryOperation.WherePositive) maskBlock(args.columnAxis);
    else applyBinaryToBlock(operation, args.columnAxis);
  }
}

/** Copies `a` to `target`. */
export function copyStrided(begin: i32, end: i32, _threadIndex: i32, argsAddress: usize): void {
  const args = changetype<StridedArguments>(argsAddress);
  const sourceStride = args.columnAxis.aStride;
  const targetStride = args.columnAxis.targetStride;
  const rowAxis = args.columnAxis.next;
  for (let item = begin; item < end; item++) {
    locateBlock(args, item);
    const columnCount = blockColumnCount;
    let source = aBlock;
    let target = targetBlock;
    if (targetStride === 4 && sourceStride > 4 && rowAxis.aStride === 4) {
      transposeMatrix(columnCount, blockRowCount, source, sourceStride, target, rowAxis.targetStride);
      continue;
    }
    for (
      let rowCount = blockRowCount;
      rowCount > 0;
      rowCount--, source += rowAxis.aStride, target += rowAxis.targetStride
    ) {
      if (targetStride === 4 && sourceStride === 4) copyRow(source, target, 4 * columnCount);
      else if (targetStride === 4 && sourceStride === 0) fillRow(target, 4 * columnCount, load<f32>(source));
      else
        for (let column = 0; column < columnCount; column++)
          store<i32>(target + column * targetStride, load<i32>(source + column * sourceStride));
    }
  }
}
