import { MiError } from '@mi/core';
import { getVectorBits, Kernels, setVectorBits, type VectorBits } from '@mi/kernels';
import { kernelBinary } from '../generated/kernels';
import { Executor } from '../runtime/executor';
import { waitForTimeRatio } from './compare-speed';
import { areProductsEqual, computeSampleProducts } from './sample-products';

// The large tile takes 0.6 of the small tile's time if V8 widens it, 0.83 before V8 optimizes either, and 2.3 if it spills
// registers. Another process on the same core slows the widened tile more, so a second attempt has a higher limit.
const MAX_TIME_RATIO = 0.8;
const MAX_OPTIMIZED_TIME_RATIO = 1.2;

let isConfirmed = false;

function createExecutor(vectorBits: VectorBits): Executor {
  return new Executor(new Kernels(kernelBinary, { vectorBits }));
}

async function checkWideProduct(): Promise<boolean> {
  const [narrowExecutor, wideExecutor] = [createExecutor(128), createExecutor(256)];
  // Only optimized code is widened, so the reference runs first and the comparison last.
  const expected = computeSampleProducts(narrowExecutor, false);
  const isFaster =
    (await waitForTimeRatio(wideExecutor, narrowExecutor, MAX_TIME_RATIO)) ||
    (await waitForTimeRatio(wideExecutor, narrowExecutor, MAX_OPTIMIZED_TIME_RATIO));
  return isFaster && areProductsEqual(computeSampleProducts(wideExecutor, false), expected);
}

/**
 * Checks that the revectorizer, which `setVectorBits(256)` has turned on, makes the product faster and leaves its bits
 * unchanged. If not, it turns the revectorizer off for the process.
 * @returns The width that kernels should use: 128 in browsers, on processors without AVX2, or if the check fails.
 */
export async function confirmWideVectors(): Promise<VectorBits> {
  if (getVectorBits() === 128 || isConfirmed) return getVectorBits();
  try {
    isConfirmed = await checkWideProduct();
  } catch (error) {
    // The check reserves two memories, and a limited address space may still hold the backend's one.
    if (!(error instanceof MiError && error.code === 'OUT_OF_MEMORY')) throw error;
  }
  return isConfirmed ? 256 : setVectorBits(128);
}
