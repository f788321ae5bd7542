import { join } from 'node:path';
import { argMax, MiError, rowsOf } from '@mi/core';
import type { DecoderAnalysis } from '@mi/eeg-dsp';
import type { CommandResult } from '../../shell/command';
import type { DeviceFlags } from '../../shell/compute-options';
import { formatDecimal, formatPercent, formatSimulatedNote, formatTable } from '../../shell/text';
import {
  describeCalibration,
  type ModelOptions,
  NETWORK_FILE,
  type NetworkSettings,
  openModel,
  selectNetworkInput,
} from './model';
import { calibrateProbabilities } from './network-calibration';
import { openRecording, type ReadingOptions, runWithFileName } from './recordings';

interface PredictOptions extends ReadingOptions, ModelOptions, DeviceFlags {
  events?: string[];
  network?: boolean;
}

// With fewer trials, alignment to their mean is no better than online alignment.
const MIN_SELF_ADAPTATION_TRIAL_COUNT = 4;

async function applyNetwork(
  { decisions }: DecoderAnalysis,
  settings: NetworkSettings,
  options: PredictOptions,
): Promise<number[][]> {
  if (decisions.length === 0) return [];
  const network = await (await import('./network')).openNetwork(join(options.model, NETWORK_FILE), options);
  const probabilities = await network.probabilities(
    decisions.map(({ features }) => selectNetworkInput(features, settings)),
  );
  return rowsOf(probabilities).map((row) => calibrateProbabilities(row, settings));
}

/** Runs `mi eeg predict`. */
export async function runCommand(path: string, options: PredictOptions): Promise<CommandResult> {
  const labels = options.events;
  const model = await openModel(options, { labels });
  if (options.network && !model.network)
    throw new MiError('INVALID_OPTION', '--network', 'the model was fitted with --no-network');
  using resources = new DisposableStack();
  const recording = await openRecording(path, options, resources);
  const { classes, pipeline, subject } = model.decoder;
  const trialCount = recording.events.filter(({ label }) =>
    (labels ?? pipeline.events).includes(label),
  ).length;
  const adaptsToInput = !subject && !options.online && trialCount >= MIN_SELF_ADAPTATION_TRIAL_COUNT;
  const analysis = runWithFileName(path, () =>
    (adaptsToInput ? model.decoder.adapt(recording, { labels }) : model.decoder).analyze(recording, {
      labels,
      online: options.online,
    }),
  );
  const probabilities =
    options.network && model.network
      ? await applyNetwork(analysis, model.network, options)
      : analysis.decisions.map((decision) => classes.map((label) => decision.probabilities[label]));
  const trials = analysis.decisions.map(({ onset, event = '' }, index) => ({
    onset,
    event,
    predicted: classes[argMax(probabilities[index])],
    probabilities: probabilities[index],
  }));
  const rows = trials.map((trial) => [
    formatDecimal(trial.onset),
    trial.event,
    trial.predicted,
    ...trial.probabilities.map(formatPercent),
  ]);
  const simulated = model.simulated || recording.simulated === true;
  const { dropped } = analysis;
  return {
    json: { simulated, calibrated: model.isCalibrated, classes, trials, dropped },
    lines: [
      ...formatSimulatedNote(simulated),
      ...describeCalibration(model),
      ...(adaptsToInput
        ? [
            "The model is of several subjects, so it was aligned to this recording's trials, without their labels.",
          ]
        : []),
      ...formatTable({ header: ['Onset (s)', 'Event', 'Predicted', ...classes], rows }),
      ...dropped.map(
        ({ trialId, reason }) =>
          `Dropped the trial at ${formatDecimal(recording.events[trialId].onset)} s: ${reason}`,
      ),
    ],
  };
}
