import * as tf from '@tensorflow/tfjs';

/** One kernel call. Tensors are identified by their index in {@link Trace.values}. */
export interface TracedKernel {
  name: string;
  /** Value indices, by input name or as a list, as the kernel received its inputs. */
  inputs: Record<string, number> | number[];
  attributes: tf.NamedAttrMap | undefined;
  outputs: number[];
}

/** The origin of a tensor's data. */
export type ValueSource =
  | { kind: 'input'; inputIndex: number }
  | { kind: 'variable'; variable: tf.Variable }
  /** Created from host data inside the traced function. */
  | { kind: 'constant'; data: tf.backend_util.BackendValues }
  /** Created before the traced function ran. */
  | { kind: 'captured'; tensor: tf.Tensor }
  | { kind: 'computed' };

/** A tensor that a traced kernel read or returned. */
export interface TracedValue {
  shape: number[];
  dtype: tf.DataType;
  source: ValueSource;
}

/** The kernel calls of one execution of a function, in order. */
export interface Trace {
  values: TracedValue[];
  kernels: TracedKernel[];
  /** Value indices of the function's results. */
  outputs: number[];
  /** All variables that a kernel read. */
  variables: tf.Variable[];
  /** The variables passed to a kernel without outputs, which updates them in place. */
  mutatedVariables: tf.Variable[];
  /** False if the function read a tensor on the host, or created or assigned a variable. */
  isPure: boolean;
}

type Engine = ReturnType<typeof tf.engine>;

/** Shadows methods of the TensorFlow.js engine, which has no observer interface, until the result is disposed. */
function overrideEngineMethods(methods: Partial<Engine>): Disposable {
  const engine = Object.assign(tf.engine(), methods);
  return {
    [Symbol.dispose]() {
      for (const name in methods) Reflect.deleteProperty(engine, name);
    },
  };
}

class Tracer {
  readonly values: TracedValue[] = [];
  readonly kernels: TracedKernel[] = [];
  readonly mutatedVariables = new Set<tf.Variable>();
  hasHostRead = false;
  readonly #valueIndices = new Map<tf.Tensor, number>();
  readonly #hostData = new Map<tf.TensorInfo['dataId'], tf.backend_util.BackendValues>();
  /** The gradient tape saves clones of a kernel's inputs and outputs before the kernel call returns. */
  readonly #clonedTensors = new Map<tf.Tensor, tf.Tensor>();
  #isInsideKernel = false;

  addValue(tensor: tf.Tensor, source: ValueSource): number {
    this.#valueIndices.set(tensor, this.values.length);
    return this.values.push({ shape: tensor.shape, dtype: tensor.dtype, source }) - 1;
  }

  getValueIndex(tensor: tf.Tensor): number {
    const original = this.#clonedTensors.get(tensor);
    if (original) return this.getValueIndex(original);
    return this.#valueIndices.get(tensor) ?? this.addValue(tensor, this.#findSource(tensor));
  }

  observeEngine(): Disposable {
    const engine = tf.engine();
    const { runKernel, makeTensor, read, readSync } = engine;
    const observeRead = (dataId: tf.TensorInfo['dataId']) => {
      this.hasHostRead ||= !this.#isInsideKernel && !this.#hostData.has(dataId);
      return dataId;
    };
    return overrideEngineMethods({
      runKernel: <Result extends tf.Tensor | tf.Tensor[]>(...call: Parameters<Engine['runKernel']>) =>
        this.#traceKernel(call, () => runKernel.apply(engine, call)) as Result,
      makeTensor: (data, ...rest) => {
        const tensor = makeTensor.call(engine, data, ...rest);
        this.#hostData.set(tensor.dataId, data.slice() as tf.backend_util.BackendValues);
        return tensor;
      },
      read: (dataId) => read.call(engine, observeRead(dataId)),
      readSync: (dataId) => readSync.call(engine, observeRead(dataId)),
    });
  }

