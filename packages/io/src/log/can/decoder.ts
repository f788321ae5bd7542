import { describeValue } from '@mi/core';
import { BatchBuilder, type PairBuffer } from '../batch-builder';
import { type ChannelFilter, getQualifiedName, type RowBatch } from '../source';
import type { CanDatabase } from './database';
import type { DbcMessage } from './dbc';
import type { Bus, FrameSink } from './frames';
import { getSourceAddress } from './j1939';
import { SignalDecoder } from './signal';

const MAX_ROUTE_COUNT = 2 ** 16;
const NO_SENDER = -1;

interface SignalState {
  channelIndex: number;
  decoder: SignalDecoder;
  buffer: PairBuffer;
  /** The J1939 source address from which the signal is read. */
  sender: number;
  hasOtherSenders: boolean;
  invalidCount: number;
}

interface MessageState {
  /** The signals that are decoded. */
  signals: SignalState[];
  /** The first two buses on which the message occurred. */
  bus?: Bus;
  secondBus?: Bus;
}

/** How frames with one key are decoded. */
interface Route {
  message: MessageState;
  sender: number;
  /** Whether the DBC file names this sender, which then takes precedence over others. */
  isDeclaredSender: boolean;
}

/** Decodes CAN frames to batches of signal values. */
export class FrameDecoder implements FrameSink {
  frameCount = 0;
  /** The time of the latest frame, decoded or not. */
  latestTime = Number.NaN;
  readonly #builder = new BatchBuilder();
  readonly #routes = new Map<number, Route | null>();
  readonly #messages = new Map<DbcMessage, MessageState>();
  readonly #busName?: string;
  readonly #busNumber: number;
  readonly #skipped = { count: 0, firstLocation: '' };
  #route: Route | null = null;
  #line = 0;

  /** `bus` is the option of that name. */
  constructor(
    readonly database: CanDatabase,
    readonly filter: ChannelFilter,
    bus: string | undefined,
  ) {
    this.#busName = bus;
    this.#busNumber = Number(bus?.replace(/^can ?/i, ''));
  }

  /** Whether any frame matched a message of the database. */
  get hasMatches(): boolean {
    return this.#messages.size > 0;
  }

  beginFrame(time: number, bus: Bus, key: number, line: number): boolean {
    // The first frame of any message defines time 0.
    if (this.frameCount++ === 0) this.#builder.addRow(time, line);
    this.latestTime = time;
    if (this.#busName !== undefined && bus !== this.#busName && bus !== this.#busNumber) return false;
    let route = this.#routes.get(key);
    if (route === undefined) route = this.#createRoute(key);
    if (route === null) return false;
    const { message } = route;
    if (message.bus !== bus) {
      if (message.bus === undefined) message.bus = bus;
      else message.secondBus ??= bus;
    }
    this.#route = route;
    this.#line = line;
    return true;
  }

  setPayload(bytes: Uint8Array, offset: number, length: number): void {
    const route = this.#route as Route;
    const { signals } = route.message;
    let row = -1;
    for (let index = 0; index < signals.length; index++) {
      const signal = signals[index];
      if (!signal.decoder.isPresent(bytes, offset, length)) continue;
      const value = signal.decoder.decode(bytes, offset);
      if (signal.sender !== route.sender && !acceptSender(signal, route, value)) continue;
      if (Number.isNaN(value)) signal.invalidCount++;
      if (row < 0) row = this.#builder.addRow(this.latestTime, this.#line);
      signal.buffer.push(row, value);
    }
  }

  reportSkipped(location: string): void {
    if (this.#skipped.count++ === 0) this.#skipped.firstLocation = location;
  }

  /** Returns the values that were decoded since the previous call. */
  drain(): RowBatch {
    return this.#builder.drain();
  }

  isPresent(channelIndex: number): boolean {
    return this.#messages.has(this.database.definitions[channelIndex].message);
  }

  /** Returns why the values of a channel must not be used, if there is a reason. */
  findDefect(channelIndex: number): { message: string; isAmbiguous: boolean } | undefined {
    const { message, signal } = this.database.definitions[channelIndex];
    if (signal.defect) return { message: signal.defect, isAmbiguous: false };
    const { bus, secondBus } = this.#messages.get(message) ?? {};
    if (secondBus === undefined) return undefined;
    const buses = [bus, secondBus].map((name) => describeValue(String(name))).join(' and ');
    return {
      message: `message ${describeValue(message.name)} occurs on the buses ${buses}; set bus to one`,
      isAmbiguous: true,
    };
  }

  /** Returns the warnings about skipped input and about the channels with the given indices. */
  getNotes(channelIndices: number[]): string[] {
    const { count, firstLocation } = this.#skipped;
    const notes =
      count > 0 ? [`skipped ${count} incomplete or malformed frames, the first at ${firstLocation}`] : [];
    const selected = new Set(channelIndices);
    for (const signal of this.#messages.values().flatMap(({ signals }) => signals)) {
      if (!selected.has(signal.channelIndex)) continue;
      const name = describeValue(getQualifiedName(this.database.channels[signal.channelIndex]));
      if (signal.invalidCount > 0) {
        notes.push(
          `${name} is "error" or "not available" in ${signal.invalidCount} frames, which are read as NaN`,
        );
      }
      if (signal.hasOtherSenders) {
        notes.push(
          `${name} has several senders, and is read from source address 0x${signal.sender.toString(16)}`,
        );
      }
    }
    return notes;
  }

  #createRoute(key: number): Route | null {
    const definition = this.database.findMessage(key);
    const message = definition && (this.#messages.get(definition) ?? this.#createMessageState(definition));
    const sender = definition?.isJ1939 ? getSourceAddress(key) : NO_SENDER;
    const route = message?.signals.length
      ? { message, sender, isDeclaredSender: sender === getSourceAddress(definition?.key ?? 0) }
      : null;
    if (this.#routes.size >= MAX_ROUTE_COUNT) this.#routes.clear();
    this.#routes.set(key, route);
    return route;
  }

  #createMessageState(definition: DbcMessage): MessageState {
    const firstChannelIndex = this.database.getFirstChannelIndex(definition);
    const signals = definition.signals.flatMap((signal, signalIndex) => {
      const channelIndex = firstChannelIndex + signalIndex;
      if (!this.filter(channelIndex)) return [];
      const decoder = new SignalDecoder(definition, signal);
      const buffer = this.#builder.getChannelBuffer(channelIndex);
      return { channelIndex, decoder, buffer, sender: NO_SENDER, hasOtherSenders: false, invalidCount: 0 };
    });
    const message = { signals, bus: undefined, secondBus: undefined };
    this.#messages.set(definition, message);
    return message;
  }
}

/**
 * Several J1939 nodes may send one PGN, each marking the parameters that it lacks "not available". A signal is read
 * from the sender that the DBC file names, or else from the first one with a valid value.
 */
function acceptSender(signal: SignalState, route: Route, value: number): boolean {
  if (Number.isNaN(value)) return signal.sender === NO_SENDER;
  const hasSender = signal.sender !== NO_SENDER;
  signal.hasOtherSenders ||= hasSender;
  if (hasSender && !route.isDeclaredSender) return false;
  signal.sender = route.sender;
  return true;
}
