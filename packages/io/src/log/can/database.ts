import type { FileContext } from '../../file/context';
import type { LogChannel } from '../source';
import { type DbcMessage, type DbcSignal, parseDbc } from './dbc';
import { EXTENDED_FLAG } from './frames';
import { getPgn, getSourceAddress, isProprietaryPgn, NULL_ADDRESS } from './j1939';
import { describeSignal } from './signal';

/** The messages of a DBC file, indexed by identifier and by J1939 parameter group. */
export class CanDatabase {
  /** One channel per signal. */
  readonly channels: LogChannel[] = [];
  /** The definition of each channel. */
  readonly definitions: { message: DbcMessage; signal: DbcSignal }[] = [];
  readonly #firstChannelIndices = new Map<DbcMessage, number>();
  readonly #messagesByKey: Map<number, DbcMessage[]>;
  readonly #messagesByPgn: Map<number, DbcMessage[]>;

  /** Throws `INVALID_OPTION` if `dbc` is undefined, and `INVALID_FILE` if it defines no signal. */
  constructor(context: FileContext, dbc: string | undefined) {
    if (dbc === undefined) {
      throw context.createError(
        'a CAN log requires the DBC file that defines its messages; set dbc',
        'INVALID_OPTION',
      );
    }
    const messages = parseDbc(context, dbc);
    for (const message of messages) {
      this.#firstChannelIndices.set(message, this.channels.length);
      for (const signal of message.signals) {
        this.channels.push(describeSignal(message, signal));
        this.definitions.push({ message, signal });
      }
    }
    this.#messagesByKey = Map.groupBy(messages, ({ key }) => key);
    this.#messagesByPgn = Map.groupBy(
      messages.filter(({ isJ1939 }) => isJ1939),
      ({ key }) => getPgn(key),
    );
  }

  /** Returns the definition of frames with `key`. J1939 frames match by PGN, preferring the same source address. */
  findMessage(key: number): DbcMessage | undefined {
    const exact = this.#messagesByKey.get(key);
    if (exact || !(key & EXTENDED_FLAG)) return exact?.[0];
    const pgn = getPgn(key);
    const candidates = this.#messagesByPgn.get(pgn) ?? [];
    const findSender = (address: number) =>
      candidates.find((message) => getSourceAddress(message.key) === address);
    // Different senders use the same proprietary PGN for different layouts.
    const fallback = isProprietaryPgn(pgn) ? undefined : candidates[0];
    return findSender(getSourceAddress(key)) ?? findSender(NULL_ADDRESS) ?? fallback;
  }

  /** Returns the index of the channel of the first signal of `message`. The others follow in order. */
  getFirstChannelIndex(message: DbcMessage): number {
    return this.#firstChannelIndices.get(message) ?? 0;
  }
}
