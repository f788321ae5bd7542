import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import {
  type ChannelInfo,
  describeValue,
  MiError,
  type NdArray,
  readOptions,
  rule,
  toNdArray,
} from '@mi/core';
import { describeChannels } from '../../eeg/channels';
import { type Connection, connectToStream, type StreamHeader } from './connection';
import { type Lsl, loadLsl } from './library';

/** Options of {@link openLslInlet}. */
export interface LslInletOptions {
  /** The stream's name. By default, the only stream of type `EEG`. */
  stream?: string;
  /** The unit of channels that declare none, such as `'V'`. The default is microvolts. */
  unit?: string;
  /** The timeout of the first connection, in seconds. The default is 10. Reconnecting has no timeout. */
  timeoutSeconds?: number;
  /** Ends the iteration, without an error, when it is aborted. */
  signal?: AbortSignal;
  /** Called when the connection is lost, and when it is restored. */
  onConnectionChange?: (isConnected: boolean) => void;
}

/** Consecutive samples of an LSL stream. */
export interface LslChunk {
  /** [channelCount, sampleCount]; voltages are in microvolts. */
  data: NdArray;
  /** Each sample's time in seconds, on the clock of {@link LslInlet.getClock}. */
  timestamps: Float64Array;
  /** True if samples are missing before this chunk, after a dropout or a reconnection. */
  followsGap: boolean;
}

/** A live signal. Iterate over it once, and dispose of it. */
export interface LslInlet
  extends Required<Omit<ChannelInfo, 'positions'>>,
    AsyncIterable<LslChunk>,
    Disposable {
  name: string;
  /** Returns the local LSL clock, in seconds. */
  getClock(): number;
}

const FUNCTION_NAME = 'openLslInlet';
const MAX_CHUNK_SAMPLES = 1024;
const POLL_INTERVAL_MS = 1;
// Many sources take timestamps when they send, so a shorter delay is jitter and not a dropout.
const MAX_JITTER_SECONDS = 0.25;
// A source that loses power closes no socket, so a stream that is silent for this long is resolved again.
const STALL_TIMEOUT_SECONDS = 5;

/** Yields interleaved samples as views of reused buffers, until the connection is lost or `signal` is aborted. */
async function* pullSamples(lsl: Lsl, { inlet, header }: Connection, signal: AbortSignal) {
  const channelCount = header.channels.length;
  const values = new Float64Array(MAX_CHUNK_SAMPLES * channelCount);
  const timestamps = new Float64Array(MAX_CHUNK_SAMPLES);
  const error = new Int32Array(1);
  let lastReceiveTime = lsl.getClock();
  while (!signal.aborted) {
    const valueCount = lsl.pullChunk(inlet, values, timestamps, values.length, timestamps.length, 0, error);
    if (valueCount > 0) {
      lastReceiveTime = lsl.getClock();
      yield { values, timestamps: timestamps.subarray(0, valueCount / channelCount) };
    } else if (error[0] !== 0 || lsl.getClock() - lastReceiveTime > STALL_TIMEOUT_SECONDS) return;
    else await sleep(POLL_INTERVAL_MS);
  }
}

/** Converts interleaved samples `start` to `end` - 1 to scaled [channelCount, sampleCount] data. */
function deinterleaveSamples(values: Float64Array, start: number, end: number, scales: number[]): NdArray {
  const data = new Float64Array(scales.length * (end - start));
  for (let channel = 0, index = 0; channel < scales.length; channel++) {
    for (let sample = start; sample < end; sample++)
      data[index++] = scales[channel] * values[sample * scales.length + channel];
  }
  return toNdArray(data, [scales.length, end - start]);
}

function assertSameHeader(actual: StreamHeader, expected: StreamHeader): void {
  if (isDeepStrictEqual(actual, expected)) return;
  const [after, before] = [actual, expected].map(
    ({ channels, sampleRate }) => `${channels.map(({ name }) => name).join(', ')} at ${sampleRate} Hz`,
  );
  const message = `stream ${describeValue(actual.name)} reconnected with different channels, units or sample rate: ${after} instead of ${before}`;
  throw new MiError('SHAPE_MISMATCH', FUNCTION_NAME, message);
}

