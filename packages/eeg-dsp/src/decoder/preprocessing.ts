// Converts raw samples to cleaned windows, with the same code offline and in streams.
import { type ChannelInfo, type Recording, toNdArray } from '@mi/core';
import { Asr } from '../asr/asr';
import type { AsrReconstructor } from '../asr/reconstructor';
import { checkSameRate, findChannels, selectChannelInfo } from '../channels/names';
import { applyReference, composeSpatialMap, type SpatialCleaning } from '../cleaning/cleaning';
import { chooseBadChannels, computeMaxComponentCount } from '../cleaning/preprocess';
import { mixRows } from '../engine/mix';
import { toSampleWindow } from '../epochs/locate';
import { checkBelowNyquist, checkEdges } from '../filters/band';
import { designButterworth, designNotchSection, type Section } from '../filters/iir-design';
import { CausalIirFilter } from '../filters/iir-rows';
import { Ica } from '../ica/ica';
import { createFilteredReader } from '../sources/padded-reader';
import {
  BLOCK_VALUE_COUNT,
  openReader,
  type RecordingInput,
  type SampleReader,
  sampleEvenly,
  selectFiniteRows,
} from '../sources/reader';
import { SampleBuffer } from '../stream';
import { findLastSorted, getUniformRanges, type UniformRange } from '../timeline';
import type { DecoderPipeline, SubjectCleaning } from './state';

/** A reader of a pipeline's channels in one recording. */
export interface PipelineReader extends SampleReader {
  /** The pipeline's channels, with this recording's positions. */
  info: ChannelInfo;
  ranges: UniformRange[];
}

/** Some windows of one recording, by the index of their first sample. */
export interface WindowSelection {
  reader: PipelineReader;
  starts: readonly number[];
}

const FILTER_ORDER = 2;
// The time that a causal filter is given to settle before a window from which the cleaning is fitted.
const SETTLING_SECONDS = 2;
const MAX_BAD_CHANNEL_SECONDS = 200;
const MAX_ARTIFACT_VALUE_COUNT = 2 ** 22;

/**
 * Designs a pipeline's high-pass, low-pass and notches.
 *
 * @throws `INVALID_OPTION` for a frequency at or above the Nyquist frequency.
 */
export function designSections(
  functionName: string,
  { lowHz, highHz, notchesHz, sampleRate }: DecoderPipeline,
): Section[] {
  if (lowHz || highHz)
    checkEdges(functionName, { lowHz: lowHz || undefined, highHz: highHz || undefined }, sampleRate);
  for (const frequencyHz of notchesHz) checkBelowNyquist(functionName, 'mainsHz', frequencyHz, sampleRate);
  return [
    ...(lowHz ? designButterworth(FILTER_ORDER, { lowHz }, sampleRate) : []),
    ...(highHz ? designButterworth(FILTER_ORDER, { highHz }, sampleRate) : []),
    ...notchesHz.map((frequencyHz) => designNotchSection(frequencyHz, sampleRate)),
  ];
}

/**
 * Opens a recording for a pipeline. Its rows are the pipeline's channels, already filtered if the phase is zero.
 *
 * @param trialLabels Event labels that select trials, in addition to `pipeline.events`.
 * @throws `INVALID_INPUT` for another sample rate or a missing channel.
 */
