// Divides a recording into EDF records for writing.
import { MiError, type Recording, type RecordingEvent, range, rule } from '@mi/core';
import { encodeText } from '../../text/decode';
import { formatAnnotation, isWritableLabel, PADDING_LABEL, SPLICE_LABEL } from './annotations';
import { formatNumericField } from './header';

type RecordingMetadata = Omit<Recording, 'data'>;

/** The contiguous samples from index `start` up to `end`, which begin at `onset` seconds. */
export interface SampleRange {
  onset: number;
  start: number;
  end: number;
}

export interface RecordPlan {
  samplesPerRecord: number;
  /** The text of the header field. */
  recordSeconds: string;
  isContinuous: boolean;
  /** The samples of each record. The last record of a run may have fewer than `samplesPerRecord`. */
  records: SampleRange[];
  /** The annotations of each record. */
  annotations: Uint8Array[];
}

/** Splits the recording at its gaps. A gap below half a sample cannot be stored as one, and becomes a splice event. */
function splitAtGaps(
  functionName: string,
  { gaps = [], sampleRate }: RecordingMetadata,
  sampleCount: number,
) {
  const runs: SampleRange[] = [{ onset: 0, start: 0, end: sampleCount }];
  const splices: RecordingEvent[] = [];
  let gapSeconds = 0;
  for (const [index, { sample, duration }] of gaps.entries()) {
    rule
      .integer({ above: gaps[index - 1]?.sample ?? 0, below: sampleCount })
      .check(functionName, `gaps[${index}].sample`, sample);
    gapSeconds += rule.number({ min: 0 }).check(functionName, `gaps[${index}].duration`, duration);
    const run = runs[runs.length - 1];
    if (duration * sampleRate < 0.5) {
      splices.push({
        onset: run.onset + (sample - run.start) / sampleRate,
        duration: 0,
        label: SPLICE_LABEL,
      });
      continue;
    }
    run.end = sample;
    runs.push({ onset: sample / sampleRate + gapSeconds, start: sample, end: sampleCount });
  }
  return { runs, splices };
}

/** Chooses a record of about a second that represents the rate exactly and, if possible, needs no padding. */
function chooseRecordSize(
  functionName: string,
  sampleRate: number,
  runs: SampleRange[],
): Pick<RecordPlan, 'samplesPerRecord' | 'recordSeconds'> {
  const preferredSize = Math.min(Math.ceil(sampleRate), 2 ** 16);
  const sizes = [
    ...range(preferredSize).map((decrement) => preferredSize - decrement),
    ...range(preferredSize).map((increment) => preferredSize + increment + 1),
  ];
  const countPadding = (size: number, { start, end }: SampleRange) => (size - ((end - start) % size)) % size;
  const feasibleSizes = sizes.filter((size) =>
    runs.slice(1).every(({ onset }, index) => {
      const previous = runs[index];
      return (
        previous.end - previous.start + countPadding(size, previous) <=
        (onset - previous.onset) * sampleRate + 1e-6
      );
    }),
  );
  const unpaddedSizes = feasibleSizes.filter(
    (size) => size >= preferredSize / 8 && runs.every((run) => countPadding(size, run) === 0),
  );
  for (const tolerance of [1e-14, 1e-8, 1e-6]) {
    for (const samplesPerRecord of [...unpaddedSizes, ...feasibleSizes]) {
      const recordSeconds = formatNumericField(samplesPerRecord / sampleRate, Math.round);
      const rateError = Math.abs((Number(recordSeconds) * sampleRate) / samplesPerRecord - 1);
      if (recordSeconds && rateError < tolerance) return { samplesPerRecord, recordSeconds };
    }
  }
  const message = `no EDF record size represents ${sampleRate} Hz with these gaps; resample, or write each segment to its own file`;
  throw new MiError('UNSUPPORTED_FORMAT', functionName, message);
}

/** Encodes each record's annotations: its start time, and then the events that start in it. */
function encodeAnnotations(records: SampleRange[], events: RecordingEvent[]): Uint8Array[] {
  const lists = records.map(({ onset }) => formatAnnotation({ onset, duration: 0, label: '' }));
  let recordIndex = 0;
  for (const event of events.toSorted((a, b) => a.onset - b.onset)) {
    while (records[recordIndex + 1]?.onset <= event.onset) recordIndex++;
    lists[recordIndex] += formatAnnotation(event);
  }
  return lists.map(encodeText);
}

function validateEvents(functionName: string, events: RecordingEvent[]): RecordingEvent[] {
  const onsetRule = rule.number({ above: -1e15, below: 1e15 });
  const durationRule = rule.number({ min: 0, below: 1e15 });
  const labelRule = rule.predicate<string>(
    'a non-empty string without control characters',
    (value) => typeof value === 'string' && isWritableLabel(value),
  );
  return rule
    .array(rule.required<RecordingEvent>())
    .check(functionName, 'events', events)
    .map(({ onset, duration, label }, index) => ({
      onset: onsetRule.check(functionName, `events[${index}].onset`, onset),
      duration: durationRule.check(functionName, `events[${index}].duration`, duration),
      label: labelRule.check(functionName, `events[${index}].label`, label),
    }));
}

/** Plans the records of `sampleCount` samples. Throws `INVALID_INPUT` for an invalid rate, event or gap. */
export function planRecords(
  functionName: string,
  recording: RecordingMetadata,
  sampleCount: number,
): RecordPlan {
  const sampleRate = rule.number({ above: 0 }).check(functionName, 'sampleRate', recording.sampleRate);
  const { runs, splices } = splitAtGaps(functionName, recording, sampleCount);
  const events = [...validateEvents(functionName, recording.events), ...splices];
  const { samplesPerRecord, recordSeconds } = chooseRecordSize(functionName, sampleRate, runs);
  const period = Number(recordSeconds) / samplesPerRecord;
  const records = runs.flatMap(({ onset, start, end }) => {
    const recordCount = Math.ceil((end - start) / samplesPerRecord);
    const paddingCount = recordCount * samplesPerRecord - (end - start);
    if (paddingCount > 0)
      events.push({
        onset: onset + (end - start) * period,
        duration: paddingCount * period,
        label: PADDING_LABEL,
      });
    return range(recordCount).map((recordIndex) => ({
      onset: onset + recordIndex * Number(recordSeconds),
      start: start + recordIndex * samplesPerRecord,
      end: Math.min(start + (recordIndex + 1) * samplesPerRecord, end),
    }));
  });
  return {
    samplesPerRecord,
    recordSeconds,
    isContinuous: runs.length === 1,
    records,
    annotations: encodeAnnotations(records, events),
  };
}
