import { computePoolInfo } from '@mi/tfjs-common';
import { createGeometry } from '../../compute/geometry';
import { computePoolingGradient } from '../../compute/pooling';
import { defineFusedKernel } from '../../runtime/define-kernel';

export const maxPoolGradKernel = defineFusedKernel('MiMaxPoolGrad', (context, { dy, x, y }, attributes) => {
  const info = computePoolInfo(context.kernelName, x.shape, attributes);
  const pooling = { isAverage: false, geometry: createGeometry(info), outputShape: info.outputShape };
  return computePoolingGradient(context, pooling, x, dy, y);
});
