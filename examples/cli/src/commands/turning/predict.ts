import { MiError } from '@mi/core';
import { readJson } from '@mi/core/node';
import { streamDriveLog } from '@mi/io/node';
import { type Decision, type RecognizedTurn, TurnRecognizer, updateRecognizedTurns } from '@mi/turning';
import type { CommandResult } from '../../shell/command';
import { printNote } from '../../shell/progress';
import { formatDecimal, formatPercent } from '../../shell/text';
import type { PredictFlags, Predictor } from '../drive/predictor';
import { runPredict } from '../drive/run-predict';

function createPredictor(model: TurnRecognizer): Predictor<Decision, RecognizedTurn> {
  return {
    title: 'Turning: decisions',
    eventName: 'turns',
    model,
    streamLog: streamDriveLog as Predictor<Decision>['streamLog'],
    getLiveOptions: (options) => options,
    checkSignals(name, signals, isComplete) {
      const absentNames = model.signals.filter((signal) => !signals.includes(signal));
      if (isComplete && absentNames.includes(model.gate.signal)) {
        const message = `the model finds turns in ${model.gate.signal}, but the log has only ${signals.join(', ')}; train with --signals set to those`;
        throw new MiError('INVALID_INPUT', name, message);
      }
      if (absentNames.length === 0) return;
      printNote(
        `${name} has no ${absentNames.join(' or ')}; a model that is trained with --signals set to the others would be more accurate`,
      );
    },
    csvFields: ['stage', 'intention', 'direction', 'committed'],
    updateEvents: updateRecognizedTurns,
    eventHeader: ['Start (s)', 'End (s)', 'Direction', 'Final label', 'Commitment'],
    formatEvent: ({ start, end, direction, label, commitment }) => [
      formatDecimal(start, 1),
      formatDecimal(end, 1),
      direction,
      label,
      commitment
        ? `${commitment.label} after ${formatDecimal(commitment.time - start, 1)} s (${formatPercent(commitment.probability)})`
        : 'none',
    ],
    async renderExcerpt(excerpt) {
      const { createClassColors } = await import('../drive/timeline');
      const { renderStageCharts, renderTurnDecisions } = await import('./timeline');
      return [
        ...renderStageCharts(excerpt, 'The minute with the most turns, shaded by stage.'),
        renderTurnDecisions(
          excerpt,
          createClassColors(model.classes),
          'The decisions, each from past samples only.',
        ),
      ];
    },
  };
}

/** Runs `mi turning predict`. */
export async function runCommand(inputs: string[], flags: PredictFlags): Promise<CommandResult | undefined> {
  return runPredict(
    createPredictor(TurnRecognizer.fromJSON(await readJson('--model', flags.model))),
    inputs,
    flags,
  );
}
