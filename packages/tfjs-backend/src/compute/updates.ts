// The jobs that may write their results in place.
import type { AdamParameter, BlendCoefficients } from '@mi/tfjs-common';
import type * as tf from '@tensorflow/tfjs';
import { writeAdamArguments, writeAdamTensors, writeBlendArguments } from '../generated/kernels';
import type { KernelContext } from '../runtime/kernel-context';
import type { Address } from '../runtime/tensor-data';
import { createVectorWorkload } from './elementwise';

const ADAM_CYCLES_PER_WEIGHT = 2;

/**
 * Updates all `parameters` in place, in one job.
 * @param hyperparameterAddresses For each parameter, the address of its row of `computeAdamHyperparameters`.
 * @param guardAddress The address of a scalar that cancels the update unless it is finite, or 0.
 * @throws SHAPE_MISMATCH if the tensors of a parameter differ in shape; nothing is updated then.
 */
export function updateAdamParameters(
  context: KernelContext,
  parameters: AdamParameter<tf.TensorInfo>[],
  hyperparameterAddresses: Address[],
  { beta1, beta2 }: { beta1: number; beta2: number },
  guardAddress = 0,
): void {
  const workload = { itemCount: 0, cycleCount: 0 };
  const listAddress = parameters.reduceRight(
    (next, { value, firstMoment, secondMoment, gradient }, index) => {
      context.assertShapes({ firstMoment, secondMoment, gradient }, value.shape);
      const { itemCount, cycleCount } = createVectorWorkload(value.shape, ADAM_CYCLES_PER_WEIGHT);
      workload.itemCount += itemCount;
      workload.cycleCount += cycleCount;
      return writeAdamTensors(context.arena, {
        value: context.getWritableAddress(value),
        firstMoment: context.getWritableAddress(firstMoment),
        secondMoment: context.getWritableAddress(secondMoment),
        gradient: context.getAddress(gradient),
        hyperparameters: hyperparameterAddresses[index],
        itemCount,
        next,
      });
    },
    0,
  );
  const args = {
    parameters: listAddress,
    firstMomentRate: 1 - beta1,
    secondMomentRate: 1 - beta2,
    guardAddress,
  };
  context.runJob(context.exports.updateAdam, workload, writeAdamArguments(context.arena, args));
}

/**
 * Writes `oldWeight * a + newWeight * b` to `y`, which may be the address of `a`.
 * @param guardAddress The address of a scalar that cancels the write unless it is finite, or 0.
 */
export function blendTensors(
  context: KernelContext,
  a: tf.TensorInfo,
  b: tf.TensorInfo,
  { oldWeight, newWeight }: BlendCoefficients,
  y: Address,
  guardAddress = 0,
): void {
  const args = {
    a: context.getAddress(a),
    aWeight: oldWeight,
    b: context.getAddress(b),
    bWeight: newWeight,
    y,
    guardAddress,
  };
  context.runJob(
    context.exports.blendVectors,
    createVectorWorkload(a.shape),
    writeBlendArguments(context.arena, args),
  );
}