export function openPipelineReader(
  functionName: string,
  pipeline: DecoderPipeline,
  input: RecordingInput | SampleReader,
  trialLabels: readonly string[] = [],
): PipelineReader {
  const raw =
    typeof input === 'object' && input !== null && 'readRows' in input
      ? input
      : openReader(functionName, input);
  checkSameRate(functionName, pipeline.sampleRate, raw.fields.sampleRate);
  const channelIndices = findChannels(functionName, raw.fields.channels, pipeline.channels);
  const sections = designSections(functionName, pipeline);
  // As in `locateTrials`, a trial label such as `bad_word` is not an annotation, so it must not split a range.
  const selectedLabels = new Set([...pipeline.events, ...trialLabels]);
  const timeline = {
    ...raw.timeline,
    events: raw.fields.events.filter(({ label }) => !selectedLabels.has(label)),
  };
  const isPrefiltered = pipeline.phase === 'zero' && sections.length > 0;
  const reader = isPrefiltered
    ? createFilteredReader(functionName, { ...raw, timeline }, channelIndices, { sections, phase: 'zero' })
    : raw;
  return {
    ...raw,
    info: {
      ...selectChannelInfo(raw.fields, channelIndices),
      channels: pipeline.channels,
      types: pipeline.channels.map(() => 'eeg'),
    },
    ranges: getUniformRanges(timeline),
    readRows: (start, end) =>
      selectFiniteRows(functionName, raw.fields, reader.readRows(start, end), channelIndices, start),
  };
}

/** Filters and cleans one contiguous signal, and retains its recent samples. */
export class SignalCleaner {
  readonly output: SampleBuffer;
  readonly #filter?: CausalIirFilter;
  readonly #cleaning?: SubjectCleaning;
  readonly #reconstructor?: AsrReconstructor;

  /** @param cleaning Undefined to apply only the filters. */
  constructor(pipeline: DecoderPipeline, cleaning?: SubjectCleaning) {
    const sections = pipeline.phase === 'causal' ? designSections('EegDecoder', pipeline) : [];
    this.output = new SampleBuffer(pipeline.channels.length);
    this.#filter = sections.length > 0 ? new CausalIirFilter(sections) : undefined;
    this.#cleaning = cleaning;
    this.#reconstructor = cleaning?.asr?.createReconstructor();
  }

