import { computePoolInfo } from '@mi/tfjs-common';
import { createGeometry } from '../../compute/geometry';
import { computePooling } from '../../compute/pooling';
import { defineFusedKernel } from '../../runtime/define-kernel';

export const maxPoolKernel = defineFusedKernel('MiMaxPool', (context, { x }, attributes) => {
  const info = computePoolInfo(context.kernelName, x.shape, attributes);
  return computePooling(
    context,
    { isAverage: false, geometry: createGeometry(info), outputShape: info.outputShape },
    x,
  );
});
