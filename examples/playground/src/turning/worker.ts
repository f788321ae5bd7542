import { type DriveLog, type DriveSample, range, type SignalName } from '@mi/core';
import { decodeText, inspectLog, loadDriveLog } from '@mi/io';
import { type Controls, SimulatedCar, simulateTurns } from '@mi/simulate';
import { type Decision, type RecognizedTurn, recognizedTurns } from '@mi/turning';
import { exposeApi, removeOptionAdvice } from '../page/worker-api';
import { describeLog, type LogDescription, type LogMapping, toReadOptions } from './log-mapping';
import { loadModel, type Model, type ModelSource, trainOnLog, trainOnSimulatedTurns } from './models';
import { SIGNAL_LABELS } from './signal-labels';

export interface RecognizedSample {
  sample: DriveSample;
  decision: Decision;
}

/** The drive that the panel shows. */
export interface Drive {
  description: string;
  model: Pick<Model, 'source' | 'description'>;
  classes: readonly string[];
  /** In seconds; infinite for a car that the user drives. */
  duration: number;
  /** Only for a recorded drive: its turns, and evenly spaced samples over its whole duration. */
  overview?: { turns: RecognizedTurn[]; samples: RecognizedSample[] };
}

const DISPLAY_RATE = 25;
// A shorter detection without a commitment is a bend or a lane correction.
const MIN_TURN_SECONDS = 3;
const MAX_OVERVIEW_SAMPLES = 4000;

const simulatedModel = trainOnSimulatedTurns();
let savedModel: Model | undefined;
let logFile: { name: string; contents: ArrayBuffer } | undefined;
let dbc: string | undefined;
let getRecentSamples: (time: number, seconds: number, controls: Controls) => RecognizedSample[];

function createDrive({ recognizer, ...model }: Model, description: string, duration: number): Drive {
  return { description, model, classes: recognizer.classes, duration };
}

function replayLog(name: string, log: DriveLog, model: Model, notes: string[] = []): Drive {
  const decisions = model.recognizer.recognize(log);
  const signals = Object.entries(log.signals);
  const getSample = (index: number) => ({
    sample: Object.fromEntries(signals.map(([signal, values]) => [signal, values[index]])),
    decision: decisions[index],
  });
  getRecentSamples = (time, seconds) => {
    const stride = Math.ceil(log.sampleRate / DISPLAY_RATE);
    const lastStep = Math.floor(Math.min(time * log.sampleRate, decisions.length - 1) / stride);
    const stepCount = Math.min(lastStep, Math.floor((seconds * log.sampleRate) / stride)) + 1;
    return range(stepCount).map((step) => getSample((lastStep - stepCount + 1 + step) * stride));
  };
  const overviewStride = Math.ceil(decisions.length / MAX_OVERVIEW_SAMPLES);
  const samples = range(Math.ceil(decisions.length / overviewStride)).map((step) =>
    getSample(step * overviewStride),
  );
  const { turns = [], bends = [] } = Object.groupBy(
    recognizedTurns(decisions),
    ({ start, end, commitment }) => (commitment || end - start >= MIN_TURN_SECONDS ? 'turns' : 'bends'),
  );
  const duration = decisions.length / log.sampleRate;
  const signalLabels = model.recognizer.signals.map((signal) => SIGNAL_LABELS[signal]).join(', ');
  const description = [
    `${name}: ${turns.length} turns in ${Math.round(duration)} s, from ${signalLabels}.`,
    ...(bends.length > 0 ? [`Brief bends, which are not listed: ${bends.length}.`] : []),
    ...notes,
  ].join(' ');
  return { ...createDrive(model, description, duration), overview: { turns, samples } };
}

function selectModel(source: ModelSource, log: DriveLog): Model {
  if (source === 'saved' && savedModel) return savedModel;
  return source === 'log' ? trainOnLog(log) : trainOnSimulatedTurns(Object.keys(log.signals) as SignalName[]);
}

const api = {
  replayExample(): Drive {
    const [{ log }] = simulateTurns({ turns: 24, drives: 1, sampleRate: DISPLAY_RATE, seed: 2 });
    return replayLog('A simulated drive', log, simulatedModel);
  },

  async openModel(file: File): Promise<void> {
    savedModel = await loadModel(file);
  },

  /** Opens a log, a DBC file or both. Each is kept until it is replaced, so they may be opened one after the other. */
  async openLog(files: File[]): Promise<LogDescription> {
    const { dbcFiles = [], logFiles = [] } = Object.groupBy(files, ({ name }) =>
      /\.dbc$/i.test(name) ? 'dbcFiles' : 'logFiles',
    );
    if (logFiles.length > 1 || dbcFiles.length > 1)
      throw new Error('Open one log at a time, with at most one DBC file.');
    for (const file of dbcFiles) dbc = decodeText(new Uint8Array(await file.arrayBuffer()));
    for (const file of logFiles) logFile = { name: file.name, contents: await file.arrayBuffer() };
    if (logFile === undefined) throw new Error('The DBC file is loaded. Open the CAN log that it describes.');
    return describeLog(logFile.name, await inspectLog(logFile.contents, { name: logFile.name, dbc }));
  },

  async recognizeLog(mapping: LogMapping, source: ModelSource): Promise<Drive> {
    const { name, contents } = logFile as NonNullable<typeof logFile>;
    const log = await loadDriveLog(contents, { ...toReadOptions(mapping), name, dbc });
    return replayLog(name, log, selectModel(source, log), log.notes.map(removeOptionAdvice));
  },

  startDriving(): Drive {
    const car = new SimulatedCar({ sampleRate: DISPLAY_RATE });
    const stream = simulatedModel.recognizer.stream({ sampleRate: DISPLAY_RATE });
    let samples: RecognizedSample[] = [];
    getRecentSamples = (time, seconds, controls) => {
      while ((samples.at(-1)?.decision.time ?? -1) < time) {
        const sample = car.drive(controls);
        samples.push({ sample, decision: stream.push(sample) });
      }
      samples = samples.slice(-seconds * DISPLAY_RATE);
      return samples;
    };
    return createDrive(simulatedModel, 'You are driving a simulated car.', Infinity);
  },

  /** Returns the `seconds` of the drive that end at `time`. */
  getRecentSamples: (time: number, seconds: number, controls: Controls) =>
    getRecentSamples(time, seconds, controls),
};

export type TurningApi = typeof api;
exposeApi(api);
