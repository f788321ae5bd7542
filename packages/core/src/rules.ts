import { isList } from './arrays';
import { describeValue, type ErrorCode, MiError } from './errors';

/** Identifies the value being validated, for error messages. */
export interface ValidationContext {
  functionName: string;
  name: string;
  code: ErrorCode;
}

/** Checks one value: an option, an argument or a field of a saved model. */
export class Rule<Value> {
  constructor(readonly read: (value: unknown, context: ValidationContext) => Value) {}

  /** Returns a copy of this rule that returns `fallback` for `undefined`. */
  default(fallback: Value): Rule<Value> {
    return new Rule((value, context) => (value === undefined ? fallback : this.read(value, context)));
  }

  /** Returns a copy of this rule that accepts `undefined`. */
  optional(): Rule<Value | undefined> {
    return new Rule((value, context) => (value === undefined ? undefined : this.read(value, context)));
  }

  /** Checks the positional argument `name` of `functionName`. */
  check(functionName: string, name: string, value: unknown): Value {
    return this.read(value, { functionName, name, code: 'INVALID_INPUT' });
  }
}

/** One rule per field of an object. */
export type Rules = Record<string, Rule<unknown>>;

/** The values that a set of rules returns, with defaults filled in. */
export type Checked<Set extends Rules> = { [Key in keyof Set]: ReturnType<Set[Key]['read']> };

/** The limits of a number. `min` and `max` are inclusive; `above` and `below` are exclusive. */
export interface Bounds {
  min?: number;
  max?: number;
  above?: number;
  below?: number;
}

function createPredicateRule<Value>(expected: string, isValid: (value: unknown) => boolean): Rule<Value> {
  return new Rule((value, { functionName, name, code }) => {
    if (isValid(value)) return value as Value;
    throw new MiError(code, functionName, `${name} must be ${expected}, got ${describeValue(value)}`);
  });
}

function createBoundedRule(kind: string, isKind: (value: unknown) => boolean, bounds: Bounds): Rule<number> {
  const { min = -Infinity, max = Infinity, above = -Infinity, below = Infinity } = bounds;
  const limits = Object.entries({ 'at least': min, above, 'at most': max, below })
    .filter(([, limit]) => Number.isFinite(limit))
    .map(([description, limit]) => `${description} ${limit}`);
  const isWithinBounds = (value: number) => value >= min && value > above && value <= max && value < below;
  const expected = limits.length > 0 ? `${kind} that is ${limits.join(' and ')}` : kind;
  return createPredicateRule(expected, (value) => isKind(value) && isWithinBounds(value as number));
}

const objectRule = /* @__PURE__ */ createPredicateRule<Record<string, unknown>>(
  'an object',
  (value) => typeof value === 'object' && value !== null && !isList(value),
);
const listRule = /* @__PURE__ */ createPredicateRule<ArrayLike<unknown>>('an array', isList);

/** Checks an object's fields, whose names in messages start with `prefix`. An unknown key throws. */
export function readFields<Set extends Rules>(
  value: unknown,
  rules: Set,
  context: ValidationContext,
  prefix = '',
): Checked<Set> {
  const { functionName, code } = context;
  const fields = objectRule.read(value, context);
  for (const key of Object.keys(fields)) {
    if (Object.hasOwn(rules, key)) continue;
    const [unknownCode, noun] =
      code === 'INVALID_OPTION' ? (['UNKNOWN_OPTION', 'option'] as const) : [code, 'field'];
    const knownKeys = Object.keys(rules).join(', ') || 'none';
    throw new MiError(
      unknownCode,
      functionName,
      `unknown ${noun} ${describeValue(prefix + key)}; known ${noun}s: ${knownKeys}`,
    );
  }
  const checked: Record<string, unknown> = {};
  for (const key in rules)
    checked[key] = rules[key].read(fields[key], { functionName, code, name: prefix + key });
  return checked as Checked<Set>;
}

/**
 * Checks the options of `functionName` and fills in their defaults.
 *
 * @throws `INVALID_OPTION` for a value that its rule rejects; `UNKNOWN_OPTION` for a key without a rule.
 */
export function readOptions<Set extends Rules>(
  functionName: string,
  options: unknown,
  rules: Set,
): Checked<Set> {
  return readFields(options ?? {}, rules, { functionName, name: 'options', code: 'INVALID_OPTION' });
}

/** Builders of {@link Rule}s. */
export const rule = {
  /** Any predicate, with the description that follows "must be" in its message. */
  predicate: createPredicateRule,
  number: (bounds: Bounds = {}) => createBoundedRule('a finite number', Number.isFinite, bounds),
  integer: (bounds: Bounds = {}) => createBoundedRule('an integer', Number.isSafeInteger, bounds),
  boolean: () => createPredicateRule<boolean>('true or false', (value) => typeof value === 'boolean'),
  string: () => createPredicateRule<string>('a string', (value) => typeof value === 'string'),
  oneOf: <const Value>(choices: readonly Value[]) =>
    createPredicateRule<Value>(`one of ${choices.map(describeValue).join(', ')}`, (value) =>
      choices.includes(value as Value),
    ),
  callback: <Callback>() =>
    createPredicateRule<Callback>('a function', (value) => typeof value === 'function'),
  signal: () => createPredicateRule<AbortSignal>('an AbortSignal', (value) => value instanceof AbortSignal),
  /** A value that must be present, and that the caller checks further, as with `toDense`. */
  required: <Value = unknown>() =>
    createPredicateRule<Value>('defined', (value) => value !== undefined && value !== null),
  /** An object with any fields. */
  record: () => objectRule,
  array: <Item>(item: Rule<Item>) =>
    new Rule((value, context) =>
      Array.from(listRule.read(value, context), (entry, index) =>
        item.read(entry, { ...context, name: `${context.name}[${index}]` }),
      ),
    ),
  object: <Set extends Rules>(rules: Set) =>
    new Rule((value, context) => readFields(value, rules, context, `${context.name}.`)),
};
