// A timer takes at least 1 ms, which would dominate a small network's step if it ran after each one.
const MAX_BLOCKING_MILLISECONDS = 100;

/** Returns a function to await between tasks. It periodically yields to the event loop, and throws once aborted. */
export function createEventLoopYielder(signal?: AbortSignal): () => Promise<void> {
  let lastYieldTime = performance.now();
  return async () => {
    if (performance.now() - lastYieldTime > MAX_BLOCKING_MILLISECONDS) {
      await new Promise((resolve) => setTimeout(resolve));
      lastYieldTime = performance.now();
    }
    signal?.throwIfAborted();
  };
}
