import type { Untyped } from './contract';

type Path = (string | number)[];

interface Corruption {
  name: string;
  appliesTo(value: unknown, key: string | number): boolean;
  /** The new value. `undefined` removes the field. */
  corruptValue(value: Untyped): unknown;
  /** The result may be another valid model, so it need not be rejected. */
  mayBeValid?: true;
}

const isNumber = (value: unknown) => typeof value === 'number';
const hasLength = (value: unknown) => (Array.isArray(value) || typeof value === 'string') && value.length > 0;
const isNonEmptyArray = (value: unknown) => Array.isArray(value) && value.length > 0;

const CORRUPTIONS: Corruption[] = [
  { name: 'removed', appliesTo: (_, key) => typeof key === 'string', corruptValue: () => undefined },
  { name: 'null', appliesTo: (value) => value !== null, corruptValue: () => null },
  {
    name: 'retyped',
    appliesTo: () => true,
    corruptValue: (value) => (typeof value === 'boolean' ? 'true' : true),
  },
  { name: 'NaN', appliesTo: isNumber, corruptValue: () => Number.NaN },
  { name: 'infinite', appliesTo: isNumber, corruptValue: () => Infinity },
  { name: 'quoted', appliesTo: isNumber, corruptValue: String },
  { name: 'emptied', appliesTo: isNonEmptyArray, corruptValue: () => [] },
  { name: 'truncated', appliesTo: isNonEmptyArray, corruptValue: (list) => list.slice(0, -1) },
  { name: 'lengthened', appliesTo: isNonEmptyArray, corruptValue: (list) => [...list, list[0]] },
  {
    name: 'halved',
    appliesTo: hasLength,
    corruptValue: (list) => list.slice(0, list.length >> 1),
    mayBeValid: true,
  },
  { name: 'zero', appliesTo: isNumber, corruptValue: () => 0, mayBeValid: true },
  { name: 'negative', appliesTo: isNumber, corruptValue: () => -1, mayBeValid: true },
  { name: 'oversized', appliesTo: isNumber, corruptValue: () => 2 ** 31 + 1, mayBeValid: true },
];

/**
 * Yields the path and value of each field below `value`. It visits only the first element of an array, and skips the
 * fields of nested models, which have their own contracts.
 */
function* listFields(value: Untyped, path: Path): Generator<[Path, unknown]> {
  if (typeof value !== 'object' || value === null || (path.length > 0 && value.format)) return;
  for (const key of Array.isArray(value) ? [0].slice(0, value.length) : Object.keys(value)) {
    yield [[...path, key], value[key]];
    yield* listFields(value[key], [...path, key]);
  }
}

function replaceField(parent: Untyped, [key, ...rest]: Path, value: unknown): unknown {
  const copy = Array.isArray(parent) ? [...parent] : { ...parent };
  copy[key] = rest.length > 0 ? replaceField(parent[key], rest, value) : value;
  if (copy[key] === undefined) delete copy[key];
  return copy;
}

/** Yields copies of a saved model, each with one field corrupted in one way. */
export function* generateCorruptedCopies(saved: object) {
  for (const [path, value] of listFields(saved, [])) {
    for (const { name, appliesTo, corruptValue, mayBeValid } of CORRUPTIONS) {
      if (!appliesTo(value, path[path.length - 1])) continue;
      yield {
        field: path.join('.'),
        corruptionName: name,
        mayBeValid,
        json: replaceField(saved, path, corruptValue(value)),
      };
    }
  }
}

/** Yields every saved model in `json`, including nested ones. */
export function* findSavedModels(json: Untyped): Generator<Untyped> {
  if (typeof json !== 'object' || json === null) return;
  if (typeof json.format === 'string') yield json;
  for (const inner of Object.values(json)) yield* findSavedModels(inner);
}
