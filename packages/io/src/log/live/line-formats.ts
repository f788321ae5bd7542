// Adapts the file parsers to input that arrives one line at a time.
import type { FileContext } from '../../file/context';
import { createMemoryFile } from '../../file/input-file';
import { encodeText } from '../../text/decode';
import { type CanTextFormat, LineScanner, parseLines } from '../can/scanner';
import { CanSource } from '../can/source';
import { selectCanTextFormat } from '../can/text-formats';
import { openDelimited } from '../formats/delimited';
import { JsonLinesSource } from '../formats/json-lines';
import type { LogSettings } from '../options';
import { getChannelIndices } from '../resample/scan';
import { ChannelLookup } from '../select/lookup';
import { createCandidateFilter, requireSignals } from '../select/selection';
import type { LogSource, RowBatch } from '../source';

/** A parser for the lines of a live log. */
export interface LineFormat {
  source: LogSource;
  hasTimes: boolean;
  /** Returns the line's row, or an empty batch. */
  parseLine(text: string, line: number): RowBatch;
  getNotes(channelIndices: number[]): string[];
}

const NUMERIC_WORD = /^([-+−(]?\.?\d[\d.:/eTZ+)-]*|nan|n\/a)$/i;

/** Returns whether at least half of the words in `line` are numbers, which distinguishes data from titles and headers. */
function isDataRow(line: string): boolean {
  const words = line.split(/[\s,;|"]+/).filter(Boolean);
  const numberCount = words.filter((word) => NUMERIC_WORD.test(word)).length;
  return (
    /[\t,;|]|^[^a-z]*$/i.test(line) &&
    !line.startsWith('#') &&
    numberCount > 0 &&
    2 * numberCount >= words.length
  );
}

function openCanLines(
  context: FileContext,
  settings: LogSettings,
  format: CanTextFormat,
  head: string,
): LineFormat {
  const source = new CanSource(context, settings, format.name, () => []);
  const decoder = source.createDecoder(createCandidateFilter(source.channels, settings));
  const scanner = new LineScanner();
  const parser = format.createParser(head);
  return {
    source,
    hasTimes: true,
    parseLine(text, line) {
      const { frameCount } = decoder;
      scanner.line = line;
      parseLines(scanner, encodeText(`${text}\n`), parser, decoder);
      const batch = decoder.drain();
      // Every frame advances the clock, so that a signal that stops is detected.
      const hasFrame = decoder.frameCount > frameCount;
      return hasFrame && batch.times.length === 0
        ? { ...batch, times: Float64Array.of(decoder.latestTime) }
        : batch;
    },
    getNotes: (channelIndices) => decoder.getNotes(channelIndices),
  };
}

function openJsonLines(context: FileContext, settings: LogSettings, text: string, line: number): LineFormat {
  const source = new JsonLinesSource(createMemoryFile(context, new Uint8Array(0)), settings, text, line);
  const convert = source.createConverter(createCandidateFilter(source.channels, settings));
  return {
    source,
    hasTimes: source.timeChannelIndex !== undefined,
    parseLine: (text, line) => convert([text], line),
    getNotes: () => source.getNotes(),
  };
}

function openDelimitedLines(context: FileContext, settings: LogSettings, head: string): LineFormat {
  const source = openDelimited(createMemoryFile(context, encodeText(head)), settings);
  const indices = getChannelIndices(
    requireSignals(new ChannelLookup(context, source.channels, settings)).terms,
  );
  const { request, convert } = source.createConverter((index) => indices.includes(index));
  return {
    source,
    hasTimes: source.timeChannelIndex !== undefined,
    parseLine: (text, line) => convert(source.reader.parseRow(encodeText(text), request, line)),
    getNotes: () => source.getNotes(),
  };
}

/** Returns the format of the input that starts with `lines`, or undefined if more lines are needed. */
export function detectLineFormat(
  context: FileContext,
  settings: LogSettings,
  lines: string[],
): LineFormat | undefined {
  const text = lines[lines.length - 1];
  if (text.trimStart().startsWith('{')) return openJsonLines(context, settings, text, lines.length);
  const head = lines.join('\n');
  const canFormat = selectCanTextFormat(context, head);
  // The header of a CAN format ends at the first line that starts with a time or a frame number.
  if (canFormat) return /^\s*\(?\d/.test(text) ? openCanLines(context, settings, canFormat, head) : undefined;
  return isDataRow(text) ? openDelimitedLines(context, settings, head) : undefined;
}
