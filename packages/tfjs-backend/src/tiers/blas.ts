import { getErrorMessage, MiError } from '@mi/core';
import { type BlasSource, Kernels, type VectorBits } from '@mi/kernels';
import { kernelBinary } from '../generated/kernels';
import { Executor } from '../runtime/executor';
import { waitForTimeRatio } from './compare-speed';
import { areProductsEqual, computeSampleProducts } from './sample-products';

/** A CBLAS that has passed the check of {@link selectBlas}. */
export interface CheckedBlas {
  source: BlasSource;
  /** A checksum of sample products, which differs between libraries and processors that round differently. */
  fingerprint: string;
}

const DEFAULT_LIBRARIES: Record<string, string[]> = {
  linux: ['libopenblas.so.0', 'libopenblas.so', 'libmkl_rt.so.2', 'libmkl_rt.so'],
  darwin: ['/System/Library/Frameworks/Accelerate.framework/Accelerate'],
  win32: ['libopenblas.dll', 'openblas.dll', 'mkl_rt.2.dll'],
};

// A BLAS packs its operands at every call, so a whole step gains only if its large products are this much faster.
const MIN_BLAS_SPEEDUP = 1.35;

function createUnavailableError(message: string, cause?: unknown): MiError {
  return new MiError(
    'UNAVAILABLE',
    'useSimdBackend',
    `${message}, or omit blas to use the portable kernels`,
    { cause },
  );
}

function resolveKoffi(): string {
  const modules = globalThis.process?.getBuiltinModule?.('node:module');
  if (modules === undefined) throw createUnavailableError('blas requires Node; run in Node');
  try {
    return modules.createRequire(import.meta.url).resolve('koffi');
  } catch (cause) {
    throw createUnavailableError(
      'blas requires the optional peer dependency koffi; run `npm install koffi`',
      cause,
    );
  }
}

function computeFingerprint(products: Float32Array[]): string {
  const { crc32 } = process.getBuiltinModule('node:zlib');
  return products.reduce((checksum, product) => crc32(product, checksum), 0).toString(16);
}

/** Finds a CBLAS whose products equal those of the portable kernel. Old OpenBLAS builds are wrong on some processors. */
function findBlas(request: true | string): CheckedBlas & { executor: Executor } {
  const koffi = resolveKoffi();
  const expected = computeSampleProducts(new Executor(new Kernels(kernelBinary)), true);
  const failures: string[] = [];
  for (const library of request === true ? (DEFAULT_LIBRARIES[process.platform] ?? []) : [request]) {
    const source = { koffi, library };
    try {
      const executor = new Executor(new Kernels(kernelBinary, { blas: source }), true);
      if (areProductsEqual(computeSampleProducts(executor, true), expected))
        return { source, executor, fingerprint: computeFingerprint(computeSampleProducts(executor, false)) };
      failures.push(`${library}: cblas_sgemm returns incorrect products on this processor`);
    } catch (error) {
      failures.push(`${library}: ${getErrorMessage(error)}`);
    }
  }
  throw createUnavailableError(
    `no working CBLAS found (${failures.join('; ')}); install a current OpenBLAS, set blas to its path`,
  );
}

/**
 * Loads and checks a CBLAS.
 * @param request True to try the platform's usual libraries, or the path of one library.
 * @returns Undefined if the 256-bit kernel is in use and is as fast, as on a processor with AVX2 and nothing wider.
 * @throws UNAVAILABLE outside Node, without koffi, or if no library loads and passes the check.
 */
export async function selectBlas(
  request: true | string,
  vectorBits: VectorBits,
): Promise<CheckedBlas | undefined> {
  const { executor, ...blas } = findBlas(request);
  if (vectorBits === 128) return blas;
  const wideExecutor = new Executor(new Kernels(kernelBinary, { vectorBits }));
  return (await waitForTimeRatio(wideExecutor, executor, MIN_BLAS_SPEEDUP)) ? undefined : blas;
}
