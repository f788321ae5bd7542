import { expect, test } from 'vitest';
import { LIST_LAYOUTS, mutateInPlace, STRIDED_LAYOUTS } from '../arrays';
import {
  type Contract,
  fitModel,
  getFitArguments,
  getFittedModel,
  getInput,
  getModelOutputs,
  getQuery,
  type Untyped,
} from '../contract';

function listPublicMembers(model: object): string[] {
  const names = Object.keys(model);
  for (
    let prototype = Object.getPrototypeOf(model);
    prototype !== Object.prototype;
    prototype = Object.getPrototypeOf(prototype)
  ) {
    const members = Object.entries(Object.getOwnPropertyDescriptors(prototype));
    names.push(...members.filter(([, { get }]) => get).map(([name]) => name));
  }
  return names;
}

/** Checks that a model depends only on its input values and its seed, and shares no memory with its caller. */
export function defineFittingTests(contract: Contract): void {
  test('fit is deterministic for a seed', () => {
    const saved = getFittedModel(contract).toJSON();
    expect(fitModel(contract).toJSON()).toEqual(saved);
    if (contract.options?.seed)
      expect(fitModel(contract, undefined, { seed: 2 }).toJSON()).not.toEqual(saved);
  });

  test('accepts every array layout without mutating it', async () => {
    const model = getFittedModel(contract);
    const expected = [model.toJSON(), await getModelOutputs(contract, model)];
    const layouts = { nested: structuredClone, ...LIST_LAYOUTS, ...(!contract.listsOnly && STRIDED_LAYOUTS) };
    for (const [name, applyLayout] of Object.entries(layouts)) {
      const createArguments = () => ({
        args: getFitArguments(contract, applyLayout(contract.data)),
        input: getInput(contract, applyLayout(getQuery(contract))),
      });
      const { args, input } = createArguments();
      expect(
        [fitModel(contract, args).toJSON(), await getModelOutputs(contract, model, input)],
        name,
      ).toEqual(expected);
      expect(JSON.stringify({ args, input }), name).toBe(JSON.stringify(createArguments()));
    }
  });

  test('shares no memory with inputs or results', async () => {
    const applyLayout = contract.listsOnly
      ? LIST_LAYOUTS['Float64Array rows']
      : STRIDED_LAYOUTS['data and shape alone'];
    const args = getFitArguments(contract, applyLayout(contract.data));
    const options = structuredClone(contract.options);
    const input = getInput(contract, applyLayout(getQuery(contract)));
    const model = fitModel(contract, args, options);
    const [first, second] = [
      await getModelOutputs(contract, model, input),
      await getModelOutputs(contract, model, input),
    ];
    const snapshot = JSON.stringify([model, first]);

    mutateInPlace([args, options, input, second, model.toJSON()]);
    expect(JSON.stringify([model, first])).toBe(snapshot);
    expect(JSON.stringify([model, await getModelOutputs(contract, model)])).toBe(snapshot);
  });

  test('exposes no mutable state', () => {
    const model = fitModel(contract);
    const isData = (value: Untyped) => Array.isArray(value) || value?.shape || value?.constructor === Object;
    const exposed = listPublicMembers(model).filter((name) => {
      const snapshot = JSON.stringify(model);
      if (isData(model[name]) && !model[name][0]?.toJSON) mutateInPlace(model[name]);
      return JSON.stringify(model) !== snapshot;
    });
    expect(exposed).toEqual([]);
  });
}
