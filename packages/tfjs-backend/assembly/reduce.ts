import { addRow, copyRow } from '../../kernels/assembly/rows-f32';
import { storePartial } from '../../kernels/assembly/wide-f32';
import { Reduction } from './operations';
import { add, divideRoundingUp, padLanes, splat } from './vectors';

/** Reduces [outer, axisSize, innerSize] to [outer, slabs, innerSize], where a slab is part of the middle axis. */
@unmanaged
class ReduceArguments {
  reduction: i32;
  axisSize: i32;
  innerSize: i32;
  slabSize: i32;
  blockColumnCount: i32;
  x: usize;
  y: usize;
}

// @inline
function reducePair(reduction: Reduction, a: v128, b: v128): v128 {
  if (reduction === Reduction.Sum) return add(a, b);
  if (reduction === Reduction.PseudoMax) return f32x4.pmax(a, b);
  return reduction === Reduction.Max ? f32x4.max(a, b) : f32x4.min(a, b);
}

/** Returns the reduction of a row, in every lane. */
// @inline
export function reduceRow(reduction: Reduction, x: usize, byteCount: i32): v128 {
  const identity = reduction === Reduction.Sum ? splat(0) : v128.load32_splat(x);
  let result = identity;
  let offset = 0;
  // Four vectors per iteration shorten the dependency chain.
  for (; offset + 64 <= byteCount; offset += 64) {
    const first = reducePair(reduction, v128.load(x + offset), v128.load(x + offset, 32));
    const second = reducePair(reduction, v128.load(x + offset, 16), v128.load(x + offset, 48));
    result = reducePair(reduction, result, reducePair(reduction, first, second));
  }
  for (; offset < byteCount; offset += 16) {
    result = reducePair(reduction, result, padLanes(v128.load(x + offset), byteCount - offset, identity));
  }
  result = reducePair(reduction, result, v128.shuffle<f32>(result, result, 2, 3, 0, 1));
  return reducePair(reduction, result, v128.shuffle<f32>(result, result, 1, 0, 3, 2));
}

/** Reduces each slab of the middle axis to one row. Items are the slabs, split into blocks of the inner axis. */
export function reduceSlabs(begin: i32, end: i32, _threadIndex: i32, argsAddress: usize): void {
  const args = changetype<ReduceArguments>(argsAddress);
  const reduction = args.reduction;
  const innerSize = args.innerSize;
  const slabCount = divideRoundingUp(args.axisSize, args.slabSize);
  const blockCount = divideRoundingUp(innerSize, args.blockColumnCount);
  for (let item = begin; item < end; item++) {
    const slabIndex = item / blockCount;
    const column = (item % blockCount) * args.blockColumnCount;
    const firstRow = (slabIndex % slabCount) * args.slabSize;
    const rowCount = min(args.slabSize, args.axisSize - firstRow);
    let source = args.x + 4 * (((slabIndex / slabCount) * args.axisSize + firstRow) * innerSize + column);
    const target = args.y + 4 * (slabIndex * innerSize + column);
    if (innerSize === 1) {
      const result =
        reduction === Reduction.Sum
          ? reduceRow(Reduction.Sum, source, 4 * rowCount)
          : reduceRow(reduction, source, 4 * rowCount);
      v128.store32_lane(target, result, 0);
      continue;
    }
    const rowBytes = 4 * min(args.blockColumnCount, innerSize - column);
    copyRow(source, target, rowBytes);
    for (let row = 1; row < rowCount; row++) {
      source += 4 * innerSize;
      if (reduction === Reduction.Sum) {
        addRow(source, target, rowBytes);
        continue;
      }
      for (let offset = 0; offset < rowBytes; offset += 16) {
        storePartial(
          target + offset,
          reducePair(reduction, v128.load(target + offset), v128.load(source + offset)),
          rowBytes - offset,
        );
      }
    }
  }
}
