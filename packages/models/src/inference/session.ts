import { createReplayable, type Replayable } from '@mi/tfjs-common';
import * as tf from '@tensorflow/tfjs';
import type { ConstantCache } from '../layers/base';
import { isBuiltInLayer } from '../layers/register';
import { toVariables, watchVariables } from '../weights';
import { compileProgram } from './program';

/** The folded weights and recorded programs of one network. They are rebuilt after its weights change. */
class InferenceCache {
  sessionCount = 0;
  readonly #network: tf.LayersModel;
  readonly #constants = new Map<object, tf.Tensor[]>();
  readonly #programs = new Map<string, Replayable>();
  #isStale = () => true;

  constructor(network: tf.LayersModel) {
    this.#network = network;
    // A layers model has no disposal event, and its owner may dispose it without knowing of this cache.
    const disposeNetwork = network.dispose.bind(network);
    network.dispose = () => {
      this.clear();
      return disposeNetwork();
    };
  }

  run(input: tf.Tensor, start: tf.SymbolicTensor, outputs: tf.SymbolicTensor[]): tf.Tensor[] {
    if (this.#isStale()) {
      this.clear();
      const backend = tf.backend();
      const hasChanged = watchVariables(toVariables(this.#network.weights));
      this.#isStale = () => tf.backend() !== backend || hasChanged();
    }
    const key = [start, ...outputs].map(({ id }) => id).join();
    const program = this.#programs.get(key);
    if (program) return program.run({ input });
    const forwardPass = compileProgram(this.#network, start, outputs, this.#getConstants);
    if (isBuiltInLayer(this.#network))
      this.#programs.set(
        key,
        createReplayable((inputs) => forwardPass(inputs.input)),
      );
    // The first call computes the constants, so its trace would match no later one.
    return tf.tidy(() => forwardPass(input).map((output) => output.clone()));
  }

  clear(): void {
    for (const program of this.#programs.values()) program.dispose();
    this.#programs.clear();
    tf.dispose([...this.#constants.values()]);
    this.#constants.clear();
    this.#isStale = () => true;
  }

  readonly #getConstants: ConstantCache = (key, compute) => {
    const constants = this.#constants.get(key) ?? tf.tidy(compute).map(tf.keep);
    this.#constants.set(key, constants);
    return constants;
  };
}

const cachesByNetwork = new WeakMap<tf.LayersModel, InferenceCache>();

/** Runs a network in inference mode. A network's sessions share one cache, which is freed when the last one closes. */
export class InferenceSession implements Disposable {
  readonly #cache: InferenceCache;
  #isOpen = false;

  constructor(readonly network: tf.LayersModel) {
    this.#cache = cachesByNetwork.get(network) ?? new InferenceCache(network);
    cachesByNetwork.set(network, this.#cache);
  }

  /**
   * Computes `outputs` and reads them. The work is submitted synchronously, so `input` may be disposed at once.
   *
   * @param input The value of `start`, which is the network's input by default.
   */
  async run(
    input: tf.Tensor,
    outputs: tf.SymbolicTensor[],
    start = this.network.inputs[0],
  ): Promise<{ data: Float32Array; shape: number[] }[]> {
    if (!this.#isOpen) this.#cache.sessionCount++;
    this.#isOpen = true;
    const tensors = this.#cache.run(input, start, outputs);
    try {
      return await Promise.all(
        tensors.map(async (tensor) => ({ data: await tensor.data<'float32'>(), shape: tensor.shape })),
      );
    } finally {
      tf.dispose(tensors);
    }
  }

  /** Closes the session. A later {@link InferenceSession.run} reopens it. */
  [Symbol.dispose](): void {
    if (this.#isOpen && --this.#cache.sessionCount === 0) this.#cache.clear();
    this.#isOpen = false;
  }
}
