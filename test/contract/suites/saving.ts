import { MiError } from '@mi/core';
import { expect, test } from 'vitest';
import { collectNumbers, mutateInPlace } from '../arrays';
import { type Contract, getFittedModel, getModelOutputs } from '../contract';
import { findSavedModels, generateCorruptedCopies } from '../corruption';
import { matchNamedError } from './validation';

const roundTripJson = (value: unknown) => JSON.parse(JSON.stringify(value));

/** Describes the fault in how corrupt JSON is handled, or returns undefined if there is none. */
async function describeFault(
  contract: Contract,
  json: unknown,
  mayLoad: boolean,
): Promise<string | undefined> {
  const { Model } = contract;
  let model: ReturnType<typeof Model.fromJSON>;
  try {
    model = Model.fromJSON(json);
  } catch (error) {
    const isNamed = error instanceof MiError && error.message.startsWith(`${Model.name}.fromJSON: `);
    return isNamed && /INVALID_MODEL|UNSUPPORTED_VERSION/.test(error.code) ? undefined : `throws ${error}`;
  }
  if (!mayLoad) return 'loads';
  return getModelOutputs(contract, model).then(
    (result) => (collectNumbers(result).includes(Number.NaN) ? 'returns NaN' : undefined),
    (error) => (error instanceof MiError ? undefined : `loads, then throws ${error}`),
  );
}

/** Checks that a saved model gives the fitted model's results, or throws a named error. */
export function defineSavingTests(
  contract: Contract,
  { testsCorruption }: { testsCorruption: boolean },
): void {
  const { Model } = contract;

  test('gives identical results after a JSON round trip', async () => {
    const model = getFittedModel(contract);
    const json = roundTripJson(model);
    const restored = Model.fromJSON(json);
    mutateInPlace(json);
    expect(restored.toJSON()).toEqual(model.toJSON());
    expect(await getModelOutputs(contract, restored)).toEqual(await getModelOutputs(contract, model));
  });

  test('throws UNSUPPORTED_VERSION for a newer version of itself or of a nested model', () => {
    const json = roundTripJson(getFittedModel(contract));
    for (const part of findSavedModels(json)) {
      part.version++;
      const cause = new RegExp(`"${part.format}" version ${part.version} .*upgrade`);
      expect(() => Model.fromJSON(json)).toThrow(matchNamedError('UNSUPPORTED_VERSION', cause));
      part.version--;
    }
  });

  test('throws INVALID_MODEL for another format', () => {
    const saved = getFittedModel(contract).toJSON();
    for (const json of [undefined, null, [], JSON.stringify(saved), { ...saved, format: '@mi/other' }]) {
      expect(() => Model.fromJSON(json)).toThrow(matchNamedError('INVALID_MODEL', new RegExp(saved.format)));
    }
    expect(() => Model.fromJSON({ ...saved, extra: 1 })).toThrow(matchNamedError('INVALID_MODEL', /"extra"/));
  });

  if (!testsCorruption) return;
  test('throws a named error, or returns no NaN, for each corrupted field', async () => {
    const faults: string[] = [];
    for (const { field, corruptionName, mayBeValid, json } of generateCorruptedCopies(
      roundTripJson(getFittedModel(contract)),
    )) {
      const fault = await describeFault(
        contract,
        json,
        mayBeValid ?? contract.uncheckedFields?.test(field) ?? false,
      );
      if (fault) faults.push(`${field} ${corruptionName}: ${fault}`);
    }
    expect(faults).toEqual([]);
  });
}
