import { setTimeout as sleep } from 'node:timers/promises';
import { describeValue, MiError, range } from '@mi/core';
import { type Handle, type Lsl, STRING_FORMAT } from './library';

/** Selects streams by one property of their header. */
export interface StreamQuery {
  property: 'name' | 'type';
  value: string;
}

/** A stream's header, with each channel as its source describes it. */
export interface StreamHeader {
  name: string;
  sampleRate: number;
  channels: { name: string; unit: string; type: string }[];
}

/** An open liblsl inlet, which its owner must destroy. */
export interface Connection {
  inlet: Handle;
  header: StreamHeader;
}

const MAX_RESULT_COUNT = 32;
const RESOLVE_POLL_MS = 50;
// Time for other matching streams to respond after the first one, so that an ambiguous query is detected.
const RESOLVE_GRACE_PERIOD_MS = 250;
const STREAM_EXPIRY_SECONDS = 2;
const CONNECT_TIMEOUT_SECONDS = 5;
// liblsl discards older samples, which bounds memory if the reader stalls.
const BUFFER_SECONDS = 60;
// liblsl's `proc_clocksync`: timestamps are converted to the local clock.
const CLOCK_SYNC_FLAG = 1;

function readHeader(lsl: Lsl, info: Handle): StreamHeader {
  let element = lsl.getChild(lsl.getChild(lsl.getDescription(info), 'channels'), 'channel');
  const channels = range(lsl.getChannelCount(info)).map((index) => {
    const [label, unit, type] = ['label', 'unit', 'type'].map((field) => lsl.getChildText(element, field));
    element = lsl.getNextSibling(element, 'channel');
    return { name: label || `Ch${index + 1}`, unit, type };
  });
  return { name: lsl.getName(info), sampleRate: lsl.getSampleRate(info), channels };
}

/** Returns the matching streams that are visible now. `resources` destroys them. */
function listStreams(lsl: Lsl, resolver: Handle, resources: DisposableStack): Handle[] {
  const results = new Array<Handle>(MAX_RESULT_COUNT).fill(null);
  const resultCount = lsl.getResolverResults(resolver, results, MAX_RESULT_COUNT);
  return results.slice(0, Math.max(resultCount, 0)).map((info) => resources.adopt(info, lsl.destroyInfo));
}

/** Opens an inlet, or returns undefined if the stream stops responding. */
async function openInlet(lsl: Lsl, info: Handle): Promise<Connection | undefined> {
  // liblsl's own recovery only finds a stream with the same source id, so the caller reconnects instead.
  const inlet = lsl.createInlet(info, BUFFER_SECONDS, 0, 0);
  const error = new Int32Array(1);
  const fullInfo = await lsl.fetchFullInfo(inlet, CONNECT_TIMEOUT_SECONDS, error);
  if (error[0] === 0) {
    const header = readHeader(lsl, fullInfo);
    lsl.destroyInfo(fullInfo);
    await lsl.openStream(inlet, CONNECT_TIMEOUT_SECONDS, error);
    // The first estimate of the clock offset takes several round trips, which would otherwise block the first pull.
    if (error[0] === 0) await lsl.fetchTimeCorrection(inlet, CONNECT_TIMEOUT_SECONDS, error);
    lsl.setPostprocessing(inlet, CLOCK_SYNC_FLAG);
    if (error[0] === 0) return { inlet, header };
  }
  lsl.destroyInlet(inlet);
  return undefined;
}

/**
 * Waits for the one stream that matches `query`, and connects to it.
 *
 * @returns The connection, or undefined once `signal` is aborted.
 * @throws `AMBIGUOUS_INPUT` if several streams match; `UNSUPPORTED_FORMAT` if the stream is not a sampled signal.
 */
export async function connectToStream(
  functionName: string,
  lsl: Lsl,
  { property, value }: StreamQuery,
  signal: AbortSignal,
): Promise<Connection | undefined> {
  while (!signal.aborted) {
    using resources = new DisposableStack();
    const resolver = resources.adopt(
      lsl.createResolver(property, value, STREAM_EXPIRY_SECONDS),
      lsl.destroyResolver,
    );
    while (!signal.aborted && listStreams(lsl, resolver, resources).length === 0)
      await sleep(RESOLVE_POLL_MS);
    if (signal.aborted) break;
    await sleep(RESOLVE_GRACE_PERIOD_MS);
    const streams = listStreams(lsl, resolver, resources);
    const names = streams.map((info) => describeValue(lsl.getName(info))).join(', ');
    if (streams.length > 1) {
      const message = `${streams.length} streams have the ${property} ${describeValue(value)} (${names}); set stream to a unique name`;
      throw new MiError('AMBIGUOUS_INPUT', functionName, message);
    }
    const [info] = streams;
    if (info === undefined) continue;
    if (lsl.getFormat(info) === STRING_FORMAT) {
      throw new MiError('UNSUPPORTED_FORMAT', functionName, `stream ${names} must be numeric, got strings`);
    }
    if (lsl.getSampleRate(info) === 0) {
      const message = `stream ${names} must have a regular sample rate, got a nominal rate of 0 Hz`;
      throw new MiError('UNSUPPORTED_FORMAT', functionName, message);
    }
    const connection = await openInlet(lsl, info);
    if (connection) return connection;
  }
  return undefined;
}
