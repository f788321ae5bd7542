import { once } from 'node:events';
import { MiError } from '@mi/core';
import { DriveLogStream, decodeLines } from '@mi/io';
import { readText } from '@mi/io/node';
import { printNote } from '../../shell/progress';
import { ModelLogReader, type ReaderOptions } from './logs';
import type { BaseDecision, PredictFlags, Predictor } from './predictor';

const INPUT_NAME = 'standard input';
/** This many malformed lines before the first sample indicate a wrong input format. */
const MAX_INITIAL_ERROR_COUNT = 20;
const MAX_REPORTED_ERROR_COUNT = 10;

const roundTime = (seconds: number) => Math.round(seconds * 1e6) / 1e6;

/** Parses live lines, skipping malformed ones. Until the first sample it tries each set of reader options. */
class LineReader {
  /** The stream that produced the first sample. */
  activeStream: DriveLogStream | undefined;
  errorCount = 0;
  firstError: unknown;
  readonly #candidates: DriveLogStream[];

  constructor(candidates: DriveLogStream[]) {
    this.#candidates = candidates;
  }

  /** Returns the samples that `line` completes. Throws if the input as a whole is unusable. */
  push(line: string): ReturnType<DriveLogStream['push']> {
    const errors: unknown[] = [];
    const streams = this.activeStream ? [this.activeStream] : this.#candidates;
    for (const stream of streams) {
      try {
        const samples = stream.push(line);
        if (samples.length === 0) continue;
        this.activeStream = stream;
        return samples;
      } catch (error) {
        errors.push(error);
      }
    }
    if (errors.length === streams.length) this.#skipLine(errors[0]);
    return [];
  }

  #skipLine(error: unknown): void {
    // An ambiguous number or unit would make every later value a guess.
    if (!(error instanceof MiError) || error.code === 'AMBIGUOUS_INPUT') throw error;
    this.firstError ??= error;
    if (++this.errorCount >= MAX_INITIAL_ERROR_COUNT && !this.activeStream) throw this.firstError;
    const isReported = this.activeStream
      ? this.errorCount <= MAX_REPORTED_ERROR_COUNT
      : this.errorCount === 1;
    if (isReported) printNote(`Skipped a line: ${error.detail}`);
  }
}

async function* readInputLines(): AsyncGenerator<string> {
  for await (const lines of decodeLines(process.stdin, INPUT_NAME)) yield* lines;
}

/** Prints one JSON line per row of standard input, before the next is read. Times are on the source's clock. */
export async function predictLive<Decision extends BaseDecision>(
  predictor: Predictor<Decision>,
  flags: PredictFlags,
): Promise<void> {
  const { model } = predictor;
  const logReader = new ModelLogReader(model, flags);
  const sampleRate = flags.sampleRate ?? logReader.mergedOptions?.sampleRate ?? model.sampleRate;
  const dbc = flags.dbc && (await readText(flags.dbc));
  const createStream = (options: ReaderOptions) =>
    new DriveLogStream({ ...predictor.getLiveOptions(options), sampleRate, dbc, name: INPUT_NAME });
  const candidates = [logReader.mergedOptions ?? [], logReader.flagOptions].flat().map(createStream);
  const reader = new LineReader(candidates);
  const stream = model.stream({ sampleRate, confidence: flags.confidence });
  let latestDecision: Decision | undefined;
  let hasData = false;
  try {
    for await (const line of readInputLines()) {
      hasData ||= line.trim() !== '';
      const previousTime = reader.activeStream?.time;
      const samples = reader.push(line);
      const logStream = reader.activeStream;
      // Several CAN frames make one sample, so a frame that completes none produces no output.
      if (!logStream || (samples.length === 0 && (dbc || logStream.time === previousTime))) continue;
      if (!latestDecision) {
        logReader.reportChoice(INPUT_NAME, logStream === candidates[0]);
        for (const text of logStream.notes) printNote(text);
        predictor.checkSignals('the first sample', Object.keys(samples[0].sample), false);
      }
      // Rows that are faster than the stream share a decision, and a slower row collects the events of several.
      const decisions = samples.map(({ sample }) => stream.push(sample));
      latestDecision = decisions.at(-1) ?? latestDecision;
      const { time: elapsed = 0, sourceTime = elapsed } = logStream;
      const toSourceTime = (time: number) => roundTime(time - elapsed + sourceTime);
      const events = decisions
        .flatMap((decision) => decision.events)
        .map((event) => ({
          ...event,
          time: toSourceTime(event.time),
          ...(event.start !== undefined && { start: toSourceTime(event.start) }),
        }));
      const outputRecord = {
        ...latestDecision,
        time: roundTime(sourceTime),
        elapsed: roundTime(elapsed),
        events,
      };
      if (!process.stdout.write(`${JSON.stringify(outputRecord)}\n`)) await once(process.stdout, 'drain');
    }
  } finally {
    // After a fatal error, a source that keeps sending must not keep the command alive.
    process.stdin.destroy();
  }
  if (hasData && !latestDecision) {
    throw (
      reader.firstError ??
      new MiError('INVALID_INPUT', INPUT_NAME, 'there was no sample; send CSV with a header, or JSON lines')
    );
  }
  if (reader.errorCount > MAX_REPORTED_ERROR_COUNT) printNote(`Skipped ${reader.errorCount} lines in all`);
}
