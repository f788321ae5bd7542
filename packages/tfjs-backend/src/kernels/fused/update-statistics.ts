import { blendTensors } from '../../compute/updates';
import { defineFusedKernel } from '../../runtime/define-kernel';

export const updateStatisticsKernel = defineFusedKernel(
  'MiUpdateStatistics',
  (context, inputs, { coefficients }) => {
    const updates = coefficients.map((_, index) => ({
      running: inputs[`running${index}`],
      batch: inputs[`batch${index}`],
    }));
    for (const { running, batch } of updates) context.assertShapes({ batch }, running.shape);
    for (const [index, { running, batch }] of updates.entries())
      blendTensors(
        context,
        running,
        batch,
        coefficients[index],
        context.getWritableAddress(running),
        context.getAddress(inputs.guard),
      );
    return [];
  },
);
