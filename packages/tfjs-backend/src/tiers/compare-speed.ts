import type { Executor } from '../runtime/executor';
import { createSampleProduct } from './sample-products';

// Large enough that the JavaScript around the product, which is not yet optimized, does not hide a difference.
const TIMED_SHAPE = [192, 192, 192] as const;
const MIN_CONFIRMING_ROUND_COUNT = 4;
// V8 optimizes in the background. A limit in rounds, unlike one in seconds, extends when the machine is loaded.
const MAX_ROUND_COUNT = 200;

/** Returns a function that runs one product, and returns the shortest time so far in milliseconds. */
function createTimer(executor: Executor): () => number {
  const multiply = createSampleProduct(executor, TIMED_SHAPE, false);
  let minMilliseconds = Infinity;
  return () => {
    const startTime = performance.now();
    multiply(0);
    minMilliseconds = Math.min(minMilliseconds, performance.now() - startTime);
    return minMilliseconds;
  };
}

/**
 * Times a product on both executors repeatedly, while V8 optimizes them.
 * @returns Whether the time on `candidate` stays below `maxRatio` times that on `reference` for several consecutive rounds.
 */
export async function waitForTimeRatio(
  candidate: Executor,
  reference: Executor,
  maxRatio: number,
): Promise<boolean> {
  const [measureCandidate, measureReference] = [candidate, reference].map(createTimer);
  for (let round = 0, confirmingCount = 0; round < MAX_ROUND_COUNT; round++) {
    confirmingCount = maxRatio * measureReference() > measureCandidate() ? confirmingCount + 1 : 0;
    if (confirmingCount === MIN_CONFIRMING_ROUND_COUNT) return true;
    await new Promise((resolve) => setTimeout(resolve, 1));
  }
  return false;
}
