import { LSTM_GATE_COUNT } from '@mi/tfjs-common';
import { computeRecurrence } from '../../compute/recurrence';
import { defineFusedKernel } from '../../runtime/define-kernel';

export const lstmKernel = defineFusedKernel('MiLstm', (context, inputs, { reverse }) =>
  computeRecurrence(context, LSTM_GATE_COUNT, inputs, reverse),
);
