import { MiError } from '@mi/core';
import { DriveLogStream, decodeLines, type EegOptions } from '@mi/io';
import type { LiveChunk, LiveSource } from './source';

export interface StandardInputOptions extends Pick<EegOptions, 'unit' | 'decimal'> {
  rename?: Record<string, string>;
}

const SOURCE_NAME = 'standard input';
const MICROVOLTS_PER_UNIT = { V: 1e6, mV: 1e3, uV: 1, nV: 1e-3 };
// Many programs take timestamps when they write, so a shorter delay is jitter and not a dropout.
const MAX_JITTER_SECONDS = 0.25;
const RATE_CHECK_SECONDS = 5;
const RATE_TOLERANCE = 0.1;

/** Detects dropouts from the timestamps of consecutive rows, and checks the sample rate that they imply. */
class RowClock {
  #previousTime?: number;
  #startTime = 0;
  #rowCount = 0;

  constructor(readonly sampleRate: number) {}

  /** Returns the seconds that are missing before a row, or undefined if it continues the previous one. */
  recordRowTime(time: number): number | undefined {
    const delay = time - (this.#previousTime ?? time) - 1 / this.sampleRate;
    const isGap = this.#previousTime !== undefined && Math.abs(delay) > MAX_JITTER_SECONDS;
    if (isGap || this.#previousTime === undefined) [this.#startTime, this.#rowCount] = [time, 0];
    this.#previousTime = time;
    const expectedSeconds = this.#rowCount++ / this.sampleRate;
    const elapsedSeconds = time - this.#startTime;
    if (
      expectedSeconds >= RATE_CHECK_SECONDS &&
      Math.abs(elapsedSeconds / expectedSeconds - 1) > RATE_TOLERANCE
    ) {
      const message = `its times imply ${((this.#rowCount - 1) / elapsedSeconds).toFixed(0)} Hz, but the model is at ${this.sampleRate} Hz; run mi eeg decode with --resample`;
      throw new MiError('INVALID_INPUT', SOURCE_NAME, message);
    }
    return isGap ? Math.max(delay, 0) : undefined;
  }
}

async function* readChunks(
  columns: string[],
  sampleRate: number,
  { unit = 'uV', decimal }: StandardInputOptions,
): AsyncGenerator<LiveChunk> {
  const parser = new DriveLogStream({
    signals: columns,
    sampleRate,
    decimal,
    resample: false,
    name: SOURCE_NAME,
  });
  const clock = new RowClock(sampleRate);
  let hasText = false;
  for await (const lines of decodeLines(process.stdin, SOURCE_NAME)) {
    const receivedMs = performance.now();
    const batches: { gapSeconds?: number; samples: Record<string, number>[] }[] = [{ samples: [] }];
    try {
      for (const line of lines) {
        hasText ||= line.trim() !== '';
        for (const { sample } of parser.push(line)) {
          const gapSeconds =
            parser.sourceTime === undefined ? undefined : clock.recordRowTime(parser.sourceTime);
          if (gapSeconds !== undefined) batches.push({ gapSeconds, samples: [] });
          batches[batches.length - 1].samples.push(sample);
        }
      }
    } finally {
      // The rows before a malformed line are still decoded.
      for (const { gapSeconds, samples } of batches) {
        const rows = columns.map((name) =>
          Float64Array.from(samples, (sample) => MICROVOLTS_PER_UNIT[unit] * sample[name]),
        );
        yield { rows, gapSeconds, getAgeSeconds: () => (performance.now() - receivedMs) / 1000 };
      }
    }
  }
  if (hasText && parser.time === undefined)
    throw new MiError(
      'INVALID_INPUT',
      SOURCE_NAME,
      'there was no sample; send CSV with a header, or JSON lines',
    );
}

/**
 * Reads one sample per line: delimited text with a header, or JSON objects by channel name. A time column is optional.
 *
 * @param channels The model's channels.
 * @param sampleRate The model's rate, in hertz.
 */
export function openStandardInput(
  options: StandardInputOptions,
  channels: string[],
  sampleRate: number,
): LiveSource {
  const oldNames = new Map(
    Object.entries(options.rename ?? {}).map(([oldName, newName]) => [newName, oldName]),
  );
  return {
    channels,
    chunks: readChunks(
      channels.map((name) => oldNames.get(name) ?? name),
      sampleRate,
      options,
    ),
  };
}