  /** Takes one finite row per channel. */
  push(inputs: Float64Array[]): void {
    const { length } = inputs[0];
    if (length === 0) return;
    const staging = this.#reconstructor ? new SampleBuffer(inputs.length) : this.output;
    staging.append(inputs);
    const rows = staging.getRows(staging.end - length, staging.end);
    this.#filter?.push(rows.map((row) => ({ input: row, output: row })));
    if (this.#cleaning) mixRows([{ inputs: rows, outputs: rows }], this.#cleaning.spatialMap);
    this.#reconstructor?.push(rows, this.output);
  }

  /** Emits the samples that ASR holds back, at the end of the signal. */
  flush(): void {
    this.#reconstructor?.flush(this.output);
  }
}

const findRange = ({ ranges }: PipelineReader, sample: number) =>
  ranges[findLastSorted(ranges, ({ start }) => start <= sample)];

/**
 * Cleans a recording block by block, in memory that does not depend on its length.
 *
 * @param selection Windows in ascending order, each within one contiguous range.
 * @returns A generator of consecutive batches of windows, each one row per channel. The rows are views that are valid
 * until the next batch.
 */
export function* readWindows(
  pipeline: DecoderPipeline,
  cleaning: SubjectCleaning,
  { reader, starts }: WindowSelection,
): Generator<Float64Array[][]> {
  const windowLength = toSampleWindow('EegDecoder', pipeline, pipeline.sampleRate).sampleCount;
  const channelCount = pipeline.channels.length;
  const blockLength = Math.ceil(BLOCK_VALUE_COUNT / channelCount);
  const maxBatchSize = Math.ceil(
    BLOCK_VALUE_COUNT / (channelCount * Math.max(windowLength, 16 * channelCount)),
  );
  for (const [range, rangeStarts] of Map.groupBy(starts, (start) => findRange(reader, start))) {
    const cleaner = new SignalCleaner(pipeline, cleaning);
    const offsets = rangeStarts.map((start) => start - range.start);
    for (
      let blockStart = range.start, windowIndex = 0;
      windowIndex < offsets.length;
      blockStart += blockLength
    ) {
      cleaner.push(reader.readRows(blockStart, Math.min(blockStart + blockLength, range.end)));
      if (blockStart + blockLength >= range.end) cleaner.flush();
      const isComplete = () =>
        windowIndex < offsets.length && offsets[windowIndex] + windowLength <= cleaner.output.end;
      while (isComplete()) {
        const batch: Float64Array[][] = [];
        for (; batch.length < maxBatchSize && isComplete(); windowIndex++)
          batch.push(cleaner.output.getRows(offsets[windowIndex], offsets[windowIndex] + windowLength));
        yield batch;
      }
      cleaner.output.discardBefore(offsets[windowIndex] ?? cleaner.output.end);
    }
  }
}

/** Reads evenly spaced, filtered windows as one recording with a splice between each two. */
function readFilteredExcerpt(pipeline: DecoderPipeline, selections: readonly WindowSelection[]): Recording {
  const { sampleRate, channels } = pipeline;
  const windowLength = toSampleWindow('EegDecoder', pipeline, sampleRate).sampleCount;
  const maxSampleCount =
    pipeline.artifacts === 'none'
      ? MAX_BAD_CHANNEL_SECONDS * sampleRate
      : MAX_ARTIFACT_VALUE_COUNT / channels.length;
  const windows = sampleEvenly(
    selections.flatMap(({ reader, starts }) => starts.map((start) => ({ reader, start }))),
    maxSampleCount / windowLength,
  );
  const sampleCount = windows.length * windowLength;
  const data = new Float64Array(channels.length * sampleCount);
  for (const [index, { reader, start }] of windows.entries()) {
    const cleaner = new SignalCleaner(pipeline);
    cleaner.push(
      reader.readRows(
        Math.max(start - Math.round(SETTLING_SECONDS * sampleRate), findRange(reader, start).start),
        start + windowLength,
      ),
    );
    const rows = cleaner.output.getRows(cleaner.output.end - windowLength, cleaner.output.end);
    for (const [channel, row] of rows.entries()) data.set(row, channel * sampleCount + index * windowLength);
  }
  const gaps = windows.slice(1).map((_, index) => ({ sample: (index + 1) * windowLength, duration: 0 }));
  return {
    ...selections[0].reader.info,
    data: toNdArray(data, [channels.length, sampleCount]),
    events: [],
    gaps,
  };
}

/** Returns the cleaning that applies only the pipeline's reference. */
export function createReferenceCleaning({
  sampleRate,
  channels,
  reference,
}: DecoderPipeline): SubjectCleaning {
  const info = { sampleRate, channels, types: channels.map(() => 'eeg' as const) };
  return {
    badChannels: [],
    removedComponentCount: 0,
    spatialMap: composeSpatialMap(info, { reference, badChannels: [], removed: [] }),
  };
}

/**
 * Fits bad channels and ICA or ASR to one subject's windows, and to no other samples.
 *
 * @throws `INSUFFICIENT_DATA` if the windows are flat, or too few for the artifact removal.
 */
export function fitCleaning(
  functionName: string,
  pipeline: DecoderPipeline,
  selections: readonly WindowSelection[],
): SubjectCleaning {
  const { reference, artifacts, seed, sampleRate } = pipeline;
  if (!pipeline.badChannels && artifacts === 'none') return createReferenceCleaning(pipeline);
  const excerpt = readFilteredExcerpt(pipeline, selections);
  const badChannels = pipeline.badChannels ? chooseBadChannels(functionName, excerpt) : [];
  const exclude = badChannels.map(({ channel }) => channel);
  const steps: SpatialCleaning = { reference, badChannels, removed: [] };
  if (artifacts === 'ica') {
    const referenced = applyReference(excerpt, steps);
    const components = computeMaxComponentCount(
      excerpt.data.shape[1] / sampleRate,
      Math.min(pipeline.highHz || 50, sampleRate / 2),
    );
    steps.ica = Ica.fit(referenced, { components, exclude, seed });
    steps.removed = steps.ica.findArtifacts(referenced).map(({ component }) => component);
  }
  return {
    badChannels: exclude,
    removedComponentCount: steps.removed.length,
    spatialMap: composeSpatialMap(selections[0].reader.info, steps),
    asr: artifacts === 'asr' ? Asr.fit(applyReference(excerpt, steps)) : undefined,
  };
}
