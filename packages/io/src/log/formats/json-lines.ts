import { describeValue, SIGNAL_UNITS } from '@mi/core';
import type { FileContext } from '../../file/context';
import type { InputFile } from '../../file/input-file';
import { StringDecoder } from '../../text/decode';
import { describeCell } from '../../text/table';
import { readLineChunks } from '../../text/text-file';
import { TimestampParser } from '../../text/timestamps';
import type { LogSettings } from '../options';
import { ChannelLookup } from '../select/lookup';
import { hasConventionalName } from '../select/names';
import { createRowClock, createTimeConverter } from '../select/time-unit';
import { type ChannelFilter, isSignalName, type LogChannel, type LogSource, type RowBatch } from '../source';
import { createSegmentFinder, isSimulatedFlag } from './delimited';
import { ChannelRegistry, RecordCollector } from './records';

/** Matches blank lines, comments and code fences. */
const SKIPPED_LINE = /^\s*($|#|\/\/|```)/;

type JsonRecord = Record<string, unknown>;

/** Converts successive groups of lines to batches. */
export type LineConverter = (lines: string[], firstLine: number) => RowBatch;

function parseRecord(context: FileContext, text: string, line: number): JsonRecord {
  let record: unknown;
  try {
    // Python's json module writes missing values as NaN.
    record = JSON.parse(text.includes('NaN') ? text.replace(/(?<=[:,[]\s?)NaN\b/g, 'null') : text);
  } catch {
    // Reported below, together with JSON values that are not objects.
  }
  if (typeof record === 'object' && record !== null && !Array.isArray(record)) return record as JsonRecord;
  throw context.createError(`line ${line}: expected one JSON object per line, got ${describeValue(text)}`);
}

/** A log with one JSON object per line. Keys that are standard signal names have the standard units. */
export class JsonLinesSource implements LogSource<Iterable<RowBatch>> {
  readonly format = 'JSON Lines';
  readonly layout = 'messages';
  readonly channels: LogChannel[];
  readonly timeChannelIndex?: number;
  readonly simulated: boolean;
  readonly #registry: ChannelRegistry;
  /** The keys of the first record. */
  readonly #lookup: ChannelLookup;
  readonly #timeColumn?: number;
  readonly #segmentKey?: string;
  readonly #hasTimestamps: boolean;
  readonly #notes = new Set<string>();

  constructor(
    readonly file: InputFile,
    settings: LogSettings,
    firstText: string,
    firstLine: number,
  ) {
    const first = parseRecord(file.context, firstText, firstLine);
    // A key named exactly `time` holds seconds, unless its value exceeds 1e11, as Unix milliseconds do.
    const keys = Object.keys(first).map((name) => ({
      name,
      unit: name === 'time' && !(Number(first[name]) > 1e11) ? 's' : undefined,
    }));
    this.#lookup = new ChannelLookup(file.context, keys, settings);
    this.#timeColumn = this.#lookup.findSpecialColumn('time');
    this.#segmentKey = keys[this.#lookup.findSpecialColumn('segment') ?? -1]?.name;
    const timeKey = keys[this.#timeColumn ?? -1];
    this.#hasTimestamps =
      typeof first[timeKey?.name] === 'string' && Number.isNaN(Number(first[timeKey.name]));
    this.simulated = isSimulatedFlag(first.simulated);
    this.#registry = new ChannelRegistry((name) => {
      if (name === timeKey?.name) return { kind: 'time', unit: timeKey.unit };
      if ([this.#segmentKey, 'simulated'].includes(name) || hasConventionalName({ name }, 'time'))
        return { kind: 'time' };
      return isSignalName(name) ? { unit: SIGNAL_UNITS[name] } : {};
    });
    this.channels = this.#registry.channels;
    if (timeKey) this.timeChannelIndex = this.#registry.register(undefined, timeKey.name);
  }

  *read(filter: ChannelFilter): Generator<RowBatch> {
    const convert = this.createConverter(filter);
    const decoder = new StringDecoder(this.file.context);
    let line = 1;
    for (const chunk of readLineChunks(this.file)) {
      const lines = decoder.decode(chunk).split(/\r\n?|\n/);
      yield convert(lines, line);
      line += lines.length - 1;
    }
  }

  getNotes(): string[] {
    return [...this.#notes];
  }

  createConverter(filter: ChannelFilter): LineConverter {
    const collector = new RecordCollector(this.#registry, filter);
    const readTimes = this.#createTimeReader();
    const findSegmentRows = createSegmentFinder();
    const segmentKey = this.#segmentKey;
    return (lines, firstLine) => {
      const records: JsonRecord[] = [];
      const lineNumbers: number[] = [];
      for (const [index, text] of lines.entries()) {
        if (SKIPPED_LINE.test(text)) continue;
        records.push(this.#parseLine(text, firstLine + index));
        lineNumbers.push(firstLine + index);
      }
      const times = readTimes(records, lineNumbers);
      for (const [row, record] of records.entries()) collector.add(times[row], lineNumbers[row], record);
      const segmentRows = segmentKey
        ? findSegmentRows(records.map((record) => record[segmentKey]))
        : undefined;
      return { ...collector.drain(), segmentRows };
    };
  }

  /** Parses a record, and converts numbers that are written as strings. */
  #parseLine(text: string, line: number): JsonRecord {
    const record = parseRecord(this.file.context, text, line);
    for (const key in record) {
      const value = record[key];
      if (typeof value !== 'string') continue;
      if (value.trim() !== '' && Number.isFinite(Number(value))) record[key] = Number(value);
      else if (isSignalName(key)) {
        throw this.file.context.createError(
          `line ${line}: ${key} must be a number or null, got ${describeValue(value)}`,
        );
      }
    }
    return record;
  }

  #createTimeReader(): (records: JsonRecord[], lineNumbers: number[]) => Float64Array {
    const column = this.#timeColumn;
    if (column === undefined) {
      const generateTimes = createRowClock(this.#lookup);
      return (records) => generateTimes(records.length);
    }
    const { context, channels } = this.#lookup;
    const key = channels[column].name;
    if (this.#hasTimestamps) {
      const parser = new TimestampParser();
      return (records, lineNumbers) => {
        const texts = records.map((record) => String(record[key] ?? ''));
        return parser.parse(texts, (row, reason, code) =>
          context.createError(`line ${lineNumbers[row]}: ${describeCell(texts[row], key)} ${reason}`, code),
        );
      };
    }
    const convertTimes = createTimeConverter(this.#lookup, column, (note) => this.#notes.add(note));
    return (records) => {
      const times = new Float64Array(
        records.map((record) => (typeof record[key] === 'number' ? record[key] : NaN)),
      );
      convertTimes(times);
      return times;
    };
  }
}

/** Opens the file that starts with `head`, or returns undefined if its first record is not JSON. */
export function openJsonLines(
  file: InputFile,
  settings: LogSettings,
  head: string,
): JsonLinesSource | undefined {
  const lines = head.split(/\r\n?|\n/);
  const index = lines.findIndex((line) => !SKIPPED_LINE.test(line));
  return /^\s*(\{|\[\s*(\{|$))/.test(lines[index])
    ? new JsonLinesSource(file, settings, lines[index], index + 1)
    : undefined;
}
