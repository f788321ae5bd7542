import * as tf from '@tensorflow/tfjs';
import type { KernelDefinition } from '../../runtime/define-kernel';

/** The kernel of `cpu` writes its updates into its input, so it receives a copy. */
export const tensorScatterUpdateKernel: KernelDefinition = {
  kernelName: tf.TensorScatterUpdate,
  kernelFunc({ inputs, backend, attrs }) {
    const cpuBackend = backend as tf.MathBackendCPU;
    const { dataId, shape, dtype } = inputs.tensor as tf.TensorInfo;
    const tensor = cpuBackend.makeTensorInfo(shape, dtype, cpuBackend.readSync(dataId).slice());
    try {
      return tf
        .getKernel(tf.TensorScatterUpdate, 'cpu')
        .kernelFunc({ inputs: { ...inputs, tensor }, backend, attrs });
    } finally {
      cpuBackend.disposeData(tensor.dataId);
    }
  },
};
