import { MiError } from '@mi/core';
import type { CommandResult } from '../../shell/command';
import type { BaseDecision, PredictFlags, Predictor } from './predictor';

/** Runs `predict` on files, or live if the only input is `-`. */
export async function runPredict<Decision extends BaseDecision, Event extends object>(
  predictor: Predictor<Decision, Event>,
  inputs: string[],
  flags: PredictFlags,
): Promise<CommandResult | undefined> {
  // A live run starts sooner without the plotting libraries.
  if (!inputs.includes('-')) return (await import('./predict-files')).predictFiles(predictor, inputs, flags);
  if (inputs.length > 1) throw new MiError('INVALID_INPUT', '-', 'standard input must be the only log');
  await (await import('./live')).predictLive(predictor, flags);
  return undefined;
}
