import { type DriveLog, MiError, type SignalName } from '@mi/core';
import { simulateTurns } from '@mi/simulate';
import { labelTurns, TurnRecognizer } from '@mi/turning';

/** The origin of a recognizer: training on the open log, a saved file, or training on simulated turns. */
export type ModelSource = 'log' | 'saved' | 'simulated';

export interface Model {
  source: ModelSource;
  recognizer: TurnRecognizer;
  description: string;
}

const MIN_TURNS_PER_CLASS = 3;

const simulatedDrives = simulateTurns({ turns: 180 });

/** Trains on simulated turns, with only `signals` if they are specified. */
export function trainOnSimulatedTurns(signals?: SignalName[]): Model {
  return {
    source: 'simulated',
    recognizer: TurnRecognizer.fit(simulatedDrives, { signals }),
    description: 'The model was trained on simulated turns.',
  };
}

/** Trains on a log's own turns, labeled by rule, or on simulated ones if the log has too few. */
export function trainOnLog(log: DriveLog): Model {
  const turns = labelTurns(log);
  const [normalCount, sharpCount] = ['normal', 'sharp'].map(
    (name) => turns.filter(({ label }) => label === name).length,
  );
  const counts = `${normalCount} normal and ${sharpCount} sharp`;
  if (Math.min(normalCount, sharpCount) < MIN_TURNS_PER_CLASS) {
    const description = `The model was trained on simulated turns, so its labels may not suit this vehicle: training on the log needs ${MIN_TURNS_PER_CLASS} turns of each kind, and a rule on lateral acceleration finds ${counts}.`;
    return { ...trainOnSimulatedTurns(Object.keys(log.signals) as SignalName[]), description };
  }
  const description = `The model was trained on this log's own turns (${counts}, labeled by a rule on lateral acceleration), so this is not a test of it.`;
  return { source: 'log', recognizer: TurnRecognizer.fit([{ log, turns }]), description };
}

/** Opens a saved recognizer, or throws an error that names the file. */
export async function loadModel(file: File): Promise<Model> {
  try {
    const recognizer = TurnRecognizer.fromJSON(JSON.parse(await file.text()));
    return { source: 'saved', recognizer, description: `The model is ${file.name}.` };
  } catch (cause) {
    const reason = cause instanceof MiError ? cause.detail : 'it is not JSON';
    throw new Error(`${file.name} is not a model from mi turning train: ${reason}.`, { cause });
  }
}
