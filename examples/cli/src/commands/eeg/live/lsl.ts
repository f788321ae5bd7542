import { MiError, rowsOf } from '@mi/core';
import { type LslInlet, openLslInlet } from '@mi/io/node';
import { printNote } from '../../../shell/progress';
import type { LiveChunk, LiveSource } from './source';

export interface LslOptions {
  /** The stream's name, or true for the only EEG stream. */
  lsl?: string | true;
  unit?: string;
  rename?: Record<string, string>;
  timeout?: number;
}

// Nominal rates may be stated with few digits.
const RATE_TOLERANCE = 1e-3;

async function* readChunks(inlet: LslInlet): AsyncGenerator<LiveChunk> {
  let nextTimestamp = Number.NaN;
  for await (const { data, timestamps, followsGap } of inlet) {
    const gapSeconds = followsGap ? Math.max(timestamps[0] - nextTimestamp, 0) || 0 : undefined;
    nextTimestamp = timestamps[timestamps.length - 1] + 1 / inlet.sampleRate;
    yield { rows: rowsOf(data), gapSeconds, getAgeSeconds: (index) => inlet.getClock() - timestamps[index] };
  }
}

/**
 * Connects to a Lab Streaming Layer signal, which is reconnected whenever it is lost.
 *
 * @param sampleRate The rate that the model requires, in hertz.
 * @param resources Closes the connection.
 * @throws `UNAVAILABLE` without liblsl or a stream; `INVALID_INPUT` for another sample rate.
 */
export async function openLslSource(
  options: LslOptions,
  sampleRate: number,
  resources: DisposableStack,
): Promise<LiveSource> {
  const inlet = resources.use(
    await openLslInlet({
      stream: options.lsl === true ? undefined : options.lsl,
      unit: options.unit,
      timeoutSeconds: options.timeout,
      onConnectionChange: (isConnected) =>
        printNote(isConnected ? 'Reconnected.' : 'The stream was lost; waiting for it.'),
    }),
  );
  if (Math.abs(inlet.sampleRate / sampleRate - 1) > RATE_TOLERANCE) {
    const message = `the stream is at ${inlet.sampleRate} Hz, but the model at ${sampleRate} Hz; run mi eeg decode with --resample ${inlet.sampleRate}`;
    throw new MiError('INVALID_INPUT', '--lsl', message);
  }
  printNote(`Connected to ${inlet.name}: ${inlet.channels.length} channels at ${inlet.sampleRate} Hz.`);
  const newNames = new Map(Object.entries(options.rename ?? {}));
  return { channels: inlet.channels.map((name) => newNames.get(name) ?? name), chunks: readChunks(inlet) };
}
