import { expect, test } from 'vitest';
import { collectNumbers, findNonFinite, replaceValue } from '../arrays';
import {
  type Contract,
  getFittedModel,
  getInput,
  getQuery,
  type StreamContract,
  type Untyped,
} from '../contract';
import { matchNamedError } from './validation';

/** The lengths of the chunks, repeated until the steps run out. */
const CHUNKINGS = [[1], [2, 0, 7], [0, 31, 1, 64]];

/** Checks that a stream gives the one-shot result for any chunking. */
export function defineStreamingTests(contract: Contract, stream: StreamContract): void {
  const {
    getSteps = (query) => query,
    openStream = (model) => model.stream(),
    pushSteps,
    computeLastOutput,
  } = stream;
  const steps = getSteps(getQuery(contract));

  async function pushInChunks(activeStream: Untyped, lengths: number[]): Promise<unknown[]> {
    const outputs: unknown[] = [];
    for (let start = 0, chunkIndex = 0; start < steps.length; chunkIndex++) {
      const end = start + lengths[chunkIndex % lengths.length];
      outputs.push(...(await pushSteps(activeStream, steps.slice(start, end))));
      start = end;
    }
    return outputs;
  }

  test('a stream gives the one-shot result for any chunk lengths', async () => {
    const model = getFittedModel(contract);
    const singlePushOutputs = await pushSteps(openStream(model), steps);
    const expected = collectNumbers(await computeLastOutput(model, getInput(contract)));
    expect(expected).not.toEqual([]);
    expect(collectNumbers(singlePushOutputs.at(-1))).toEqual(
      expected.map((value) => expect.closeTo(value, 5)),
    );
    for (const lengths of CHUNKINGS)
      expect(await pushInChunks(openStream(model), lengths)).toEqual(singlePushOutputs);
  });

  test('a stream restarts on reset, independently of other streams', async () => {
    const model = getFittedModel(contract);
    const [first, second] = [openStream(model), openStream(model)];
    const singlePushOutputs = await pushSteps(first, steps);
    first.reset();
    const halfLength = steps.length >> 1;
    const firstHalfOutputs = await pushSteps(first, steps.slice(0, halfLength));
    expect(await pushSteps(second, steps)).toEqual(singlePushOutputs);
    expect([...firstHalfOutputs, ...(await pushSteps(first, steps.slice(halfLength)))]).toEqual(
      singlePushOutputs,
    );
  });

  test('a stream throws for Infinity, or treats it as missing', async () => {
    const invalidSteps = getSteps(replaceValue(getQuery(contract), Infinity));
    const pushInvalidSteps = async () => pushSteps(openStream(getFittedModel(contract)), invalidSteps);
    await pushInvalidSteps().then(
      (outputs) => expect(findNonFinite(outputs)).toEqual([]),
      (error) => expect(error).toEqual(matchNamedError('NON_FINITE', /Infinity/)),
    );
  });
}
