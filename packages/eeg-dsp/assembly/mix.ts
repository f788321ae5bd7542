import { multiplyF64 } from '../../kernels/assembly/gemm-f64';
import { subtractFromRow, toByteCount } from './rows';

/** Computes output = matrix input + offsets for each block of [inputCount, width]. */
export function mixBlocks(
  begin: i32,
  end: i32,
  _threadIndex: i32,
  input: usize,
  output: usize,
  matrix: usize,
  offsets: usize,
  outputCount: i32,
  inputCount: i32,
  width: i32,
): void {
  const stride = toByteCount(width);
  for (let block = begin; block < end; block++) {
    const destination = output + block * outputCount * stride;
    multiplyF64(
      matrix,
      input + block * inputCount * stride,
      stride,
      destination,
      stride,
      outputCount,
      inputCount,
      width,
    );
    for (let row = 0; row < outputCount; row++)
      subtractFromRow(destination + row * stride, width, -load<f64>(offsets + toByteCount(row)));
  }
}

/**
 * Computes W C Wᵀ for each matrix C. W is `transform`, [rowCount, columnCount]; `scratch` holds that size per
 * thread.
 */
export function applyCongruenceTransforms(
  begin: i32,
  end: i32,
  threadIndex: i32,
  input: usize,
  output: usize,
  transform: usize,
  transposed: usize,
  rowCount: i32,
  columnCount: i32,
  scratch: usize,
): void {
  const partialProduct = scratch + toByteCount(threadIndex * rowCount * columnCount);
  for (let matrix = begin; matrix < end; matrix++) {
    multiplyF64(
      transform,
      input + toByteCount(matrix * columnCount * columnCount),
      toByteCount(columnCount),
      partialProduct,
      toByteCount(columnCount),
      rowCount,
      columnCount,
      columnCount,
    );
    multiplyF64(
      partialProduct,
      transposed,
      toByteCount(rowCount),
      output + toByteCount(matrix * rowCount * rowCount),
      toByteCount(rowCount),
      rowCount,
      columnCount,
      rowCount,
    );
  }
}
