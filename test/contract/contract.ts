import type { Envelope } from '@mi/core';

export type Nested = number[] | Nested[];

/** The contracts cover models of many types, and the suites pass them deliberately mistyped inputs. */
export type Untyped = any;

export interface Model {
  toJSON(): Envelope;
}

/** How to drive a model's `stream()` over the steps of its query: frames, samples or video frames. */
export interface StreamContract {
  /** The query's steps. By default, its rows. */
  getSteps?(query: Untyped): unknown[];
  /** By default, `model.stream()`. */
  openStream?(model: Untyped): Untyped;
  /** Pushes some steps, in one call if the stream takes chunks, and lists the outputs. */
  pushSteps(stream: Untyped, steps: Untyped[]): unknown[] | Promise<unknown[]>;
  /** The last output, from the one-shot call. */
  computeLastOutput(model: Untyped, input: Untyped): unknown;
}

/** Describes how the suites fit and query one model. */
export interface Contract {
  /** The exported class. */
  Model: {
    name: string;
    prototype: object;
    fromJSON(json: unknown): Model;
    fit?(...args: Untyped[]): Model;
  };
  /** Distinguishes two contracts of one class. */
  variant?: string;
  /** The array to fit to. The suite also passes it in other layouts, and with invalid values. */
  data: Nested;
  /** The arguments of `fit` that come before the options. By default, the array alone. */
  createArguments?(data: Untyped): unknown[];
  /** Omitted where `fit` takes none. With a `seed`, another seed must give another model. */
  options?: Record<string, unknown>;
  /** Replaces `fit` in a class that has none. */
  createModel?(...args: Untyped[]): Model;
  /** The array to predict on. By default, `data`. */
  query?: Nested;
  /** Wraps the query in the model's input type, such as a recording. By default, the identity. */
  createInput?(query: Untyped): unknown;
  /** All of the model's outputs for an input. */
  computeOutputs(model: Untyped, input: Untyped): unknown;
  stream?: StreamContract;
  /** The values that encode a missing value, and so are accepted. */
  missingValues?: readonly number[];
  /** The calls take plain and typed arrays by design, and no strided ones. */
  listsOnly?: true;
  /** The saved fields that are optional or free in form, so that their corruption need not be detected. */
  uncheckedFields?: RegExp;
}

/** Returns the arguments of `fit` before the options, by default for a copy of the contract's data. */
export function getFitArguments(
  contract: Contract,
  data: unknown = structuredClone(contract.data),
): unknown[] {
  return contract.createArguments?.(data) ?? [data];
}

/** Fits a new model. `options` override the contract's. */
export function fitModel(contract: Contract, args = getFitArguments(contract), options?: object): Untyped {
  const { Model, createModel = Model.fit } = contract;
  return createModel?.call(Model, ...args, { ...contract.options, ...options });
}

const models = new Map<Contract, Model>();

/** Returns a cached fitted model. The tests share it, so they must not mutate it. */
export function getFittedModel(contract: Contract): Untyped {
  if (!models.has(contract)) models.set(contract, fitModel(contract));
  return models.get(contract);
}

/** Returns a copy of the array to predict on. */
export function getQuery({ query, data }: Contract): Nested {
  return structuredClone(query ?? data);
}

/** Converts `query` to the model's input type. */
export function getInput(contract: Contract, query: unknown = getQuery(contract)): unknown {
  return contract.createInput ? contract.createInput(query) : query;
}

/** Resolves to all outputs of `model` for `input`. A synchronous error becomes a rejection. */
export async function getModelOutputs(
  contract: Contract,
  model: Model,
  input = getInput(contract),
): Promise<unknown> {
  return contract.computeOutputs(model, input);
}
