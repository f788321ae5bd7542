import { hasFusedKernel, runFusedKernel } from '@mi/tfjs-common';
import * as tf from '@tensorflow/tfjs';
import { type KernelGradient, runDifferentiable } from './gradients';

function createRecurrenceGradient<Name extends 'MiLstm' | 'MiGru'>(name: Name): KernelGradient<Name> {
  return {
    name,
    savedInputs: ['recurrent'],
    savedOutputCount: 2,
    computeGradients(dy, [recurrent, , cache], attributes) {
      const kernelName = name === 'MiLstm' ? 'MiLstmGrad' : 'MiGruGrad';
      const [dGates, dRecurrent, dBias] = runFusedKernel(kernelName, { dy, cache, recurrent }, attributes);
      return { gates: dGates, recurrent: dRecurrent, recurrentBias: dBias };
    },
  };
}

const fusedLstm = /* @__PURE__ */ createRecurrenceGradient('MiLstm');
const fusedGru = /* @__PURE__ */ createRecurrenceGradient('MiGru');

type CellState = [hidden: tf.Tensor, cell: tf.Tensor];

/** Runs `updateState` over time from a zero state, and stacks the hidden states in input order. */
function scanSequence(
  gates: tf.Tensor,
  unitCount: number,
  reverse: boolean,
  updateState: (input: tf.Tensor, state: CellState) => CellState,
): tf.Tensor {
  return tf.tidy(() => {
    // The stock gradient of unstack fails for a single output.
    const timeSteps = gates.shape[1] === 1 ? [tf.squeeze(gates, [1])] : tf.unstack(gates, 1);
    const zeros = tf.zeros([gates.shape[0], unitCount]);
    let state: CellState = [zeros, zeros];
    const hiddenStates = (reverse ? timeSteps.toReversed() : timeSteps).map((input) => {
      state = updateState(input, state);
      return state[0];
    });
    return tf.stack(reverse ? hiddenStates.toReversed() : hiddenStates, 1);
  });
}

/** Runs PyTorch's LSTM. `gates` is the projected input, [batch, time, 4 * units], in the order i, f, g, o. */
export function runLstm(gates: tf.Tensor, recurrent: tf.Tensor, reverse: boolean): tf.Tensor {
  if (hasFusedKernel(fusedLstm.name))
    return runDifferentiable(fusedLstm, { gates, recurrent }, { reverse })[0];
  return scanSequence(gates, recurrent.shape[0], reverse, (projected, [hidden, cell]) => {
    const [input, forget, candidate, output] = tf.split(
      tf.add(projected, tf.matMul(hidden, recurrent)),
      4,
      1,
    );
    const nextCell = tf.add(tf.mul(tf.sigmoid(forget), cell), tf.mul(tf.sigmoid(input), tf.tanh(candidate)));
    return [tf.mul(tf.sigmoid(output), tf.tanh(nextCell)), nextCell];
  });
}

/** Runs PyTorch's GRU. `gates` is the projected input, [batch, time, 3 * units], in the order r, z, n. */
export function runGru(
  gates: tf.Tensor,
  recurrent: tf.Tensor,
  recurrentBias: tf.Tensor,
  reverse: boolean,
): tf.Tensor {
  if (hasFusedKernel(fusedGru.name))
    return runDifferentiable(fusedGru, { gates, recurrent, recurrentBias }, { reverse })[0];
  return scanSequence(gates, recurrent.shape[0], reverse, (projected, [hidden, unusedCell]) => {
    const inputGates = tf.split(projected, 3, 1);
    const hiddenGates = tf.split(tf.add(tf.matMul(hidden, recurrent), recurrentBias), 3, 1);
    const [reset, update] = [0, 1].map((gate) => tf.sigmoid(tf.add(inputGates[gate], hiddenGates[gate])));
    const candidate = tf.tanh(tf.add(inputGates[2], tf.mul(reset, hiddenGates[2])));
    return [tf.add(candidate, tf.mul(update, tf.sub(hidden, candidate))), unusedCell];
  });
}
