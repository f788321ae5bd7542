import { ADAM_HYPERPARAMETER_COUNT, assertAdamGroups, getAdamParameters } from '@mi/tfjs-common';
import { updateAdamParameters } from '../../compute/updates';
import { defineFusedKernel } from '../../runtime/define-kernel';

export const adamWKernel = defineFusedKernel('MiAdamW', (context, inputs, attributes) => {
  const { hyperparameters, guard } = inputs;
  const { groupIndices } = attributes;
  assertAdamGroups(hyperparameters.shape, groupIndices);
  const address = context.getAddress(hyperparameters);
  const rowAddresses = groupIndices.map((index) => address + 4 * ADAM_HYPERPARAMETER_COUNT * index);
  updateAdamParameters(
    context,
    getAdamParameters(inputs, groupIndices.length),
    rowAddresses,
    attributes,
    context.getAddress(guard),
  );
  return [];
});
