import { type Checked, type Envelope, type Rules, readFields, rule } from '@mi/core';
import type { Emissions } from '../emissions/emissions';
import type { HmmParameters } from './parameters';

/** How one model class validates its constructor's parameters and saves them. */
export interface ModelDefinition<Part extends Emissions, Saved extends Envelope, Set extends Rules = Rules> {
  className: string;
  envelope: Envelope;
  createParameterRules(): Set;
  /** Returns the constructor's parameters as plain JSON. */
  serializeParameters(parameters: HmmParameters<Part>): Omit<Saved, keyof Envelope>;
}

/**
 * Validates the fields of a constructor's argument.
 *
 * @throws `INVALID_INPUT` for a missing or unknown field.
 */
export function readParameterFields<Set extends Rules>(
  { className, createParameterRules }: { className: string; createParameterRules(): Set },
  parameters: unknown,
): Checked<Set> {
  const context = { functionName: className, name: 'parameters', code: 'INVALID_INPUT' } as const;
  return readFields(parameters, createParameterRules(), context);
}

/** Returns the rule of the `init` option, which must be an instance of `Model`. */
export function createInitRule<Instance>(className: string, Model: new (parameters: never) => Instance) {
  return rule.predicate<Instance>(`a ${className}`, (value) => value instanceof Model).optional();
}
