import { existsSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { type LslInletOptions, openLslInlet, XdfRecorder } from '@mi/io/node';
import { printNote } from '../../shell/progress';

/** Writes an LSL stream to a new XDF file until it is disposed. */
export interface Recorder extends AsyncDisposable {
  fileName: string;
  description: string;
  /** Rejects if recording fails, and otherwise resolves after disposal. */
  completion: Promise<void>;
  /** Stores a trial's marker if the signal covers the whole trial, and resolves to whether it does. */
  recordTrial(clip: string, timestamp: number, endTimestamp: number): Promise<boolean>;
}

const MAX_SIGNAL_DELAY_SECONDS = 2;
// The last frame stays on screen after its display time, and filters need samples beyond it.
const END_MARGIN_SECONDS = 0.25;
const POLL_INTERVAL_MS = 10;

/** Starts recording to the first unused `eeg-N.xdf` in `directory`. */
export async function startRecorder(
  directory: string,
  options: Pick<LslInletOptions, 'stream' | 'unit'>,
): Promise<Recorder> {
  using resources = new DisposableStack();
  const onConnectionChange = (isConnected: boolean) =>
    printNote(`The EEG stream is ${isConnected ? 'connected again' : 'disconnected'}.`);
  const inlet = resources.use(await openLslInlet({ ...options, onConnectionChange }));
  let fileNumber = 1;
  while (existsSync(join(directory, `eeg-${fileNumber}.xdf`))) fileNumber++;
  const fileName = `eeg-${fileNumber}.xdf`;
  mkdirSync(directory, { recursive: true });
  const file = resources.use(await XdfRecorder.create(join(directory, fileName), inlet));

  // The latest interval without a gap.
  let segmentStart: number | undefined;
  let segmentEnd = -Infinity;
  async function copySamples(): Promise<void> {
    for await (const chunk of inlet) {
      file.appendSamples(chunk);
      if (chunk.followsGap || segmentStart === undefined) segmentStart = chunk.timestamps[0];
      segmentEnd = chunk.timestamps[chunk.timestamps.length - 1];
    }
  }
  const completion = copySamples();

  const ownedResources = resources.move();
  return {
    fileName,
    description: `${inlet.name} (${inlet.channels.length} channels at ${inlet.sampleRate} Hz)`,
    completion,
    async recordTrial(clip, timestamp, endTimestamp) {
      const requiredEnd = endTimestamp + END_MARGIN_SECONDS;
      while (segmentEnd < requiredEnd && inlet.getClock() < requiredEnd + MAX_SIGNAL_DELAY_SECONDS)
        await sleep(POLL_INTERVAL_MS);
      const isCovered = segmentEnd >= requiredEnd && segmentStart !== undefined && segmentStart <= timestamp;
      if (isCovered) file.appendMarker(clip, timestamp);
      return isCovered;
    },
    async [Symbol.asyncDispose]() {
      inlet[Symbol.dispose]();
      await Promise.allSettled([completion]);
      ownedResources.dispose();
    },
  };
}
