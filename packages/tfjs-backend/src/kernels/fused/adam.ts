import { computeAdamHyperparameters } from '@mi/tfjs-common';
import type * as tf from '@tensorflow/tfjs';
import { UnaryOperation } from '../../../assembly/operations';
import { applyUnary } from '../../compute/elementwise';
import { updateAdamParameters } from '../../compute/updates';
import { defineFusedKernel } from '../../runtime/define-kernel';
import type { KernelContext } from '../../runtime/kernel-context';

/**
 * Returns whether an input may be updated in place: not if it is shared, nor while recording, since a replay would
 * update it again.
 */
function isOverwritable({ backend }: KernelContext, { dataId }: tf.TensorInfo): boolean {
  return backend.refCount(dataId) === 1 && backend.tensorHeap.executor.activeTape === undefined;
}

export const adamKernel = defineFusedKernel('MiAdam', (context, inputs, attributes) => {
  const [value, firstMoment, secondMoment] = [inputs.value, inputs.firstMoment, inputs.secondMoment].map(
    (tensor) =>
      isOverwritable(context, tensor)
        ? context.createAlias(tensor)
        : applyUnary(context, UnaryOperation.Scale, tensor, 1),
  );
  const hyperparametersAddress = context.writeFloats(computeAdamHyperparameters(attributes, [attributes]));
  updateAdamParameters(
    context,
    [{ value, firstMoment, secondMoment, gradient: inputs.gradient }],
    [hyperparametersAddress],
    attributes,
  );
  return [value, firstMoment, secondMoment];
});
