import type { Operand } from '../../program/operand';
import type { Shader } from '../../program/shader';

/**
 * How one factor of a matrix product is read. Its logical matrix is indexed by `outer` (a row of the left factor or a
 * column of the right one) and `inner` (the summed index). Each locator is the WGSL body of a function of `index` and
 * `batch` that returns a `vec4i`. Their sum is the element's offset in vectors, followed by three coordinates; the
 * element is zero unless each coordinate is non-negative and below its bound.
 */
export interface GemmFactor {
  /** In the layout of `packFactor`. */
  data: Operand;
  /** The index along which elements are adjacent in memory. Its locator only receives multiples of the vector size. */
  contiguousIndex: 'outer' | 'inner';
  locateOuter: string;
  locateInner: string;
  /** A WGSL expression of type `vec3i`. */
  bounds: string;
}

/** `relu(product * factor + bias + residual)`. */
export interface Epilogue {
  /** A scalar tensor. */
  factor?: Operand;
  /** One value per column. */
  bias?: Operand;
  /** Shaped like the result. */
  residual?: Operand;
  relu?: boolean;
}

/** The sizes of `batchCount` products of `[rowCount, innerCount]` and `[innerCount, columnCount]` matrices. */
export interface GemmSize {
  batchCount: number;
  rowCount: number;
  columnCount: number;
  /** The length of the summed axis; if it varies between batches, its maximum. */
  innerCount: number;
}

/** A batch of matrix products whose factors are gathered on the fly. */
export interface GemmProblem extends GemmSize, Pick<Shader, 'label' | 'integers' | 'constants'> {
  /** Whether the factors hold float16 values. */
  isHalf: boolean;
  left: GemmFactor;
  right: GemmFactor;
  /** Must declare `struct Batch`, with at least `innerCount: i32`, and `fn describeBatch(index: i32) -> Batch`. */
  declarations: string;
  /** The WGSL body of a function of `index` and `batch`: the result's row for a row of the product, or -1 to skip it. */
  locateResultRow: string;
  /** Its last axis has `columnCount` elements. */
  resultShape: number[];
  epilogue: Epilogue;
}

/** The part of a product that one workgroup computes. */
export interface Tile {
  rowCount: number;
  columnCount: number;
  /** Inner indices per iteration. */
  innerCount: number;
  /** The block of one thread in float32, or of one subgroup in float16. */
  blockRowCount: number;
  blockColumnCount: number;
}

/** Returns the number of float16 or float32 elements per 16-byte vector. */
export function getVectorSize(isHalf: boolean): 4 | 8 {
  return isHalf ? 8 : 4;
}

/** A coordinate that exceeds every bound. */
export const OUT_OF_BOUNDS = '0x20000000';
