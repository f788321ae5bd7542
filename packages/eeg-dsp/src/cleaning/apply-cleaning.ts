import type { RecordingSource } from '@mi/core';
import { getStepLength } from '../asr/calibration';
import { getIndicesOfType, getVoltageIndices } from '../channels/info';
import { checkSameRate, findChannels, selectChannelInfo } from '../channels/names';
import { mixRows } from '../engine/mix';
import { designNotchCoefficients, designPassCoefficients } from '../filters/design';
import { createFilteredReader, createPaddedReader } from '../sources/padded-reader';
import { openReader, type RecordingInput, toRecordingSource } from '../sources/reader';
import { getSegments } from '../timeline';
import { type Cleaning, composeSpatialMap, createCleaningRule, type SavedCleaning } from './cleaning';

// The spectral weighting of ASR decays to 1e-13 within this time.
const ASR_MARGIN_SECONDS = 8;

/**
 * Repeats a cleaning on demand, so that memory does not depend on the recording's length. The samples equal those of
 * `cleanRecording(recording, { like: cleaning })`. Fit the cleaning to `readExcerpt(source)`.
 *
 * @param source A recording, or a source such as `openEeg` returns.
 * @param cleaning A result of `cleanRecording`, or its parsed JSON.
 * @returns A source of cleaned samples, which `writeEeg` accepts. Reading it throws `NON_FINITE` for such a sample.
 * @throws `INVALID_INPUT` for a malformed cleaning or a missing channel.
 */
export function applyCleaning(source: RecordingInput, cleaning: Cleaning | SavedCleaning): RecordingSource {
  const functionName = 'applyCleaning';
  const steps = createCleaningRule().check(functionName, 'cleaning', cleaning);
  const { mainsHz, lowHz, highHz, method, asr } = steps;
  const reader = openReader(functionName, source);
  const { fields } = reader;
  const { sampleRate } = reader.timeline;
  const design = { method, phase: 'zero' } as const;
  const filters = [
    ...(mainsHz
      ? [designNotchCoefficients(functionName, { ...design, frequencyHz: mainsHz }, sampleRate)]
      : []),
    designPassCoefficients(functionName, { ...design, lowHz, highHz }, sampleRate),
  ];
  const filtered = filters.reduce(
    (input, coefficients) =>
      createFilteredReader(functionName, input, getVoltageIndices(fields), coefficients),
    reader,
  );
  const eegIndices = getIndicesOfType(fields, 'eeg');
  const spatialMap = composeSpatialMap(selectChannelInfo(fields, eegIndices), steps);
  const mixed = {
    ...filtered,
    readRows(start: number, end: number) {
      const rows = filtered.readRows(start, end);
      const eegRows = eegIndices.map((channel) => rows[channel]);
      mixRows([{ inputs: eegRows, outputs: eegRows }], spatialMap);
      return rows;
    },
  };
  if (!asr) return toRecordingSource(mixed);
  checkSameRate(functionName, asr.sampleRate, sampleRate);
  return toRecordingSource(
    createPaddedReader(functionName, mixed, findChannels(functionName, fields.channels, asr.channels), {
      ranges: getSegments(reader.timeline),
      margin: Math.ceil(ASR_MARGIN_SECONDS * sampleRate),
      alignment: getStepLength(sampleRate),
      apply: (segments) => asr.reconstructSegments(segments),
    }),
  );
}
