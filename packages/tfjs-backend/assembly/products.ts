import {
  ACCUMULATE,
  gemm,
  getOffsetInB,
  packPanels,
  TRANSPOSE_A,
  TRANSPOSE_B,
} from '../../kernels/assembly/gemm-f32';
import { fillRow } from '../../kernels/assembly/rows-f32';
import { PANEL_ROW_BYTES, PANEL_WIDTH } from '../../kernels/assembly/tiles-f32';
import { applyEpilogue, Epilogue } from './epilogue';
import { getGemmScratch } from './scratch';
import { divideRoundingUp } from './vectors';

/** Several m x n results, each a sum of products. Strides are in bytes. */
@unmanaged
class SumProductsArguments {
  mode: i32;
  m: i32;
  n: i32;
  blockRowCount: i32;
  blockColumnCount: i32;
  /** Result `r` sums the terms from `termStarts[r]` up to `termStarts[r + 1]`. */
  termStarts: usize;
  /** An array of `ProductTerm`. */
  terms: usize;
  aStride: i32;
  bStride: i32;
  c: usize;
  cStride: i32;
  /** The distance between consecutive results. */
  resultStride: i32;
  epilogue: Epilogue;
}

/** One product of a sum: the addresses of its operands, and the length of its inner axis. */
@unmanaged
class ProductTerm {
  a: usize;
  b: usize;
  innerCount: i32;
}

@unmanaged
class PackMatrixArguments {
  /** TRANSPOSE_B or 0. */
  mode: i32;
  k: i32;
  n: i32;
  b: usize;
  bStride: i32;
  panels: usize;
  panelStride: i32;
  blockInnerCount: i32;
  blockColumnCount: i32;
}

/** Computes each result as the sum of its terms, then applies the epilogue. Items are blocks of the results. */
export function sumProducts(begin: i32, end: i32, threadIndex: i32, argsAddress: usize): void {
  const args = changetype<SumProductsArguments>(argsAddress);
  const scratch = getGemmScratch(threadIndex);
  const cStride = args.cStride;
  const rowBlockCount = divideRoundingUp(args.m, args.blockRowCount);
  const columnBlockCount = divideRoundingUp(args.n, args.blockColumnCount);
  for (let item = begin; item < end; item++) {
    const row = (item % rowBlockCount) * args.blockRowCount;
    const column = ((item / rowBlockCount) % columnBlockCount) * args.blockColumnCount;
    const resultIndex = item / rowBlockCount / columnBlockCount;
    const rowCount = min(args.blockRowCount, args.m - row);
    const columnCount = min(args.blockColumnCount, args.n - column);
    const blockOffset = resultIndex * args.resultStride + row * cStride + 4 * column;
    const c = args.c + blockOffset;
    const firstTerm = load<i32>(args.termStarts + 4 * resultIndex);
    const endTerm = load<i32>(args.termStarts + 4 * resultIndex, 4);
    if (firstTerm === endTerm) {
      for (let index = 0; index < rowCount; index++) fillRow(c + index * cStride, 4 * columnCount, 0);
    }
    for (let index = firstTerm; index < endTerm; index++) {
      const term = changetype<ProductTerm>(args.terms + index * offsetof<ProductTerm>());
      const a = term.a + row * (args.mode & TRANSPOSE_A ? 4 : args.aStride);
      const b = term.b + getOffsetInB(args.mode, 0, column, args.bStride);
      const mode = index > firstTerm ? args.mode | ACCUMULATE : args.mode;
      gemm(
        mode,
        rowCount,
        columnCount,
        term.innerCount,
        a,
        args.aStride,
        b,
        args.bStride,
        c,
        cStride,
        scratch,
      );
    }
    applyEpilogue(args.epilogue, args.c, blockOffset, cStride, rowCount, column, columnCount);
  }
}

/** Lays out a k x n right operand for PACKED_B. Items are blocks of it. */
export function packMatrix(begin: i32, end: i32, _threadIndex: i32, argsAddress: usize): void {
  const args = changetype<PackMatrixArguments>(argsAddress);
  const columnBlockCount = divideRoundingUp(args.n, args.blockColumnCount);
  for (let item = begin; item < end; item++) {
    const row = (item / columnBlockCount) * args.blockInnerCount;
    const column = (item % columnBlockCount) * args.blockColumnCount;
    packPanels(
      args.mode === TRANSPOSE_B,
      min(args.blockColumnCount, args.n - column),
      min(args.blockInnerCount, args.k - row),
      args.b + getOffsetInB(args.mode, row, column, args.bStride),
      args.bStride,
      args.panels + row * PANEL_ROW_BYTES + (column / PANEL_WIDTH) * args.panelStride,
      args.panelStride,
    );
  }
}
