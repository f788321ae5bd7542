import { range } from '@mi/core';
import { GemmMode } from '@mi/kernels';
import { TRANSFORM_SCRATCH_BYTES } from '../../../assembly/convolution/winograd-constants';
import {
  writeGradientOperandsArguments,
  writeGradientProductsArguments,
  writeMatrixStack,
} from '../../generated/kernels';
import type { KernelContext } from '../../runtime/kernel-context';
import { computeEvenBlockSize, roundUpToOddCacheLines } from '../blocking';
import { encodeGeometry, type Geometry } from '../geometry';
import { type ProductTerm, sumProducts } from '../products';
import type { FilterGradientOperands } from './method';
import { computeTiling } from './winograd-tiling';

// A slab of transformed tiles stays in the level 3 cache, unless reading and writing the products would cost more.
const SLAB_BYTES = 2 ** 21;
const MIN_SLAB_TILE_COUNT = 64;

/** Computes a filter's gradient by Winograd's F(4, 3): per point, the product of all input and all gradient tiles. */
export function computeWinogradFilterGradient(
  context: KernelContext,
  geometry: Geometry,
  { x, dy, dFilter }: FilterGradientOperands,
): void {
  const { arena, exports } = context;
  const { tileCount, pointCount, innerCount: m } = computeTiling(geometry);
  const n = geometry.outputChannelCount;
  const slabTileCount = computeEvenBlockSize(
    tileCount,
    Math.max(SLAB_BYTES / (4 * pointCount * (m + n)), MIN_SLAB_TILE_COUNT, Math.min(m, n) / 2),
  );
  const allocateStack = (rowCount: number, rowLength: number) => {
    // A row's last vector is stored whole, so rows are padded by up to seven values.
    const rowStride = roundUpToOddCacheLines(4 * (rowLength + (geometry.inputChannelCount % 8 && 7)));
    const pointStride = roundUpToOddCacheLines(rowCount * rowStride);
    return { address: context.allocateTemporary((pointCount * pointStride) / 4), rowStride, pointStride };
  };
  const createWorkload = (rowCount: number, rowLength: number) => ({
    itemCount: rowCount,
    cycleCount: (pointCount * rowCount * rowLength) / 2,
    scratchBytes: TRANSFORM_SCRATCH_BYTES,
  });
  const inputs = allocateStack(slabTileCount, m);
  const gradients = allocateStack(slabTileCount, n);
  const products = allocateStack(m, n);
  const operands = {
    geometry: encodeGeometry(context, geometry),
    x,
    dy,
    inputs: writeMatrixStack(arena, inputs),
    gradients: writeMatrixStack(arena, gradients),
  };
  // An empty batch has one empty slab, whose products are zero.
  for (const slabIndex of range(Math.max(Math.ceil(tileCount / slabTileCount), 1))) {
    const firstTile = slabIndex * slabTileCount;
    const rowCount = Math.min(slabTileCount, tileCount - firstTile);
    context.runJob(
      exports.transformGradientOperands,
      createWorkload(rowCount, m + n),
      writeGradientOperandsArguments(arena, { ...operands, firstTile }),
    );
    sumProducts(context, {
      mode: GemmMode.transposeA | (slabIndex > 0 ? GemmMode.accumulate : 0),
      m,
      n,
      sums: range(pointCount).map((point): ProductTerm[] => [
        [
          inputs.address + point * inputs.pointStride,
          gradients.address + point * gradients.pointStride,
          rowCount,
        ],
      ]),
      aStride: inputs.rowStride,
      bStride: gradients.rowStride,
      c: products.address,
      cStride: products.rowStride,
      resultStride: products.pointStride,
    });
  }
  context.runJob(
    exports.transformGradientProducts,
    createWorkload(m, n),
    writeGradientProductsArguments(arena, {
      geometry: operands.geometry,
      products: writeMatrixStack(arena, products),
      dFilter,
    }),
  );
}
