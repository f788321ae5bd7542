import { describeValue, type Position, type RecordingEvent } from '@mi/core';
import { assertMaxFileSize, createMemoryFile, type InputFile, replaceExtension } from '../../file/input-file';
import { readAllText } from '../../text/text-file';
import { type DeclaredChannel, describeChannels, toUnitVector } from '../channels';
import type { EegSettings } from '../options';
import type { ParsedEegFile } from '../parsed-file';
import { createMultiplexedReaderFactory, createRecordReaderFactory, packSignals } from '../records';
import { BYTES_PER_SAMPLE, type SampleType } from '../sample-types';
import { IniSections, splitValue } from './sections';

const COMMON_SECTION = 'Common Infos';
const SAMPLE_TYPES = {
  INT_16: 'int16',
  UINT_16: 'uint16',
  INT_32: 'int32',
  IEEE_FLOAT_32: 'float32',
} as const;
const MAX_ASCII_BYTES = 500e6;

/** Parses a radius, the polar angle from the vertex, and the azimuth from the right ear, in degrees. */
function parsePosition(coordinates = ''): Position | null {
  const [radius, ...angles] = splitValue(coordinates).map(Number);
  const [polarAngle, azimuth] = angles.map((degrees) => (degrees * Math.PI) / 180);
  const planarRadius = radius * Math.sin(polarAngle);
  return toUnitVector(
    planarRadius * Math.cos(azimuth),
    planarRadius * Math.sin(azimuth),
    radius * Math.cos(polarAngle),
  );
}

function readChannels(header: IniSections): (DeclaredChannel & { gain: number })[] {
  const channelCount = header.requirePositiveNumber(COMMON_SECTION, 'NumberOfChannels');
  const channels = [];
  for (let number = 1; number <= channelCount; number++) {
    const [name, , resolution, unit] = splitValue(header.requireValue('Channel Infos', `Ch${number}`));
    const position = parsePosition(header.getValue('Coordinates', `Ch${number}`));
    channels.push({ name, unit: unit || 'uV', position, gain: Number(resolution || 1) });
  }
  return channels;
}

/** Opens the file that the header names under `key` or, if the set was renamed, the one named like the header. */
function openCompanion(header: IniSections, key: string, extensions: string[]): InputFile {
  const { file } = header;
  const declaredName = header
    .requireValue(COMMON_SECTION, key)
    .replace('$b', () => replaceExtension(file, ''));
  return file.openCompanion([
    declaredName,
    ...extensions.map((extension) => replaceExtension(file, extension)),
  ]);
}

/** Reads the marker file. Labels have the form `Stimulus/S  1`, as in MNE. */
function readMarkers(header: IniSections, sampleRate: number): RecordingEvent[] {
  if (!header.getValue(COMMON_SECTION, 'MarkerFile')) return [];
  const file = openCompanion(header, 'MarkerFile', ['.vmrk', '.amrk']);
  return [...new IniSections(file).getSection('Marker Infos')].flatMap(([key, value], index) => {
    const [type, description, position, size] = splitValue(value);
    // An initial "New Segment" holds only the recording's date.
    if (!/^mk\d+$/.test(key) || (index === 0 && type === 'New Segment' && !(Number(position) > 1))) return [];
    if (!/^\s*-?\d+\s*$/.test(position))
      throw file.context.createError(`marker ${describeValue(value)} has no position`);
    return {
      onset: (Number(position) - 1) / sampleRate,
      duration: (Number(size) || 0) / sampleRate,
      label: `${type}/${description}`,
    };
  });
}

/** Converts ASCII samples to the equivalent float64 file. Without `valuesPerLine`, the first line determines it. */
function convertAsciiData(header: IniSections, file: InputFile, valuesPerLine?: number): InputFile {
  assertMaxFileSize(file, MAX_ASCII_BYTES, 'ASCII data');
  const getSetting = (key: string) => header.getValue('ASCII Infos', key);
  const hasDecimalComma = getSetting('DecimalSymbol') === ',';
  const [skippedLineCount, skippedColumnCount] = ['SkipLines', 'SkipColumns'].map((key) =>
    Number(getSetting(key) ?? 0),
  );
  const lines = readAllText(file, 'BrainVision data in ASCII').trimEnd().split('\n').slice(skippedLineCount);
  const rows = lines.map((line) =>
    (hasDecimalComma ? line.replaceAll(',', '.') : line)
      .trim()
      .split(/[\s,]+/)
      .slice(skippedColumnCount)
      .map(Number),
  );
  const columnCount = valuesPerLine ?? rows[0]?.length ?? 0;
  const invalidRowIndex = rows.findIndex((row) => row.length !== columnCount || !row.every(Number.isFinite));
  if (invalidRowIndex >= 0)
    throw file.context.createError(
      `line ${skippedLineCount + invalidRowIndex + 1} must have ${columnCount} numbers, got ${describeValue(lines[invalidRowIndex])}`,
    );
  const values = new Float64Array(rows.length * columnCount);
  for (const [index, row] of rows.entries()) values.set(row, index * columnCount);
  return createMemoryFile(file.context, values.buffer);
}

