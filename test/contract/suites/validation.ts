import { getShape } from '@mi/core';
import { expect, test } from 'vitest';
import { createRaggedCopy, findNonFinite, replaceValue } from '../arrays';
import {
  type Contract,
  fitModel,
  getFitArguments,
  getFittedModel,
  getInput,
  getModelOutputs,
  getQuery,
} from '../contract';

/** Matches a `MiError` that names the function and the cause. */
export function matchNamedError(codes: string, cause: RegExp) {
  return expect.objectContaining({
    name: 'MiError',
    code: expect.stringMatching(`^(${codes})$`),
    message: expect.stringMatching(new RegExp(`^[\\w.()]+: .*(${cause.source})`)),
  });
}

/** Checks that `fit` and the fitted model throw named errors for invalid input. */
export function defineValidationTests(contract: Contract): void {
  const { data, missingValues = [] } = contract;
  const query = getQuery(contract);
  const fitToArray = async (array: unknown) => fitModel(contract, getFitArguments(contract, array));
  const queryModel = async (array: unknown) =>
    getModelOutputs(contract, getFittedModel(contract), getInput(contract, array));

  test.each([Infinity, Number.NaN].filter((value) => !missingValues.includes(value)))(
    'throws NON_FINITE for %d',
    async (value) => {
      const expected = matchNamedError('NON_FINITE', new RegExp(`${value}`));
      await expect(fitToArray(replaceValue(data, value))).rejects.toEqual(expected);
      await expect(queryModel(replaceValue(query, value))).rejects.toEqual(expected);
    },
  );

  test.each(missingValues)('treats %d as missing', async (value) => {
    const model = await fitToArray(replaceValue(data, value));
    const result = await getModelOutputs(contract, model, getInput(contract, replaceValue(query, value)));
    expect(findNonFinite([model.toJSON(), result])).toEqual([]);
  });

  test('throws for empty training data, and returns no NaN for an empty query', async () => {
    const expected = matchNamedError('INSUFFICIENT_DATA|SHAPE_MISMATCH|INVALID_INPUT', /./);
    await expect(fitToArray([])).rejects.toEqual(expected);
    await queryModel([]).then(
      (result) => expect(findNonFinite(result)).toEqual([]),
      (error) => expect(error).toEqual(expected),
    );
  });

  // Sequences of symbols may differ in length.
  if (getShape(query).length > 1) {
    test('throws for ragged arrays', async () => {
      const expected = matchNamedError(
        'SHAPE_MISMATCH|INVALID_INPUT',
        /shape|length|samples|frames|dimensions/,
      );
      await expect(fitToArray(createRaggedCopy(data))).rejects.toEqual(expected);
      await expect(queryModel(createRaggedCopy(query))).rejects.toEqual(expected);
    });
  }

  test('throws for arguments that are not arrays', async () => {
    const args = getFitArguments(contract);
    const expected = matchNamedError('SHAPE_MISMATCH|INVALID_INPUT', /./);
    for (const value of [null, 7, {}]) {
      for (const index of args.keys())
        expect(() => fitModel(contract, args.with(index, value))).toThrow(expected);
      await expect(getModelOutputs(contract, getFittedModel(contract), value)).rejects.toEqual(expected);
    }
  });

  if (contract.options) {
    test('throws UNKNOWN_OPTION for an unknown option', () => {
      expect(() => fitModel(contract, undefined, { unknownKey: 1 })).toThrow(
        matchNamedError('UNKNOWN_OPTION', /"unknownKey"/),
      );
    });
  }
}
