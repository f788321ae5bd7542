// Each thread's scratch memory: first the matrix product's part, then the kernel's.
import { GEMM_SCRATCH_BYTES } from '../../kernels/assembly/gemm-f32';

// WebAssembly globals are per thread, so these two are stored in memory, between the constants and the heap.
const SCRATCH_ADDRESS_SLOT = __heap_base;
const SCRATCH_STRIDE_SLOT = __heap_base + 4;

/** Returns the scratch size that one thread's matrix product requires. */
export function getGemmScratchBytes(): i32 {
  return GEMM_SCRATCH_BYTES;
}

/** Sets the address of the scratch memory, and the byte stride between threads. */
export function setScratch(address: usize, stride: i32): void {
  store<usize>(SCRATCH_ADDRESS_SLOT, address);
  store<i32>(SCRATCH_STRIDE_SLOT, stride);
}

/** Returns the address of a thread's scratch memory for matrix products. */
// @inline
export function getGemmScratch(threadIndex: i32): usize {
  return load<usize>(SCRATCH_ADDRESS_SLOT) + threadIndex * load<i32>(SCRATCH_STRIDE_SLOT);
}

/** Returns the address of a thread's scratch memory for other kernels. */
// @inline
export function getKernelScratch(threadIndex: i32): usize {
  return getGemmScratch(threadIndex) + GEMM_SCRATCH_BYTES;
}
