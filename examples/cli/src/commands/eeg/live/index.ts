import { once } from 'node:events';
import { range } from '@mi/core';
import { type Decision, type DecoderStream, type EegDecoder, selectChannels } from '@mi/eeg-dsp';
import { printNote } from '../../../shell/progress';
import { describeCalibration, type ModelOptions, openModel } from '../model';
import { type LslOptions, openLslSource } from './lsl';
import type { LiveChunk } from './source';
import { openStandardInput, type StandardInputOptions } from './standard-input';

interface LiveOptions extends ModelOptions, Omit<LslOptions, 'unit'>, StandardInputOptions {
  step: number;
  duration?: number;
}

/** Returns a function that pushes the finite samples of its rows, and treats the others as a dropout. */
function createRowDecoder(
  stream: DecoderStream,
  { channels, sampleRate }: EegDecoder,
): (rows: Float64Array[]) => Decision[] {
  let wasPresent = true;
  return (rows) => {
    const { length } = rows[0];
    const findMissingChannel = (index: number) => rows.findIndex((row) => !Number.isFinite(row[index]));
    const decisions: Decision[][] = [];
    for (let start = 0, end = 1; start < length; start = end++) {
      const missingChannel = findMissingChannel(start);
      const isPresent = missingChannel < 0;
      while (end < length && findMissingChannel(end) < 0 === isPresent) end++;
      if (wasPresent && !isPresent)
        printNote(`Dropout at ${stream.time.toFixed(2)} s: ${channels[missingChannel]} has no value.`);
      wasPresent = isPresent;
      decisions.push(
        isPresent
          ? stream.push(rows.map((row) => row.subarray(start, end)))
          : stream.markGap((end - start) / sampleRate),
      );
    }
    return decisions.flat();
  };
}

/** Returns the index in `sourceChannels` of each of the model's channels. */
function findModelChannels(sourceChannels: string[], channels: string[], sampleRate: number): number[] {
  const indexRecording = {
    sampleRate,
    channels: sourceChannels,
    events: [],
    data: range(sourceChannels.length).map((index) => [index]),
  };
  return [...selectChannels(indexRecording, channels).data.data];
}

/** Runs `mi eeg live`, which prints one JSON line per decision until its input ends. */
export async function runCommand(options: LiveOptions): Promise<undefined> {
  // `--unit` describes the live signal. It would override the unit that a file of `--adapt` declares.
  const model = await openModel({ ...options, unit: undefined });
  const { decoder, simulated } = model;
  const { channels, sampleRate } = decoder;
  const stream = decoder.stream({ stepSeconds: options.step, online: options.online });
  for (const line of describeCalibration(model)) printNote(line);
  using resources = new DisposableStack();
  const source = options.lsl
    ? await openLslSource(options, sampleRate, resources)
    : openStandardInput(options, channels, sampleRate);
  const channelIndices = findModelChannels(source.channels, channels, sampleRate);

  const decodeRows = createRowDecoder(stream, decoder);

  const printDecisions = async (decisions: Decision[], getLatencySeconds: (decision: Decision) => number) => {
    for (const decision of decisions) {
      const { time, label, probabilities } = decision;
      if (time > (options.duration ?? time)) return;
      const latencyMs = Number((1000 * getLatencySeconds(decision)).toFixed(2));
      const line = JSON.stringify({
        time: Number(time.toFixed(6)),
        label,
        probabilities,
        latencyMs,
        ...(simulated && { simulated }),
      });
      if (!process.stdout.write(`${line}\n`)) await once(process.stdout, 'drain');
    }
  };
  let latest: { chunk: LiveChunk; startTime: number } | undefined;
  // ASR completes a window only after later samples, so its last sample may precede the chunk.
  const getLatencySeconds = ({ time }: Decision) => {
    const index = Math.round((time - (latest?.startTime ?? 0)) * sampleRate) - 1;
    return (latest?.chunk.getAgeSeconds(Math.max(index, 0)) ?? 0) - Math.min(index, 0) / sampleRate;
  };
  for await (const chunk of source.chunks) {
    if (chunk.gapSeconds !== undefined) {
      printNote(`Dropout of ${chunk.gapSeconds.toFixed(2)} s at ${stream.time.toFixed(2)} s.`);
      await printDecisions(stream.markGap(chunk.gapSeconds), getLatencySeconds);
    }
    if (chunk.rows[0].length === 0) continue;
    latest = { chunk, startTime: stream.time };
    await printDecisions(decodeRows(channelIndices.map((index) => chunk.rows[index])), getLatencySeconds);
    if (stream.time >= (options.duration ?? Number.POSITIVE_INFINITY)) break;
  }
  await printDecisions(stream.markGap(), getLatencySeconds);
  return undefined;
}