function openData(header: IniSections, valuesPerLine?: number): { file: InputFile; type: SampleType } {
  header.readChoice(COMMON_SECTION, 'DataType', { TIMEDOMAIN: true });
  const file = openCompanion(header, 'DataFile', ['.eeg', '.dat']);
  const isAscii = header.readChoice(COMMON_SECTION, 'DataFormat', { BINARY: false, ASCII: true });
  if (isAscii) return { file: convertAsciiData(header, file, valuesPerLine), type: 'float64' };
  header.readChoice('Binary Infos', 'UseBigEndianOrder', { NO: true });
  return { file, type: header.readChoice('Binary Infos', 'BinaryFormat', SAMPLE_TYPES) };
}

/** Returns whether the data has the undeclared last channel of a V-Amp set (`.ahdr` and `.amrk`), even if it was renamed. */
function hasUndeclaredChannel(header: IniSections, valueCount: number, channelCount: number): boolean {
  const names = [header.file.context.fileName, header.getValue(COMMON_SECTION, 'MarkerFile') ?? ''];
  if (names.some((name) => /\.(ahdr|amrk)$/i.test(name))) return true;
  return (
    header.title.includes('V-Amp') && valueCount % channelCount !== 0 && valueCount % (channelCount + 1) === 0
  );
}

/** Opens a `.vhdr` or `.ahdr` header with its data and marker files. */
export function openBrainVision(headerFile: InputFile, { recover, unit }: EegSettings): ParsedEegFile {
  const header = new IniSections(headerFile);
  const declaredChannels = readChannels(header);
  const channels = describeChannels(declaredChannels, unit);
  const sampleRate = 1e6 / header.requirePositiveNumber(COMMON_SECTION, 'SamplingInterval');
  const isMultiplexed = header.readChoice(COMMON_SECTION, 'DataOrientation', {
    MULTIPLEXED: true,
    VECTORIZED: false,
  });
  const { file, type } = openData(header, isMultiplexed ? channels.length : undefined);
  const valueCount = file.size / BYTES_PER_SAMPLE[type];
  const gains = declaredChannels.map(({ gain }) => gain);
  if (hasUndeclaredChannel(header, valueCount, channels.length)) gains.push(1);

  const storedCount = valueCount / gains.length;
  // The position of a multiplexed sample does not depend on DataPoints, which some exports leave stale.
  const declaredCount = isMultiplexed
    ? storedCount
    : Number(header.getValue(COMMON_SECTION, 'DataPoints') ?? storedCount);
  if ((!Number.isInteger(storedCount) || storedCount !== declaredCount) && !(recover && isMultiplexed)) {
    const remedy = isMultiplexed ? '; set recover to true to read the complete samples' : '';
    throw file.context.createError(
      `file is truncated or contradicts its header: ${file.size} bytes do not match ${gains.length} channels${remedy}`,
    );
  }
  const sampleCount = Math.floor(storedCount);
  if (sampleCount === 0) throw file.context.createError('file has no samples', 'INSUFFICIENT_DATA');
  const events = readMarkers(header, sampleRate);
  if (isMultiplexed) {
    const layout = { type, sampleRate, gains, runs: [{ onset: 0, count: sampleCount }] };
    return { channels, events, createReader: createMultiplexedReaderFactory(file, channels, layout) };
  }
  // Vectorized data is a single record that spans the whole recording.
  const { signals, recordBytes } = packSignals(
    gains.map((gain) => ({ type, samplesPerRecord: sampleCount, gain, bias: 0 })),
  );
  const createReader = createRecordReaderFactory(
    { file, dataOffset: 0, recordBytes, duration: [sampleCount, sampleRate], runs: [{ onset: 0, count: 1 }] },
    signals,
    channels,
  );
  return { channels, events, createReader: (indices) => ({ ...createReader(indices), sampleRate }) };
}