/**
 * Connects to a Lab Streaming Layer signal. It requires the optional peer `koffi` and liblsl, whose path
 * `MI_LSL_LIBRARY` may give. If the source disappears, iteration waits for a stream of the same name and continues.
 *
 * @returns The stream's channels, and its chunks as an async iterable. Memory use is constant.
 * @throws `UNAVAILABLE` without liblsl, or if no stream appears within `timeoutSeconds`; `AMBIGUOUS_INPUT` if several
 * streams match. Iteration throws `SHAPE_MISMATCH` if the stream reconnects with other channels.
 */
export async function openLslInlet(options?: LslInletOptions): Promise<LslInlet> {
  const { stream, unit, timeoutSeconds, onConnectionChange, ...checked } = readOptions(
    FUNCTION_NAME,
    options,
    {
      stream: rule
        .predicate<string>(
          'a name without an apostrophe',
          (name) => typeof name === 'string' && !name.includes("'"),
        )
        .optional(),
      unit: rule.string().default('uV'),
      timeoutSeconds: rule.number({ above: 0, max: 86_400 }).default(10),
      signal: rule.signal().optional(),
      onConnectionChange: rule.callback<(isConnected: boolean) => void>().optional(),
    },
  );
  const lsl = await loadLsl(FUNCTION_NAME);
  const disposal = new AbortController();
  const signal = AbortSignal.any([disposal.signal, checked.signal ?? disposal.signal]);
  const query =
    stream === undefined
      ? { property: 'type' as const, value: 'EEG' }
      : { property: 'name' as const, value: stream };
  const timeout = AbortSignal.timeout(Math.ceil(1000 * timeoutSeconds));
  let connection = await connectToStream(FUNCTION_NAME, lsl, query, AbortSignal.any([signal, timeout]));
  if (connection === undefined) {
    signal.throwIfAborted();
    const message = `no LSL stream with the ${query.property} ${describeValue(query.value)} appeared within ${timeoutSeconds} s; start the amplifier's LSL application first`;
    throw new MiError('UNAVAILABLE', FUNCTION_NAME, message);
  }

  const { header } = connection;
  const channels = describeChannels(
    header.channels.map((channel) => ({ ...channel, unit: channel.unit || unit })),
  );
  const scales = channels.map(({ scale }) => scale);
  const maxInterval = 1 / header.sampleRate + MAX_JITTER_SECONDS;

  function disconnect(): void {
    if (connection) lsl.destroyInlet(connection.inlet);
    connection = undefined;
  }

  async function* readChunks(): AsyncGenerator<LslChunk> {
    let previousTimestamp: number | undefined;
    const isAfterGap = (timestamp: number, previous = timestamp) =>
      Math.abs(timestamp - previous) > maxInterval;
    try {
      while (connection) {
        assertSameHeader(connection.header, header);
        for await (const { values, timestamps } of pullSamples(lsl, connection, signal)) {
          for (let start = 0, end = 1; start < timestamps.length; start = end++) {
            while (end < timestamps.length && !isAfterGap(timestamps[end], timestamps[end - 1])) end++;
            const followsGap = isAfterGap(timestamps[start], previousTimestamp);
            previousTimestamp = timestamps[end - 1];
            yield {
              data: deinterleaveSamples(values, start, end, scales),
              timestamps: timestamps.slice(start, end),
              followsGap,
            };
          }
        }
        disconnect();
        if (signal.aborted) return;
        onConnectionChange?.(false);
        previousTimestamp = -Infinity;
        connection = await connectToStream(
          FUNCTION_NAME,
          lsl,
          { property: 'name', value: header.name },
          signal,
        );
        if (connection) onConnectionChange?.(true);
      }
    } finally {
      disconnect();
    }
  }

  const chunks = readChunks();
  return {
    name: header.name,
    sampleRate: header.sampleRate,
    channels: channels.map(({ name }) => name),
    types: channels.map(({ type }) => type),
    units: channels.map((channel) => channel.unit),
    getClock: () => lsl.getClock(),
    [Symbol.asyncIterator]: () => chunks,
    [Symbol.dispose]() {
      disposal.abort();
      disconnect();
    },
  };
}
