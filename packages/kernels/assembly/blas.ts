// Imports that `Kernels` supplies. This file's name is their module's name.

export declare const hasBlas: bool;

/** The system's `cblas_sgemm`, with the arguments of `gemm`. Call it only if `hasBlas`. */
export declare function blasGemm(
  mode: i32,
  m: i32,
  n: i32,
  k: i32,
  a: usize,
  aStride: i32,
  b: usize,
  bStride: i32,
  c: usize,
  cStride: i32,
): void;
