import { readJson } from '@mi/core/node';
import { streamSignalLog } from '@mi/io/node';
import { type Maneuver, type ManeuverDecision, ManeuverRecognizer } from '@mi/maneuver';
import type { CommandResult } from '../../shell/command';
import { printNote } from '../../shell/progress';
import { formatDecimal, formatPercent } from '../../shell/text';
import type { PredictFlags, Predictor } from '../drive/predictor';
import { runPredict } from '../drive/run-predict';

interface Commitment extends Maneuver {
  probability: number;
}

function updateCommitments(commitments: Commitment[], { time, committed, events }: ManeuverDecision): void {
  for (const event of events) {
    if (event.type === 'end') commitments[commitments.length - 1].end = time;
    else commitments.push({ start: time, end: time, label: event.label, probability: event.probability });
  }
  if (committed !== null) commitments[commitments.length - 1].end = time;
}

function createPredictor(model: ManeuverRecognizer): Predictor<ManeuverDecision, Commitment> {
  return {
    title: 'Maneuvers: decisions',
    eventName: 'maneuvers',
    model,
    streamLog: streamSignalLog,
    getLiveOptions: (options) => ({ ...options, signals: options.signals ?? model.signals }),
    checkSignals(name, signals) {
      const absentNames = model.signals.filter((signal) => !signals.includes(signal));
      if (absentNames.length > 0)
        printNote(`${name} has no ${absentNames.join(' or ')}, which the model treats as missing`);
    },
    csvFields: ['label', 'committed'],
    updateEvents: updateCommitments,
    eventHeader: ['Committed (s)', 'Ended (s)', 'Label', 'Probability'],
    formatEvent: ({ start, end, label, probability }) => [
      formatDecimal(start, 1),
      formatDecimal(end, 1),
      label,
      formatPercent(probability),
    ],
    async renderExcerpt(excerpt) {
      const { createManeuverColors, renderManeuverExcerpt } = await import('./timeline');
      return renderManeuverExcerpt(excerpt, createManeuverColors(model.classes));
    },
  };
}

/** Runs `mi maneuver predict`. */
export async function runCommand(inputs: string[], flags: PredictFlags): Promise<CommandResult | undefined> {
  return runPredict(
    createPredictor(ManeuverRecognizer.fromJSON(await readJson('--model', flags.model))),
    inputs,
    flags,
  );
}
