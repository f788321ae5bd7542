// Converts status and marker channels to events.
import type { RecordingEvent } from '@mi/core';
import type { ParsedEegFile, SampleReader, TimeSpan } from './parsed-file';
import { findSegments } from './segments';

const BLOCK_SAMPLE_COUNT = 2 ** 16;
/** BioSemi stores the amplifier's state in the higher bits. */
const TRIGGER_MASK = 0xffff;
const MARKER_NAME = /^(event|marker)/i;

/** Calls `visit` for each sample in `span` that differs from its predecessor, which is 0 at the start of the file. */
function visitChanges(
  reader: SampleReader,
  span: TimeSpan,
  visit: (value: number, previous: number, onset: number, isFirst: boolean) => void,
): { sampleCount: number; zeroCount: number } {
  const block = new Float64Array(BLOCK_SAMPLE_COUNT);
  let [sampleCount, zeroCount] = [0, 0];
  for (const { onset, count, fileIndex } of findSegments(reader, span)) {
    if (fileIndex > 0) reader.read(fileIndex - 1, fileIndex, [block]);
    let previous = fileIndex > 0 ? block[0] : 0;
    for (let start = 0; start < count; start += block.length) {
      const length = Math.min(block.length, count - start);
      reader.read(fileIndex + start, fileIndex + start + length, [block]);
      for (let index = 0; index < length; index++) {
        const value = block[index];
        if (Math.abs(value) < 0.5) zeroCount++;
        if (value === previous) continue;
        visit(value, previous, onset + (start + index) / reader.sampleRate, fileIndex + start + index === 0);
        previous = value;
      }
    }
    sampleCount += count;
  }
  return { sampleCount, zeroCount };
}

/** Returns an event wherever a trigger line goes high. This includes every step that MNE's `find_events` reports. */
function readTriggerEvents(reader: SampleReader, span: TimeSpan): RecordingEvent[] {
  const events: RecordingEvent[] = [];
  visitChanges(reader, span, (value, previous, onset, isFirst) => {
    const code = Math.round(value) & TRIGGER_MASK;
    if (!isFirst && code & ~Math.round(previous)) events.push({ onset, duration: 0, label: String(code) });
  });
  return events;
}

/**
 * Returns an event at each new nonzero code. Clinical recorders give names such as "Event marker" to analog inputs,
 * so a channel that is never 0, or that changes in over an eighth of its samples, yields none.
 */
function readMarkerEvents(reader: SampleReader, span: TimeSpan): RecordingEvent[] {
  const events: RecordingEvent[] = [];
  const { sampleCount, zeroCount } = visitChanges(reader, span, (value, previous, onset) => {
    const code = Math.round(value);
    if (code !== 0 && code !== Math.round(previous)) events.push({ onset, duration: 0, label: String(code) });
  });
  const isAnalog = zeroCount === 0 || events.length > Math.max(sampleCount / 8, 2);
  return isAnalog ? [] : events;
}

/** Returns `markers` without the index and type columns that accompany a marker value column, as in Emotiv's files. */
export function excludeMarkerMetadata<Item extends { name: string }>(markers: Item[]): Item[] {
  const hasValueColumn = markers.some(({ name }) => /value/i.test(name));
  return markers.filter(({ name }) => !(hasValueColumn && /(index|type)$/i.test(name)));
}

/** Returns the file's events and those of its status channels in `span`, whether or not the channels are selected. */
export function collectEvents(file: ParsedEegFile, span: TimeSpan, sampleRate: number): RecordingEvent[] {
  const statusChannels = file.channels.flatMap(({ name, type }, index) =>
    type === 'status' ? { name, index } : [],
  );
  const triggers = excludeMarkerMetadata(statusChannels).flatMap(({ name, index }) =>
    (MARKER_NAME.test(name) ? readMarkerEvents : readTriggerEvents)(file.createReader([index]), span),
  );
  // A file that was written from a recording has its triggers as annotations too.
  const getKey = ({ onset, label }: RecordingEvent) => `${Math.round(onset * sampleRate)} ${label}`;
  const annotated = new Set(triggers.length > 0 ? file.events.map(getKey) : []);
  return [...file.events, ...triggers.filter((event) => !annotated.has(getKey(event)))];
}
