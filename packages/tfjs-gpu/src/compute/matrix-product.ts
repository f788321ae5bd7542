import { countElements } from '@mi/core';
import type { ProgramBuilder } from '../program/builder';
import type { Operand } from '../program/operand';
import { emitGemm } from './gemm/gemm';
import { packFactor } from './gemm/packing';
import type { Epilogue, GemmFactor } from './gemm/problem';

/** The options of {@link emitMatrixProduct}. Transposition applies to the last two axes. */
export interface MatrixProductOptions {
  transposeLeft?: boolean;
  transposeRight?: boolean;
  epilogue?: Epilogue;
}

/**
 * Emits a float32 matrix product over the last two axes.
 * @param left Its leading axes equal those of `right`, or one of the two is a single matrix.
 * @returns `[...leadingAxes, rows, columns]`.
 */
export function emitMatrixProduct(
  builder: ProgramBuilder,
  left: Operand,
  right: Operand,
  { transposeLeft = false, transposeRight = false, epilogue = {} }: MatrixProductOptions = {},
): Operand {
  const getMatrixSize = ({ shape }: Operand, isTransposed: boolean) =>
    isTransposed ? shape.slice(-2).reverse() : shape.slice(-2);
  const [rowCount, innerCount] = getMatrixSize(left, transposeLeft);
  const [, columnCount] = getMatrixSize(right, transposeRight);
  const [leftBatchShape, rightBatchShape] = [left, right].map(({ shape }) => shape.slice(0, -2));
  const batchShape = countElements(leftBatchShape) === 1 ? rightBatchShape : leftBatchShape;
  const integers: Record<string, number> = {};
  const createFactor = (
    name: string,
    matrices: Operand,
    contiguousIndex: GemmFactor['contiguousIndex'],
    outerCount: string,
  ): GemmFactor => {
    const { data, vectorsPerRow } = packFactor(builder, matrices, false);
    const isBroadcast = countElements(matrices.shape.slice(0, -2)) === 1;
    integers[`${name}RowStride`] = vectorsPerRow;
    integers[`${name}BatchStride`] = isBroadcast
      ? 0
      : matrices.shape[matrices.shape.length - 2] * vectorsPerRow;
    const getOffset = (index: GemmFactor['contiguousIndex']) =>
      index === contiguousIndex ? 'index >> 2' : `index * args.${name}RowStride`;
    return {
      data,
      contiguousIndex,
      locateOuter: `return vec4i(batch.index * args.${name}BatchStride + (${getOffset('outer')}), index, 0, 0);`,
      locateInner: `return vec4i(${getOffset('inner')}, 0, index, 0);`,
      bounds: `vec3i(${outerCount}, args.innerCount, 1)`,
    };
  };
  return emitGemm(builder, {
    label: 'MatMul',
    isHalf: false,
    batchCount: countElements(batchShape),
    rowCount,
    columnCount,
    innerCount,
    left: createFactor('left', left, transposeLeft ? 'outer' : 'inner', 'args.rowCount'),
    right: createFactor('right', right, transposeRight ? 'inner' : 'outer', 'args.columnCount'),
    integers,
    declarations: `
      struct Batch { index: i32, innerCount: i32 }
      fn describeBatch(index: i32) -> Batch { return Batch(index, args.innerCount); }`,
    locateResultRow: 'return batch.index * args.rowCount + index;',
    resultShape: [...batchShape, rowCount, columnCount],
    epilogue,
  });
}
