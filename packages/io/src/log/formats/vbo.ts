// Racelogic VBOX logs.
import type { InputFile } from '../../file/input-file';
import { decodeUtf8, StringDecoder } from '../../text/decode';
import { TableReader } from '../../text/table-reader';
import { readWholeLines } from '../../text/text-file';
import { createMidnightUnwrapper } from '../../text/timestamps';
import type { LogSettings } from '../options';
import { ChannelLookup } from '../select/lookup';
import type { LogChannel } from '../source';
import { TableSource } from './delimited';

/** Matches the start of a VBO file. */
export const VBO_SIGNATURE = /^\[(header|column names)\]/im;

const UNIT_SUFFIX = / (kmh|km\/h|mph|knots|kts|g|m\/s(\^?[2²])?|(deg|rad|°)(\/s(ec)?)?)$/i;
/** The channels of the GPS engine, which `[channel units]` does not list. */
const STANDARD_CHANNEL =
  /^(sat(ellite)?s|time|lat(itude)?|long(itude)?|velocity|heading|height|vert(ical|-vel).*|(long|lat) ?acc(el)?)( |$)/i;

/** Returns the lines of each `[section]`, including blank ones. */
function parseSections(lines: string[]): Map<string, string[]> {
  const sections = new Map<string, string[]>();
  let section: string[] = [];
  for (const line of lines) {
    const title = /^\[(.+)\]$/.exec(line.trim());
    if (title) section = [];
    if (title) sections.set(title[1].toLowerCase(), section);
    else section.push(line.trim());
  }
  return sections;
}

/**
 * Standard channels end their `[header]` line with a unit. `[channel units]` has one line, possibly blank, for each of
 * the last channels, followed by blank lines that separate the sections.
 */
function parseChannels(sections: Map<string, string[]>): LogChannel[] {
  const names = (sections.get('column names') ?? []).join(' ').split(/\s+/).filter(Boolean);
  const headerLines = sections.get('header')?.filter(Boolean) ?? [];
  const titles = headerLines.length === names.length ? headerLines : names;
  const units = sections.get('channel units') ?? [];
  const firstCustomIndex = titles.findIndex(
    (title) => !STANDARD_CHANNEL.test(title) && !UNIT_SUFFIX.test(title),
  );
  const customCount = firstCustomIndex < 0 ? 0 : names.length - firstCustomIndex;
  if (units.at(-1) === '') units.pop();
  while (units.at(-1) === '' && units.length > customCount) units.pop();
  return names.map((name, index) => {
    // Loggers truncate units such as `°_(Degree)` to nine characters.
    const listedUnit = units[index - names.length + units.length]?.split('_(')[0];
    return { name, unit: UNIT_SUFFIX.exec(titles[index])?.[1] ?? listedUnit };
  });
}

/** Returns a function that converts times such as 142619.86, for 14:26:19.86, to seconds in place. */
function createClock(): (times: Float64Array) => void {
  const unwrapMidnight = createMidnightUnwrapper();
  return (times) => {
    for (let row = 0; row < times.length; row++) {
      const time = times[row];
      times[row] = unwrapMidnight(time - 40 * Math.floor(time / 100) - 2400 * Math.floor(time / 10_000));
    }
  };
}

/** Opens a VBO file. Throws `INVALID_FILE` if a required section is missing. */
export function openVbo(file: InputFile, settings: LogSettings): TableSource {
  const { context } = file;
  const head = readWholeLines(file, 0);
  // With one character per byte, string indices are byte offsets.
  const data = /^\[data\][^\r\n]*(\r\n?|\n|$)/im.exec(decodeUtf8(head.map((byte) => Math.min(byte, 0x7f))));
  if (!data) throw context.createError('VBO file has no [data] section');
  const lines = new StringDecoder(context).decode(head.subarray(0, data.index)).split(/\r\n?|\n/);
  const channels = parseChannels(parseSections(lines.slice(0, -1)));
  if (channels.length === 0) throw context.createError('VBO file has no [column names] section');
  const body = {
    columns: channels.map(({ name }) => name),
    offset: data.index + data[0].length,
    line: lines.length + 1,
  };
  const reader = new TableReader(file, { separator: ' ', body });
  return new TableSource(
    'VBO',
    reader,
    channels,
    new ChannelLookup(context, channels, settings),
    createClock,
  );
}
