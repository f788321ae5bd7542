import { type AdamGroup, computeAdamHyperparameters } from '@mi/tfjs-common';
import * as tf from '@tensorflow/tfjs';
import { updateParameters } from '../ops/updates';
import type { Variables } from '../weights';

// PyTorch's defaults.
const BETAS = { beta1: 0.9, beta2: 0.999 };
const EPSILON = 1e-8;

interface Moments {
  firstMoment: tf.Variable;
  secondMoment: tf.Variable;
}

/** A variable to update. */
export interface Parameter {
  value: tf.Variable;
  gradient: tf.Tensor;
  /** Its row index in the tensor from {@link Adam.createHyperparameters}. */
  groupIndex: number;
}

function createMoments(variable: tf.Variable): Moments {
  const createZeros = () => tf.tidy(() => tf.variable(tf.zerosLike(variable), false));
  return { firstMoment: createZeros(), secondMoment: createZeros() };
}

/** Adam and AdamW as PyTorch computes them, with state that can be saved. */
export class Adam {
  /** The number of completed updates. The caller increments it, since a guard may cancel an update. */
  stepCount = 0;
  readonly #moments = new Map<tf.Variable, Moments>();

  /** Returns the [groupCount, 4] hyperparameters of the next update. */
  createHyperparameters(groups: AdamGroup[]): tf.Tensor {
    const values = computeAdamHyperparameters(
      { ...BETAS, epsilon: EPSILON, step: this.stepCount + 1 },
      groups,
    );
    return tf.tensor(values, [groups.length, values.length / groups.length]);
  }

  /** Updates all parameters, unless the scalar `guard` is NaN or infinite. */
  update(parameters: Parameter[], inputs: { hyperparameters: tf.Tensor; guard: tf.Tensor }): void {
    updateParameters(
      parameters.map(({ value, gradient }) => ({ value, gradient, ...this.getMoments(value) })),
      inputs,
      { ...BETAS, groupIndices: parameters.map(({ groupIndex }) => groupIndex) },
    );
  }

  /** Returns the moments of `variable`, which start at zero. */
  getMoments(variable: tf.Variable): Moments {
    return this.#moments.getOrInsertComputed(variable, createMoments);
  }

  /** Returns the moments of `variables`, named by index. */
  getState(variables: tf.Variable[]): Variables {
    return new Map(
      variables.flatMap((variable, index) =>
        Object.entries(this.getMoments(variable)).map(
          ([name, moment]) => [`${name}.${index}`, moment] as const,
        ),
      ),
    );
  }

  dispose(): void {
    for (const { firstMoment, secondMoment } of this.#moments.values())
      tf.dispose([firstMoment, secondMoment]);
    this.#moments.clear();
  }
}
