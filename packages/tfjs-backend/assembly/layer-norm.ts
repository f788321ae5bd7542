// Normalization of each row of [rows, columns]. Items are rows.
import { multiplyAddF32x4 } from '../../kernels/assembly/simd';
import { storePartial } from '../../kernels/assembly/wide-f32';
import { Reduction } from './operations';
import { reduceRow } from './reduce';
import { add, mul, padLanes, splat, sub, sumLanes } from './vectors';

@unmanaged
class LayerNormArguments {
  columnCount: i32;
  epsilon: f32;
  x: usize;
  scale: usize;
  offset: usize;
  y: usize;
}

@unmanaged
class LayerNormGradientArguments {
  columnCount: i32;
  epsilon: f32;
  x: usize;
  scale: usize;
  dy: usize;
  dx: usize;
  /** Each row's term of the scale's gradient. */
  scaleTerms: usize;
}

/** Writes the row with mean 0 and variance 1, and returns the reciprocal of its standard deviation. */
function standardizeRow(x: usize, y: usize, rowBytes: i32, epsilon: f32): v128 {
  const columnWeight: f32 = 4 / f32(rowBytes);
  const mean = mul(reduceRow(Reduction.Sum, x, rowBytes), splat(columnWeight));
  let squareSums = splat(0);
  for (let offset = 0; offset < rowBytes; offset += 16) {
    const deviation = padLanes(sub(v128.load(x + offset), mean), rowBytes - offset, splat(0));
    squareSums = multiplyAddF32x4(deviation, deviation, squareSums);
  }
  const gain = splat(1 / sqrt<f32>(sumLanes(squareSums) * columnWeight + epsilon));
  for (let offset = 0; offset < rowBytes; offset += 16)
    storePartial(y + offset, mul(sub(v128.load(x + offset), mean), gain), rowBytes - offset);
  return gain;
}

/** Computes the forward pass of layer normalization for items `begin` to `end` - 1. */
export function normalizeLayer(begin: i32, end: i32, _threadIndex: i32, argsAddress: usize): void {
  const args = changetype<LayerNormArguments>(argsAddress);
  const scale = args.scale;
  const bias = args.offset;
  const rowBytes = 4 * args.columnCount;
  for (let rowOffset = begin * rowBytes; rowOffset !== end * rowBytes; rowOffset += rowBytes) {
    const y = args.y + rowOffset;
    standardizeRow(args.x + rowOffset, y, rowBytes, args.epsilon);
    for (let offset = 0; offset < rowBytes; offset += 16) {
      const value = multiplyAddF32x4(
        v128.load(y + offset),
        v128.load(scale + offset),
        v128.load(bias + offset),
      );
      storePartial(y + offset, value, rowBytes - offset);
    }
  }
}

/** Computes the backward pass of layer normalization for items `begin` to `end` - 1. */
export function computeLayerNormGradient(begin: i32, end: i32, _threadIndex: i32, argsAddress: usize): void {
  const args = changetype<LayerNormGradientArguments>(argsAddress);
  const scale = args.scale;
  const rowBytes = 4 * args.columnCount;
  for (let rowOffset = begin * rowBytes; rowOffset !== end * rowBytes; rowOffset += rowBytes) {
    const dy = args.dy + rowOffset;
    const scaleTerms = args.scaleTerms + rowOffset;
    // The standardized row is overwritten by its gradient.
    const standardized = args.dx + rowOffset;
    const gain = standardizeRow(args.x + rowOffset, standardized, rowBytes, args.epsilon);
    let sums = splat(0);
    let productSums = splat(0);
    for (let offset = 0; offset < rowBytes; offset += 16) {
      const gradient = v128.load(dy + offset);
      const term = mul(gradient, v128.load(standardized + offset));
      storePartial(scaleTerms + offset, term, rowBytes - offset);
      sums = add(sums, padLanes(mul(gradient, v128.load(scale + offset)), rowBytes - offset, splat(0)));
      productSums = add(
        productSums,
        padLanes(mul(term, v128.load(scale + offset)), rowBytes - offset, splat(0)),
      );
    }
    const intercept = splat(sumLanes(sums) / f32(args.columnCount));
    const slope = splat(sumLanes(productSums) / f32(args.columnCount));
    for (let offset = 0; offset < rowBytes; offset += 16) {
      const gradient = mul(v128.load(dy + offset), v128.load(scale + offset));
      const projection = multiplyAddF32x4(v128.load(standardized + offset), slope, intercept);
      storePartial(standardized + offset, mul(sub(gradient, projection), gain), rowBytes - offset);
    }
  }
}
