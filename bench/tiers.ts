import { join } from 'node:path';
import { type SimdBackendOptions, useSimdBackend } from '@mi/tfjs-backend';
import { peerEnvironmentPath } from './harness';

/** The configurations of @mi/tfjs-backend that the network benchmarks compare. */
export type Tier = 'portable' | 'wide' | 'BLAS';

const TIER_OPTIONS: Record<Tier, SimdBackendOptions> = {
  portable: {},
  wide: { vectorBits: 256 },
  BLAS: { vectorBits: 256, blas: join(peerEnvironmentPath, 'lib/libopenblas.so.0') },
};

/**
 * Activates the backend in `tier`, on all cores by default.
 * @returns A note for the results table if the backend did not enable every option of the tier.
 */
export async function activateTier(tier: Tier, threads?: number): Promise<string | undefined> {
  // These two variables slow down current OpenBLAS releases, and the peers also run without them.
  delete process.env.OPENBLAS_CORETYPE;
  delete process.env.OPENBLAS_L2_SIZE;
  const options = TIER_OPTIONS[tier];
  const { vectorBits, blas } = await useSimdBackend({ ...options, threads });
  if (options.blas && !blas) return 'ran without the BLAS, which was no faster';
  return vectorBits === (options.vectorBits ?? 128) ? undefined : 'ran with 128-bit vectors';
}
