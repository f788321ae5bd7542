import { planAttention } from '../../compute/attention';
import { writeAttentionArguments } from '../../generated/kernels';
import { defineFusedKernel } from '../../runtime/define-kernel';

export const attentionKernel = defineFusedKernel('MiAttention', (context, inputs, { heads }) => {
  const { attention, workload } = planAttention(context, inputs, heads);
  const y = context.createOutput(inputs.query.shape);
  context.runJob(
    context.exports.computeAttention,
    workload,
    writeAttentionArguments(context.arena, { attention, y: y.address }),
  );
  return y;
});
