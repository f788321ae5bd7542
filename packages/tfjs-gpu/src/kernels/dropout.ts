import { MiError } from '@mi/core';
import { assertSeedIndex, computeDropoutThreshold } from '@mi/tfjs-common';
import { emitElementwise } from '../compute/elementwise';
import type { FusedKernelTable } from './kernel';

/** `hashIndex` of `@mi/tfjs-common`, bit for bit. */
const HASH_INDEX = `
  fn hashIndex(index: i32, seed: i32) -> i32 {
    var hash = u32(index) * 0x9e3779b1u + bitcast<u32>(seed);
    hash = (hash ^ (hash >> 16)) * 0x85ebca6bu;
    return i32(((hash ^ (hash >> 13)) * 0xc2b2ae35u) >> 8);
  }`;

/** Inverted dropout, with the same masks as the CPU backend. */
export const dropoutKernels: FusedKernelTable<'MiDropout'> = {
  MiDropout(builder, { x, seeds }, { rate, seed, seedIndex = 0 }) {
    if (seeds && seeds.dtype !== 'int32')
      throw new MiError('SHAPE_MISMATCH', 'MiDropout', `seeds must have dtype int32, got ${seeds.dtype}`);
    assertSeedIndex(seeds, seedIndex);
    return emitElementwise(builder, {
      label: 'Dropout',
      shape: x.shape,
      inputs: { x, seed: seeds && { operand: seeds, strides: x.shape.map(() => 0), offset: seedIndex } },
      integers: { seed, threshold: computeDropoutThreshold(rate) },
      floats: { gain: 1 / (1 - rate) },
      declarations: HASH_INDEX,
      expression: `x * select(0.0, args.gain, hashIndex(elementIndex, ${seeds ? 'seed' : 'args.seed'}) >= args.threshold)`,
    });
  },
};
