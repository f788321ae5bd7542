// EDF+ time-stamped annotation lists (TALs).
import type { RecordingEvent } from '@mi/core';
import type { StringDecoder } from '../../text/decode';

/** Marks the samples that fill the last record of a run. MNE rejects data under any label that starts with BAD. */
export const PADDING_LABEL = 'BAD_record_padding';
/** Marks a gap of zero duration. MNE does not filter across a label that starts with EDGE. */
export const SPLICE_LABEL = 'EDGE splice';

/** Matches the label of a signal that holds annotations instead of samples. */
export const ANNOTATION_SIGNAL = /^[EB]DF Annotations$/;

const [LIST_TERMINATOR, TEXT_TERMINATOR, DURATION_PREFIX] = ['\0', '\x14', '\x15'];

function splitBytes(bytes: Uint8Array, terminator: string): Uint8Array[] {
  const parts: Uint8Array[] = [];
  for (let start = 0; start <= bytes.length; ) {
    const index = bytes.indexOf(terminator.charCodeAt(0), start);
    const end = index < 0 ? bytes.length : index;
    parts.push(bytes.subarray(start, end));
    start = end + 1;
  }
  return parts;
}

/** Parses the annotation lists of one record. The first annotation has an empty label and the record's start time. */
export function parseAnnotations(bytes: Uint8Array, decoder: StringDecoder): RecordingEvent[] {
  return splitBytes(bytes, LIST_TERMINATOR).flatMap((list) => {
    const [timestamp, ...labels] = splitBytes(list, TEXT_TERMINATOR)
      .slice(0, -1)
      .map((text) => decoder.decode(text));
    if (!/^[-+]\d/.test(timestamp)) return [];
    const [onset, duration = 0] = timestamp.split(DURATION_PREFIX).map(Number);
    return Number.isFinite(onset) ? labels.map((label) => ({ onset, duration, label })) : [];
  });
}

/** Merges the copies of an event that MNE writes once per affected channel, as `label@@channel`. */
export function mergeChannelEvents(events: RecordingEvent[], channelNames: string[]): RecordingEvent[] {
  const names = new Set(channelNames);
  const seen = new Set<string>();
  return events.flatMap((event) => {
    const [label, channel] = event.label.split('@@');
    if (!names.has(channel)) return event;
    const key = `${event.onset} ${event.duration} ${label}`;
    if (seen.has(key)) return [];
    seen.add(key);
    return { ...event, label };
  });
}

/** Returns `bytes` without the NUL padding at their end. */
export function trimPadding(bytes: Uint8Array): Uint8Array {
  let end = bytes.length;
  while (end > 0 && bytes[end - 1] === 0) end--;
  return bytes.subarray(0, end);
}

/** Returns whether a record's trimmed annotations hold only its start time. This is much faster than parsing them. */
export function hasOnlyRecordTime(bytes: Uint8Array): boolean {
  const terminator = TEXT_TERMINATOR.charCodeAt(0);
  return bytes.indexOf(terminator) === bytes.length - 2 && bytes[bytes.length - 1] === terminator;
}

/** Returns whether `label` is non-empty and has no terminator character. */
export function isWritableLabel(label: string): boolean {
  return label !== '' && !label.includes(LIST_TERMINATOR) && !label.includes(TEXT_TERMINATOR);
}

/** Formats with nanosecond precision and without an exponent. */
function formatSeconds(seconds: number): string {
  return seconds.toFixed(9).replace(/\.?0+$/, '');
}

/** Formats `event` as one annotation list. */
export function formatAnnotation({ onset, duration, label }: RecordingEvent): string {
  const timestamp = `${onset < 0 ? '-' : '+'}${formatSeconds(Math.abs(onset))}`;
  const durationField = duration > 0 ? DURATION_PREFIX + formatSeconds(duration) : '';
  return timestamp + durationField + TEXT_TERMINATOR + label + TEXT_TERMINATOR + LIST_TERMINATOR;
}
