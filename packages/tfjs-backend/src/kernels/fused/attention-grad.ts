import { planAttention } from '../../compute/attention';
import { writeAttentionGradientArguments } from '../../generated/kernels';
import { defineFusedKernel } from '../../runtime/define-kernel';

export const attentionGradKernel = defineFusedKernel('MiAttentionGrad', (context, inputs, { heads }) => {
  const { dy, query, key, value } = inputs;
  const { attention, workload } = planAttention(context, inputs, heads);
  context.assertShapes({ dy }, query.shape);
  const [dQuery, dKey, dValue] = [query, key, value].map(({ shape }) => context.createOutput(shape));
  context.runJob(
    context.exports.computeAttentionGradient,
    workload,
    writeAttentionGradientArguments(context.arena, {
      attention,
      dy: context.getAddress(dy),
      dQuery: dQuery.address,
      dKey: dKey.address,
      dValue: dValue.address,
    }),
  );
  return [dQuery, dKey, dValue];
});
