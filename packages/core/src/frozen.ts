/** Returns a copy of plain data that is read-only at every depth, for state that a model exposes. */
export function cloneFrozen<Value>(value: Value): Value {
  if (typeof value !== 'object' || value === null) return value;
  const copy = Array.isArray(value)
    ? value.map(cloneFrozen)
    : Object.fromEntries(Object.entries(value).map(([key, inner]) => [key, cloneFrozen(inner)]));
  return Object.freeze(copy) as Value;
}
