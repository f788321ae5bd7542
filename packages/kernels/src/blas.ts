/** The paths from which each thread loads the system's CBLAS. Node only. */
export interface BlasSource {
  /** The absolute path of the koffi package's entry, which calls the library. */
  koffi: string;
  /** A shared library with `cblas_sgemm`, as a path or a name that the system's loader finds. */
  library: string;
}

interface Koffi {
  load(library: string): { func(declaration: string): (...args: unknown[]) => unknown };
  address(memory: ArrayBufferView): bigint;
}

/** Bits of a product's mode, as in assembly/gemm-f32.ts. */
export const GemmMode = { transposeA: 1, transposeB: 2, accumulate: 4, packedB: 8 } as const;

const ROW_MAJOR = 101;
const NO_TRANSPOSE = 111;
const TRANSPOSE = 112;

const SGEMM_DECLARATION =
  'void cblas_sgemm(int, int, int, int, int, int, float, uintptr_t, int, uintptr_t, int, float, uintptr_t, int)';
const THREAD_COUNT_SETTERS = ['void openblas_set_num_threads(int)', 'void MKL_Set_Num_Threads(int)'];

/** Creates the imports that assembly/blas.ts declares. With a source, `memory` must be shared, so that it never moves. */
export function createBlasImports(
  memory: WebAssembly.Memory,
  source?: BlasSource,
): WebAssembly.ModuleImports {
  if (source === undefined) return { hasBlas: 0, blasGemm: () => {} };
  const koffi: Koffi = process.getBuiltinModule('node:module').createRequire(source.koffi)(source.koffi);
  const library = koffi.load(source.library);
  const sgemm = library.func(SGEMM_DECLARATION);
  // The pool supplies the threads. A second pool inside the library would contend with it.
  for (const declaration of THREAD_COUNT_SETTERS) {
    try {
      library.func(declaration)(1);
    } catch {
      // Each library has at most one of these.
    }
  }
  const baseAddress = Number(koffi.address(new Uint8Array(memory.buffer, 0, 1)));
  const blasGemm = (
    ...[mode, m, n, k, aAddress, aStride, bAddress, bStride, cAddress, cStride]: number[]
  ) => {
    sgemm(
      ROW_MAJOR,
      mode & GemmMode.transposeA ? TRANSPOSE : NO_TRANSPOSE,
      mode & GemmMode.transposeB ? TRANSPOSE : NO_TRANSPOSE,
      m,
      n,
      k,
      1,
      baseAddress + (aAddress >>> 0),
      aStride >>> 2,
      baseAddress + (bAddress >>> 0),
      bStride >>> 2,
      mode & GemmMode.accumulate ? 1 : 0,
      baseAddress + (cAddress >>> 0),
      cStride >>> 2,
    );
  };
  return { hasBlas: 1, blasGemm };
}
