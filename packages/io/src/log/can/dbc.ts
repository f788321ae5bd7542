// Parses Vector's DBC format. A malformed line affects only the signal that it describes.
import { describeValue } from '@mi/core';
import type { FileContext } from '../../file/context';
import { EXTENDED_FLAG, toFrameKey } from './frames';
import { getPgn, WELL_KNOWN_PGNS } from './j1939';

export interface DbcSignal {
  name: string;
  /** The full name, if `name` is truncated to 32 characters. */
  longName?: string;
  unit: string;
  startBit: number;
  bitCount: number;
  isLittleEndian: boolean;
  type: 'unsigned' | 'signed' | 'float';
  factor: number;
  offset: number;
  /** The declared maximum, which public files often get wrong. */
  maximum: number;
  /** The `VAL_` descriptions, by raw value. */
  valueNames: Map<number, string>;
  isMultiplexor: boolean;
  /** The signal is present only if the multiplexor's raw value is in one of these inclusive ranges. */
  multiplexorRanges?: number[][];
  multiplexor?: DbcSignal;
  /** Why the signal cannot be decoded. */
  defect?: string;
}

export interface DbcMessage {
  name: string;
  /** See `toFrameKey`. */
  key: number;
  isJ1939: boolean;
  signals: DbcSignal[];
}

/** Holds the signals that belong to no message. */
const PSEUDO_MESSAGE_ID = 0xc0000000;
/** The largest J1939 transport message has 1,785 bytes. */
const MAX_BIT_COUNT = 8 * 1785;

const MESSAGE = /^BO_\s+(0x[\da-f]+|\d+)\s*([^\s:]*)/i;
const SIGNAL_NAME = /^SG_\s+([^\s:]+)(?:\s+(m(\d*))?(M?))?/;
const SIGNAL_LAYOUT =
  /:\s*(\d+)\s*\|\s*(\d+)\s*@\s*([01])\s*([-+])\s*\(([^,()]+),([^,()]+)\)\s*(?:\[[^|\]]*\|([^\]]*)\])?/;
const STATEMENT_START = /^(BO_|SG_|CM_|VAL_|BA_|SIG_|BU_|EV_)\w*(\s|:|$)/;

/** Splits `text` into trimmed statements, joining the lines of multi-line comments and value tables. */
function* splitStatements(text: string): Generator<{ statement: string; line: number }> {
  const lines = text.split(/\r\n?|\n/).map((line) => line.trim());
  const hasOddQuoteCount = (line: string) => line.replaceAll('\\"', '').split('"').length % 2 === 0;
  for (let index = 0; index < lines.length; index++) {
    const line = index + 1;
    let statement = lines[index];
    if (statement.startsWith('CM_') && hasOddQuoteCount(statement) && !/"\s*;$/.test(statement)) {
      do index++;
      while (index < lines.length && !lines[index].includes('"'));
      continue;
    }
    const isContinued = () => !lines[index].endsWith(';') && !STATEMENT_START.test(lines[index + 1] ?? 'BO_');
    while (/^VAL_\w*\s/.test(lines[line - 1]) && isContinued()) statement += ` ${lines[++index]}`;
    yield { statement, line };
  }
}

function parseSignal(statement: string, line: number): DbcSignal {
  const [, name = '', multiplexed, multiplexorValue, multiplexor] = SIGNAL_NAME.exec(statement) ?? [];
  const [, startBit, bitCount, byteOrder, sign, factor, offset, maximum] =
    SIGNAL_LAYOUT.exec(statement) ?? [];
  const isValid =
    +bitCount >= 1 && +startBit + +bitCount <= 2 * MAX_BIT_COUNT && Number.isFinite(+factor + +offset);
  return {
    name,
    unit: statement.split('"')[1]?.trim() ?? '',
    startBit: isValid ? Number(startBit) : 0,
    bitCount: isValid ? Number(bitCount) : 1,
    isLittleEndian: byteOrder === '1',
    type: sign === '-' ? 'signed' : 'unsigned',
    factor: isValid ? Number(factor) : 1,
    offset: isValid ? Number(offset) : 0,
    maximum: Number(maximum),
    valueNames: new Map(),
    // Some public files write the multiplexor as a bare `m`.
    isMultiplexor: multiplexor === 'M' || multiplexed === 'm',
    multiplexorRanges: multiplexorValue ? [[Number(multiplexorValue), Number(multiplexorValue)]] : undefined,
    defect: isValid
      ? undefined
      : `line ${line} of the DBC is not a valid signal: ${describeValue(statement)}`,
  };
}

function parseValueNames(text: string): Map<number, string> {
  return new Map(
    text.matchAll(/(?<![\d.])(-?\d+)(?:\.0*)?\s*"([^"]*)"/g).map(([, value, name]) => [Number(value), name]),
  );
}

/** Accumulates the statements of one file. */
class DbcParser {
  /** Keyed by the identifier as written in the file. */
  readonly messages = new Map<number, DbcMessage>();
  readonly #signals = new Map<string, DbcSignal>();
  readonly #valueTables = new Map<string, Map<number, string>>();
  readonly #frameFormats = new Map<DbcMessage, string>();
  #frameFormatNames: string[] = [];
  #defaultFrameFormat = '';
  #isJ1939 = false;
  #currentId = Number.NaN;

