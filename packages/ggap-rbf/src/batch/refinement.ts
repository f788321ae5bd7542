import { clamp, range } from '@mi/core';
import type { Neurons, Rows } from '../layer/neurons';
import { refitOutputWeights } from './least-squares';

// Resilient propagation (Riedmiller and Braun, 1993) with its usual factors. It needs no learning rate.
const [STEP_INCREASE, STEP_DECREASE] = [1.2, 0.5];
// Center steps are fractions of the neuron's width; width steps apply to its logarithm.
const [INITIAL_STEP, MAX_STEP] = [0.02, 0.2];
const [MIN_WIDTH, MAX_WIDTH] = [1e-4, 1e3];

/**
 * Optimizes all centers and widths together, which the nearest-neuron update cannot do. The output weights
 * are solved again after each step (variable projection).
 */
export class Refinement {
  readonly #steps: Float64Array;
  readonly #previousSigns: Int8Array;
  readonly #design: Float64Array;

  constructor(
    public neurons: Neurons,
    readonly rows: Rows,
    readonly ridge: number,
  ) {
    this.#steps = new Float64Array(neurons.size * (neurons.featureCount + 1)).fill(INITIAL_STEP);
    this.#previousSigns = new Int8Array(this.#steps.length);
    this.#design = neurons.allocateDesignMatrix(rows);
    neurons.computeGram(rows, this.#design);
  }

  /** Replaces `neurons` by those of the next iteration. */
  step(): void {
    const { neurons, rows, ridge } = this;
    const { featureCount, size } = neurons;
    const directions = neurons.computeDescentDirections(rows, this.#design);
    const updated = neurons.select(range(size));
    for (let neuron = 0, offset = 0; neuron < size; neuron++) {
      const width = neurons.get(neuron, featureCount);
      for (let index = 0; index < featureCount; index++, offset++) {
        const centerUpdate =
          (this.#computeUpdate(offset, directions[offset]) * width) / Math.sqrt(featureCount);
        updated.set(neuron, index, neurons.get(neuron, index) + centerUpdate);
      }
      updated.set(
        neuron,
        featureCount,
        clamp(width * Math.exp(this.#computeUpdate(offset, directions[offset])), MIN_WIDTH, MAX_WIDTH),
      );
      offset++;
    }
    this.neurons = refitOutputWeights(updated, updated.computeGram(rows, this.#design), ridge, size);
  }

  /** Returns one parameter's update. Its step grows while the sign is constant, and is skipped after a sign change. */
  #computeUpdate(offset: number, direction: number): number {
    const agreement = this.#previousSigns[offset] * direction;
    if (agreement !== 0)
      this.#steps[offset] = Math.min(
        this.#steps[offset] * (agreement > 0 ? STEP_INCREASE : STEP_DECREASE),
        MAX_STEP,
      );
    this.#previousSigns[offset] = agreement < 0 ? 0 : Math.sign(direction);
    return this.#previousSigns[offset] * this.#steps[offset];
  }
}