  #findSource(tensor: tf.Tensor): ValueSource {
    if (tensor instanceof tf.Variable) return { kind: 'variable', variable: tensor };
    const data = this.#hostData.get(tensor.dataId);
    return data ? { kind: 'constant', data } : { kind: 'captured', tensor };
  }

  #traceKernel(
    [name, inputs, attributes]: Parameters<Engine['runKernel']>,
    execute: () => tf.Tensor | tf.Tensor[],
  ): tf.Tensor | tf.Tensor[] {
    if (this.#isInsideKernel) {
      const nestedResult = execute();
      if (name === tf.Identity) this.#clonedTensors.set(nestedResult as tf.Tensor, inputs.x);
      return nestedResult;
    }
    let result: tf.Tensor | tf.Tensor[];
    this.#isInsideKernel = true;
    try {
      result = execute();
    } finally {
      this.#isInsideKernel = false;
    }
    const entries = Object.entries(inputs).filter(([, tensor]) => tensor);
    const indexEntries = entries.map(([key, tensor]) => [key, this.getValueIndex(tensor)] as const);
    const outputs = [result].flat().map((tensor) => this.addValue(tensor, { kind: 'computed' }));
    for (const [, tensor] of outputs.length === 0 ? entries : [])
      if (tensor instanceof tf.Variable) this.mutatedVariables.add(tensor);
    this.kernels.push({
      name,
      inputs: Array.isArray(inputs)
        ? indexEntries.map(([, index]) => index)
        : Object.fromEntries(indexEntries),
      attributes,
      outputs,
    });
    return result;
  }
}

/**
 * Runs `execute` once and lists the kernels that it calls.
 * @param inputs The tensors that `execute` reads and that a replay replaces.
 * @returns The trace, and the tensors that `execute` returned.
 */
export function traceKernels(
  inputs: readonly tf.Tensor[],
  execute: () => tf.Tensor[],
): { trace: Trace; outputs: tf.Tensor[] } {
  const listVariables = () => Object.values(tf.engine().registeredVariables);
  const initialDataIds = new Map(listVariables().map((variable) => [variable, variable.dataId]));
  const tracer = new Tracer();
  for (const [inputIndex, input] of inputs.entries()) tracer.addValue(input, { kind: 'input', inputIndex });
  using _observation = tracer.observeEngine();
  const outputs = execute();
  const outputIndices = outputs.map((output) => tracer.getValueIndex(output));
  const hasAssignment = listVariables().some((variable) => initialDataIds.get(variable) !== variable.dataId);
  const trace = {
    values: tracer.values,
    kernels: tracer.kernels,
    outputs: outputIndices,
    variables: tracer.values.flatMap(({ source }) => (source.kind === 'variable' ? [source.variable] : [])),
    mutatedVariables: [...tracer.mutatedVariables],
    isPure: !tracer.hasHostRead && !hasAssignment,
  };
  return { trace, outputs };
}

function areSourcesEqual(first: ValueSource, second: ValueSource): boolean {
  if (first.kind === 'variable' && second.kind === 'variable') return first.variable === second.variable;
  if (first.kind === 'captured' && second.kind === 'captured') return first.tensor === second.tensor;
  if (first.kind === 'constant' && second.kind === 'constant')
    return tf.util.arraysEqual(first.data as Float32Array, second.data as Float32Array);
  return first.kind === second.kind;
}

/** Returns whether two traces call the same kernels with the same attributes, constants and variables. */
export function areTracesEqual(first: Trace, second: Trace): boolean {
  const serializeStructure = ({ kernels, outputs, values }: Trace) =>
    JSON.stringify([kernels, outputs, values.map(({ shape, dtype }) => [shape, dtype])]);
  return (
    serializeStructure(first) === serializeStructure(second) &&
    first.values.every(({ source }, index) => areSourcesEqual(source, second.values[index].source))
  );
}
