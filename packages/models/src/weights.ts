import { checkFinite, type Dense, MiError, rule, toTypedDense } from '@mi/core';
import * as tf from '@tensorflow/tfjs';

/** Arrays by name. */
export type Weights = Map<string, Dense<Float32Array>>;

/** Variables by name. */
export type Variables = Map<string, tf.Variable>;

// An in-place update keeps a variable's dataId, so caches of derived tensors also compare this counter.
const updateCounts = new WeakMap<tf.Variable, number>();

/** Records that `variables` were updated in place. */
export function markUpdated(variables: Iterable<tf.Variable>): void {
  for (const variable of variables) updateCounts.set(variable, (updateCounts.get(variable) ?? 0) + 1);
}

/** Returns a function that tells whether any of `variables` has been assigned or updated since this call. */
export function watchVariables(variables: tf.Variable[]): () => boolean {
  const versions = variables.map((variable) => ({
    variable,
    dataId: variable.dataId,
    count: updateCounts.get(variable),
  }));
  return () =>
    versions.some(
      ({ variable, dataId, count }) => variable.dataId !== dataId || updateCounts.get(variable) !== count,
    );
}

/** Returns the variable behind each layer weight. */
export function toVariables(weights: tf.LayerVariable[]): tf.Variable[] {
  return weights.map((weight) => weight.read() as tf.Variable);
}

/** Returns the names of the nested models of `network` that contain `weight`, outermost first. */
function findEnclosingModelNames(network: tf.LayersModel, weight: tf.LayerVariable): string[] {
  const nestedModel = network.layers
    .filter((layer) => layer instanceof tf.LayersModel)
    .find(({ weights }) => weights.includes(weight));
  return nestedModel ? [nestedModel.name, ...findEnclosingModelNames(nestedModel, weight)] : [];
}

/**
 * Returns a network's variables, named `layer.weight`, as in `backbone.layer1.0.bn1.running_mean`. Layer names are
 * unique only within one model, so a name that occurs twice is prefixed with the names of its nested models.
 */
export function getNamedVariables(network: tf.LayersModel): Variables {
  const getLocalName = ({ originalName }: tf.LayerVariable) => originalName.replaceAll('/', '.');
  const weightsByName = Map.groupBy(new Set(network.weights), getLocalName);
  return new Map(
    [...weightsByName].flatMap(([name, weights]) =>
      weights.map((weight) => {
        const modelNames = weights.length > 1 ? findEnclosingModelNames(network, weight) : [];
        return [[...modelNames, name].join('.'), weight.read() as tf.Variable] as const;
      }),
    ),
  );
}

/** Runs `build`. If it throws, the variables that it created are disposed. */
export function buildWithRollback<Result>(build: () => Result): Result {
  const listVariables = () => Object.values(tf.engine().registeredVariables);
  const existingVariables = new Set(listVariables());
  try {
    return build();
  } catch (error) {
    tf.dispose(listVariables().filter((variable) => !existingVariables.has(variable)));
    throw error;
  }
}

/** Reads the values of each variable. The arrays may belong to the backend, so they must not be modified. */
export async function downloadWeights(variables: ReadonlyMap<string, tf.Tensor>): Promise<Weights> {
  const entries = Array.from(variables, async ([name, variable]) => {
    return [name, { data: await variable.data<'float32'>(), shape: variable.shape.slice() }] as const;
  });
  return new Map(await Promise.all(entries));
}

/** Assigns each variable the array of its name, and takes ownership of it. If any is invalid, nothing changes. */
export function uploadWeights(functionName: string, variables: Variables, weights: Weights): void {
  const assignments = [...variables].map(([name, variable]) => {
    const array = weights.get(name);
    if (array === undefined)
      throw new MiError('SHAPE_MISMATCH', functionName, `the weight "${name}" is missing`);
    if (!tf.util.arraysEqual(array.shape, variable.shape)) {
      const message = `"${name}" must have shape [${variable.shape.join(', ')}], got [${array.shape.join(', ')}]`;
      throw new MiError('SHAPE_MISMATCH', functionName, message);
    }
    checkFinite(functionName, name, array);
    return [variable, array] as const;
  });
  for (const [variable, { data, shape }] of assignments)
    tf.tidy(() => variable.assign(tf.tensor(data, shape)));
}

/**
 * Copies a network's weights.
 *
 * @returns Arrays named `layer.weight`. Filters are [...kernelShape, in, out] and matrices [in, out].
 */
export async function readWeights(network: tf.LayersModel): Promise<Weights> {
  const weights = await downloadWeights(getNamedVariables(network));
  return new Map([...weights].map(([name, { data, shape }]) => [name, { data: data.slice(), shape }]));
}

/**
 * Sets every weight of a network. If it throws, no weight has changed.
 *
 * @param weights Named and shaped as {@link readWeights} returns them. They are copied.
 * @throws `SHAPE_MISMATCH` for a missing weight or one of another shape; `NON_FINITE`; `INVALID_INPUT`.
 */
export function writeWeights(network: tf.LayersModel, weights: Weights): void {
  const functionName = 'writeWeights';
  rule
    .predicate('a Map of arrays by name', (value) => value instanceof Map)
    .check(functionName, 'weights', weights);
  const copies = [...weights].map(([name, array]) => {
    const { data, shape } = toTypedDense(Float32Array, functionName, name, array, {
      rank: [1, 2, 3, 4, 5],
      values: 'any',
    });
    return [name, { data: data.slice(), shape }] as const;
  });
  uploadWeights(functionName, getNamedVariables(network), new Map(copies));
}
