import { blendTensors } from '../../compute/updates';
import { defineFusedKernel } from '../../runtime/define-kernel';

export const blendKernel = defineFusedKernel('MiBlend', (context, { a, b }, { keep, share }) => {
  context.assertShapes({ b }, a.shape);
  const y = context.createOutput(a.shape);
  blendTensors(context, a, b, { oldWeight: keep, newWeight: share }, y.address);
  return y;
});
