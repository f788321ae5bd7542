/**
 * Defers a computation, so that importing a package compiles nothing.
 *
 * @param create Computes the value.
 * @returns A function that calls `create` on first use and then returns the cached value.
 */
export function lazily<Value>(create: () => Value): () => Value {
  let value: Value | undefined;
  return () => {
    value ??= create();
    return value;
  };
}
