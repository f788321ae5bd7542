import * as tf from '@tensorflow/tfjs';
import { adamKernel } from './kernels/fused/adam';
import { adamWKernel } from './kernels/fused/adam-w';
import { attentionKernel } from './kernels/fused/attention';
import { attentionGradKernel } from './kernels/fused/attention-grad';
import { batchNormKernel } from './kernels/fused/batch-norm';
import { batchNormGradKernel } from './kernels/fused/batch-norm-grad';
import { blendKernel } from './kernels/fused/blend';
import { convKernel } from './kernels/fused/conv';
import { convGradKernel } from './kernels/fused/conv-grad';
import { dropoutKernel } from './kernels/fused/dropout';
import { gruKernel } from './kernels/fused/gru';
import { gruGradKernel } from './kernels/fused/gru-grad';
import { layerNormKernel } from './kernels/fused/layer-norm';
import { layerNormGradKernel } from './kernels/fused/layer-norm-grad';
import { lstmKernel } from './kernels/fused/lstm';
import { lstmGradKernel } from './kernels/fused/lstm-grad';
import { maxPoolKernel } from './kernels/fused/max-pool';
import { maxPoolGradKernel } from './kernels/fused/max-pool-grad';
import { sampleClipsKernel } from './kernels/fused/sample-clips';
import { updateStatisticsKernel } from './kernels/fused/update-statistics';
import { addNKernel } from './kernels/stock/add-n';
import { batchMatMulKernel } from './kernels/stock/batch-mat-mul';
import { binaryKernels } from './kernels/stock/binary';
import { castKernel } from './kernels/stock/cast';
import { concatKernel } from './kernels/stock/concat';
import { conv2dKernel } from './kernels/stock/conv2d';
import { conv2dBackpropFilterKernel } from './kernels/stock/conv2d-backprop-filter';
import { conv2dBackpropInputKernel } from './kernels/stock/conv2d-backprop-input';
import { conv3dKernel } from './kernels/stock/conv3d';
import { conv3dBackpropFilterKernel } from './kernels/stock/conv3d-backprop-filter';
import { conv3dBackpropInputKernel } from './kernels/stock/conv3d-backprop-input';
import { depthwiseConv2dKernel } from './kernels/stock/depthwise-conv2d';
import { depthwiseConv2dBackpropFilterKernel } from './kernels/stock/depthwise-conv2d-backprop-filter';
import { depthwiseConv2dBackpropInputKernel } from './kernels/stock/depthwise-conv2d-backprop-input';
import { fusedBatchNormKernel } from './kernels/stock/fused-batch-norm';
import { fusedConv2dKernel } from './kernels/stock/fused-conv2d';
import { fusedDepthwiseConv2dKernel } from './kernels/stock/fused-depthwise-conv2d';
import { fusedMatMulKernel } from './kernels/stock/fused-mat-mul';
import { gatherKernel } from './kernels/stock/gather';
import { maxKernel } from './kernels/stock/max';
import { meanKernel } from './kernels/stock/mean';
import { minKernel } from './kernels/stock/min';
import { packKernel } from './kernels/stock/pack';
import { padKernel } from './kernels/stock/pad';
import { poolKernels } from './kernels/stock/pool';
import { poolGradKernels } from './kernels/stock/pool-grad';
import { powKernel } from './kernels/stock/pow';
import { reverseKernel } from './kernels/stock/reverse';
import { selectKernel } from './kernels/stock/select';
import { sliceKernel } from './kernels/stock/slice';
import { softmaxKernel } from './kernels/stock/softmax';
import { splitKernel } from './kernels/stock/split';
import { stridedSliceKernel } from './kernels/stock/strided-slice';
import { sumKernel } from './kernels/stock/sum';
import { tensorScatterUpdateKernel } from './kernels/stock/tensor-scatter-update';
import { tileKernel } from './kernels/stock/tile';
import { transposeKernel } from './kernels/stock/transpose';
import { unaryKernels } from './kernels/stock/unary';
import { unpackKernel } from './kernels/stock/unpack';
import { unsortedSegmentSumKernel } from './kernels/stock/unsorted-segment-sum';

/** The name under which TensorFlow.js knows this backend. */
export const BACKEND_NAME = 'simd';

const TUNED_KERNELS = [
  adamKernel,
  adamWKernel,
  attentionKernel,
  attentionGradKernel,
  batchNormKernel,
  batchNormGradKernel,
  blendKernel,
  convKernel,
  convGradKernel,
  dropoutKernel,
  gruKernel,
  gruGradKernel,
  layerNormKernel,
  layerNormGradKernel,
  lstmKernel,
  lstmGradKernel,
  maxPoolKernel,
  maxPoolGradKernel,
  sampleClipsKernel,
  updateStatisticsKernel,
  addNKernel,
  batchMatMulKernel,
  ...binaryKernels,
  castKernel,
  concatKernel,
  conv2dKernel,
  conv2dBackpropFilterKernel,
  conv2dBackpropInputKernel,
  conv3dKernel,
  conv3dBackpropFilterKernel,
  conv3dBackpropInputKernel,
  depthwiseConv2dKernel,
  depthwiseConv2dBackpropFilterKernel,
  depthwiseConv2dBackpropInputKernel,
  fusedBatchNormKernel,
  fusedConv2dKernel,
  fusedDepthwiseConv2dKernel,
  fusedMatMulKernel,
  gatherKernel,
  maxKernel,
  meanKernel,
  minKernel,
  packKernel,
  padKernel,
  ...poolKernels,
  ...poolGradKernels,
  powKernel,
  reverseKernel,
  selectKernel,
  sliceKernel,
  softmaxKernel,
  splitKernel,
  stridedSliceKernel,
  sumKernel,
  tensorScatterUpdateKernel,
  tileKernel,
  transposeKernel,
  ...unaryKernels,
  unpackKernel,
  unsortedSegmentSumKernel,
];

/** Registers the tuned kernels, and those of `cpu` for all other operations. It may be called again. */
export function registerKernels(): void {
  for (const definition of [...TUNED_KERNELS, ...tf.getKernelsForBackend('cpu')]) {
    if (!tf.getKernel(definition.kernelName, BACKEND_NAME))
      tf.registerKernel({ ...definition, backendName: BACKEND_NAME });
  }
}
