import { MiError, readSaved, rule } from '@mi/core';
import type { EpochReport } from '@mi/models';
import { hasBlobs } from '../store/blobs';
import { encodeJson, tryParseJson } from '../store/cache';
import { createHashRule } from '../store/hash';
import type { Store } from '../store/store';

/** The stored result of a finished run. */
export interface RunResult {
  /** The blob key of the saved `Classifier`. The blob may have been pruned. */
  model: string;
  modelBytes: number;
  parameters: number;
  /** The divisor that calibrates the logits; 1 without validation examples. */
  temperature: number;
  /** The class frequencies that correct the probabilities of a network trained with class weights. */
  priors?: number[];
  /** [validationCount, classCount]. */
  validationLogits: number[][];
  /** The cross-entropy of the calibrated probabilities on the validation examples; 0 if there are none. */
  validationLoss: number;
  bestEpoch: number;
  history: EpochReport[];
}

const ENVELOPE = { format: '@mi/study/run', version: 2 };
/** Version 2 added the optional `priors`. */
const MIGRATIONS = { 1: (fields: Record<string, unknown>) => fields };

const getEntryName = (key: string) => `${key}.run`;

/** Stores the result of the run `key`. */
export function saveResult(store: Store, key: string, result: RunResult): Promise<void> {
  return store.put(getEntryName(key), encodeJson({ ...ENVELOPE, ...result }));
}

/**
 * Reads the result of the run `key`.
 *
 * @returns Undefined if the run has not finished, or if `requireModel` is set and its model has been pruned.
 */
export async function findResult(
  store: Store,
  key: string,
  requireModel: boolean,
): Promise<RunResult | undefined> {
  const bytes = await store.get(getEntryName(key));
  const result = bytes && parseResult(getEntryName(key), bytes);
  return result && (!requireModel || (await hasBlobs(store, [result.model]))) ? result : undefined;
}

/**
 * Parses a stored result of any format version.
 *
 * @param name The entry's name in error messages.
 * @throws `INVALID_FILE` for invalid JSON; `INVALID_MODEL`; `UNSUPPORTED_VERSION`.
 */
export function parseResult(name: string, bytes: Uint8Array): RunResult {
  const json = tryParseJson(bytes);
  if (json === undefined)
    throw new MiError('INVALID_FILE', 'store', `${name} is corrupt; delete it and run again`);
  const rules = {
    model: createHashRule(),
    modelBytes: rule.integer(),
    parameters: rule.integer(),
    temperature: rule.number({ above: 0 }),
    priors: rule.array(rule.number()).optional(),
    validationLogits: rule.array(rule.array(rule.number())),
    validationLoss: rule.number(),
    bestEpoch: rule.integer({ min: 1 }),
    history: rule.array(rule.required<EpochReport>()),
  };
  return readSaved(name, json, ENVELOPE, rules, (result) => result, MIGRATIONS);
}
