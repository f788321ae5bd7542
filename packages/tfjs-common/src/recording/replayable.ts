import * as tf from '@tensorflow/tfjs';
import { ensureExclusiveData } from '../kernels/updates';
import type { Recording, RecordingBackend } from './backend';
import { areTracesEqual, type Trace, traceKernels } from './trace';

/** A synchronous function of tensors. Everything that varies between calls must be an input or a variable. */
export type TensorFunction<Inputs extends tf.NamedTensorMap = tf.NamedTensorMap> = (
  inputs: Inputs,
) => tf.Tensor[];

const MAX_RECORDING_COUNT = 4;
/** The first call may create optimizer state and fill caches, so one mismatch between traces is expected. */
const MAX_MISMATCH_COUNT = 3;

/** The state for one combination of input shapes and key. */
interface CacheEntry {
  trace?: Trace;
  recording?: Recording;
  mismatchCount: number;
}

let isTracing = false;

function isRecordingBackend(backend: object): backend is RecordingBackend {
  return 'beginRecording' in backend;
}

/** Gradients, the profiler and an enclosing trace must each observe the individual kernels. */
function isEngineObserved(): boolean {
  const { gradientDepth, profiling } = tf.engine().state;
  return isTracing || gradientDepth > 0 || profiling;
}

function replayRecording({ trace, recording }: CacheEntry, inputs: tf.Tensor[]): tf.Tensor[] | undefined {
  if (!trace || !recording || trace.variables.some((variable) => variable.isDisposed)) return undefined;
  for (const variable of trace.mutatedVariables) ensureExclusiveData(variable);
  return recording.replay(inputs)?.map((output) => tf.engine().makeTensorFromTensorInfo(output));
}

/** A function that is recorded once and then replayed. Create it with {@link createReplayable}. */
export class Replayable<Inputs extends tf.NamedTensorMap = tf.NamedTensorMap> implements Disposable {
  readonly #compute: TensorFunction<Inputs>;
  /** An LRU cache by input signature, least recently used first. */
  readonly #entries = new Map<string, CacheEntry>();
  #backend?: object;

  constructor(compute: TensorFunction<Inputs>) {
    this.#compute = compute;
  }

  /**
   * Calls the function or replays its recording, with the same result.
   * @param inputs Left undisposed.
   * @param key Identifies any host state that changes which kernels the function calls.
   * @returns New tensors that the caller owns.
   */
  run(inputs: Inputs, key = ''): tf.Tensor[] {
    const backend = tf.backend();
    if (backend !== this.#backend) this.dispose();
    this.#backend = backend;
    if (!isRecordingBackend(backend) || isEngineObserved()) return this.#callDirectly(inputs);
    const tensors = Object.values(inputs);
    const signature = Object.entries(inputs).map(([name, { dtype, shape }]) => `${name}:${dtype}[${shape}]`);
    const entry = this.#getEntry(`${key}|${signature}`);
    const replayedOutputs = replayRecording(entry, tensors);
    if (replayedOutputs) return replayedOutputs;
    entry.recording?.dispose();
    entry.recording = undefined;
    const hasAliasedInputs = new Set(tensors.map(({ dataId }) => dataId)).size < tensors.length;
    if (hasAliasedInputs || entry.mismatchCount >= MAX_MISMATCH_COUNT) return this.#callDirectly(inputs);
    return this.#record(backend, entry, inputs);
  }

  /** Frees all recordings. A later {@link run} records again. */
  dispose(): void {
    for (const { recording } of this.#entries.values()) recording?.dispose();
    this.#entries.clear();
  }

  [Symbol.dispose](): void {
    this.dispose();
  }

  /** Results are cloned, so that the caller owns them even if the function returns an input or a variable. */
  #callDirectly(inputs: Inputs): tf.Tensor[] {
    return tf.tidy(() => this.#compute(inputs).map((output) => output.clone()));
  }

  #getEntry(signature: string): CacheEntry {
    const entry = this.#entries.get(signature) ?? { mismatchCount: 0 };
    this.#entries.delete(signature);
    this.#entries.set(signature, entry);
    if (this.#entries.size > MAX_RECORDING_COUNT) {
      const [[oldestSignature, oldest]] = this.#entries;
      oldest.recording?.dispose();
      this.#entries.delete(oldestSignature);
    }
    return entry;
  }

  #record(backend: RecordingBackend, entry: CacheEntry, inputs: Inputs): tf.Tensor[] {
    const tensors = Object.values(inputs);
    const previousTrace = entry.trace;
    const recorder = previousTrace && backend.beginRecording(tensors);
    let result: ReturnType<typeof traceKernels>;
    isTracing = true;
    try {
      result = traceKernels(tensors, () => this.#callDirectly(inputs));
    } catch (error) {
      recorder?.abort();
      throw error;
    } finally {
      isTracing = false;
    }
    const { trace, outputs } = result;
    entry.trace = trace;
    if (!recorder) return outputs;
    if (trace.isPure && areTracesEqual(previousTrace, trace))
      entry.recording = recorder.finish(trace, outputs);
    else recorder.abort();
    entry.mismatchCount = entry.recording ? 0 : entry.mismatchCount + 1;
    return outputs;
  }
}

/**
 * Wraps a function so that a backend can replay its kernels without the per-operation overhead of TensorFlow.js.
 * Replay starts once two consecutive calls with the same input shapes have issued identical kernels. The function is
 * called directly on other backends, and if it reads tensors on the host, assigns variables or draws random numbers.
 * @param compute Runs inside `tf.tidy`. Its side effects on the host are not replayed. It reads the current values of
 * variables, and may update them through the in-place fused kernels.
 */
export function createReplayable<Inputs extends tf.NamedTensorMap>(
  compute: TensorFunction<Inputs>,
): Replayable<Inputs> {
  return new Replayable(compute);
}