  parseStatement(statement: string, line: number): void {
    const [keyword, ...words] = statement.split(/[\s:;"]+/);
    const signal = this.#signals.get(`${Number(words[0])} ${words[1]}`);
    if (keyword === 'BO_') this.#addMessage(statement);
    else if (keyword === 'SG_') this.#addSignal(parseSignal(statement, line));
    else if (keyword === 'VAL_TABLE_') this.#valueTables.set(words[0], parseValueNames(statement));
    else if (keyword.startsWith('BA_')) this.#parseAttribute(keyword, words, statement);
    else if (signal && keyword === 'VAL_') {
      signal.valueNames = this.#valueTables.get(words[2]) ?? parseValueNames(statement);
    } else if (signal && keyword === 'SIG_VALTYPE_' && ['1', '2'].includes(words[2])) signal.type = 'float';
    else if (signal && keyword === 'SG_MUL_VAL_') {
      signal.multiplexor = this.#signals.get(`${Number(words[0])} ${words[2]}`);
      signal.multiplexorRanges = words
        .slice(3)
        .join('')
        .split(',')
        .map((range) => range.split('-').map(Number));
    }
  }

  /** Resolves the references between statements. */
  resolveMessages(): DbcMessage[] {
    const messages = [...this.messages.values()];
    const extended = messages.filter(({ key }) => key & EXTENDED_FLAG);
    const isJ1939 = this.#isJ1939 || extended.some(({ key }) => WELL_KNOWN_PGNS.includes(getPgn(key)));
    for (const message of extended) {
      const format = this.#frameFormats.get(message);
      const formatName = this.#frameFormatNames[Number(format)] ?? format;
      // Exporters label all messages "ExtendedCAN", so that label does not override a well-known PGN.
      message.isJ1939 = formatName
        ? formatName === 'J1939PG' || WELL_KNOWN_PGNS.includes(getPgn(message.key))
        : isJ1939 || this.#defaultFrameFormat === 'J1939PG';
    }
    for (const { signals } of messages) {
      const multiplexor = signals.find((signal) => signal.isMultiplexor && !signal.multiplexorRanges);
      for (const signal of signals.filter(({ multiplexorRanges }) => multiplexorRanges)) {
        signal.multiplexor ??= multiplexor;
        signal.defect ??= signal.multiplexor
          ? signal.multiplexor.defect
          : `the DBC defines no multiplexor for the multiplexed signal ${describeValue(signal.name)}`;
      }
    }
    return messages;
  }

  #addMessage(statement: string): void {
    const [, id, name] = MESSAGE.exec(statement) ?? [];
    this.#currentId = Number(id);
    if (
      !(this.#currentId < 2 ** 32) ||
      this.#currentId === PSEUDO_MESSAGE_ID ||
      this.messages.has(this.#currentId)
    )
      return;
    const key = toFrameKey(this.#currentId, this.#currentId >= 2 ** 31);
    this.messages.set(this.#currentId, { name: name || id, key, isJ1939: false, signals: [] });
  }

  #addSignal(signal: DbcSignal): void {
    const key = `${this.#currentId} ${signal.name}`;
    if (this.#signals.has(key)) return;
    this.#signals.set(key, signal);
    this.messages.get(this.#currentId)?.signals.push(signal);
  }

  #parseAttribute(keyword: string, words: string[], statement: string): void {
    const [name, , id, ...values] = words;
    const message = this.messages.get(Number(id));
    if (keyword === 'BA_DEF_' && words[1] === 'VFrameFormat') {
      this.#frameFormatNames = [...statement.matchAll(/"([^"]*)"/g)].slice(1).map((match) => match[1]);
    }
    if (name === 'ProtocolType' || (name === 'SPN' && keyword === 'BA_')) {
      this.#isJ1939 ||= name === 'SPN' || statement.includes('J1939');
    }
    if (keyword === 'BA_DEF_DEF_' && name === 'VFrameFormat') this.#defaultFrameFormat = words[1];
    if (keyword !== 'BA_' || !message) return;
    if (name === 'VFrameFormat') this.#frameFormats.set(message, values[0]);
    if (name === 'SystemMessageLongSymbol' && values[0]) message.name = values[0];
    const signal =
      name === 'SystemSignalLongSymbol' ? this.#signals.get(`${Number(id)} ${values[0]}`) : undefined;
    if (signal && values[1]) signal.longName = values[1];
  }
}

/** Returns the messages of a DBC file. Throws `INVALID_FILE` if it defines no signal. */
export function parseDbc(context: FileContext, text: string): DbcMessage[] {
  const parser = new DbcParser();
  for (const { statement, line } of splitStatements(text)) parser.parseStatement(statement, line);
  const messages = parser.resolveMessages();
  if (messages.some(({ signals }) => signals.length > 0)) return messages;
  throw context.createError(`dbc defines no signal; expected a DBC file, got ${describeValue(text)}`);
}
