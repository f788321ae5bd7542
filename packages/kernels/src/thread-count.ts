import { rule } from '@mi/core';
import { lazily } from './lazily';
import { availableThreads } from './platform';

/** The largest thread count that any option accepts. */
export const MAX_THREAD_COUNT = 256;

// The calling thread copies all inputs and outputs, which limits most kernels beyond this many threads.
const DEFAULT_THREAD_LIMIT = 8;

const getAvailableThreadCount = /* @__PURE__ */ lazily(availableThreads);

let processThreadCount: number | undefined;

/**
 * Sets the number of threads that every `@mi` package in this process computes on. Results do not depend on it.
 *
 * @param threadCount From 1 to 256, including the calling thread, or `undefined` for the default.
 * @throws `INVALID_INPUT` for any other value.
 */
export function setThreadCount(threadCount: number | undefined): void {
  const threadCountRule = rule.integer({ min: 1, max: MAX_THREAD_COUNT }).optional();
  processThreadCount = threadCountRule.check('setThreadCount', 'threadCount', threadCount);
}

/**
 * Returns the process-wide thread count.
 *
 * @param defaultLimit Until {@link setThreadCount} is called, the count is one per core, up to this limit.
 */
export function getThreadCount(defaultLimit = DEFAULT_THREAD_LIMIT): number {
  return processThreadCount ?? Math.min(getAvailableThreadCount(), defaultLimit);
}
