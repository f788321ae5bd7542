// Replaces jschardet in the `mi` bundle. Loading it takes 14 ms, and ASCII text does not need it.
import { createRequire } from 'node:module';

/** Calls jschardet's `detect`, from the copy beside the bundle. */
export function detect(...parameters: unknown[]): unknown {
  return createRequire(import.meta.url)('./jschardet.cjs').detect(...parameters);
}
