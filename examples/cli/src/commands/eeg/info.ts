import { getChannelTypes, MiError, type Recording, type RecordingSource, rowsOf, sum } from '@mi/core';
import { channelPositions, findBadChannels, findMains, readExcerpt, welch } from '@mi/eeg-dsp';
import type { CommandResult } from '../../shell/command';
import { formatDecimal, formatDuration, formatSimulatedNote, formatTable } from '../../shell/text';
import { countLabels, formatLabelCounts, openRecording, type ReadingOptions } from './recordings';

const BLOCK_VALUE_COUNT = 2 ** 21;

/** Computes each channel's mean and sample standard deviation, block by block. */
function computeChannelMoments({ channels, sampleCount, readSamples }: RecordingSource) {
  const blockLength = Math.ceil(BLOCK_VALUE_COUNT / channels.length);
  // Sums are relative to the first sample, so that a large offset does not cancel the variance.
  const sums = Array.from(readSamples(0, 1).data, (origin) => ({ origin, total: 0, totalSquares: 0 }));
  for (let start = 0; start < sampleCount; start += blockLength) {
    for (const [channel, row] of rowsOf(
      readSamples(start, Math.min(start + blockLength, sampleCount)),
    ).entries()) {
      let { origin, total, totalSquares } = sums[channel];
      for (let index = 0; index < row.length; index++) {
        total += row[index] - origin;
        totalSquares += (row[index] - origin) ** 2;
      }
      sums[channel] = { origin, total, totalSquares };
    }
  }
  return sums.map(({ origin, total, totalSquares }) => ({
    mean: origin + total / sampleCount,
    standardDeviation: Math.sqrt(Math.max(totalSquares - total ** 2 / sampleCount, 0) / (sampleCount - 1)),
  }));
}

/** Finds line noise and bad channels, or returns why it cannot, so that such a file is still described. */
function checkQuality(recording: Recording) {
  try {
    return { mainsHz: findMains(welch(recording)) ?? null, badChannels: findBadChannels(recording) };
  } catch (error) {
    if (error instanceof MiError) return { notChecked: error.detail };
    throw error;
  }
}

/** Runs `mi eeg info`. */
export async function runCommand(file: string, options: ReadingOptions): Promise<CommandResult> {
  using resources = new DisposableStack();
  const recording = await openRecording(file, options, resources);
  const { sampleRate, gaps = [], simulated = false } = recording;
  const [types, positions] = [getChannelTypes(recording), channelPositions(recording)];
  const channels = computeChannelMoments(recording).map((moments, index) => ({
    name: recording.channels[index],
    type: types[index],
    unit: recording.units?.[index] ?? 'uV',
    ...moments,
    position: positions[index],
  }));
  const { sampleCount } = recording;
  const labels = recording.events.map(({ label }) => label);
  const quality = checkQuality(readExcerpt(recording));
  const rows = channels.map((channel) => [
    channel.name,
    channel.type,
    channel.unit,
    formatDecimal(channel.mean, 1),
    formatDecimal(channel.standardDeviation, 1),
    channel.position ? 'yes' : 'no',
    quality.badChannels?.find((bad) => bad.channel === channel.name)?.reason ?? '',
  ]);
  return {
    json: {
      file,
      simulated,
      sampleRate,
      samples: sampleCount,
      seconds: sampleCount / sampleRate,
      channels,
      events: countLabels(labels),
      gaps,
      ...quality,
    },
    lines: [
      ...formatSimulatedNote(simulated),
      `${file}: ${channels.length} channels, ${formatDuration(sampleCount / sampleRate)} at ${Number(sampleRate.toPrecision(7))} Hz (${sampleCount} samples)`,
      `Events: ${formatLabelCounts(labels)}`,
      ...(gaps.length > 0
        ? [`Gaps: ${gaps.length}, of ${formatDuration(sum(gaps.map((gap) => gap.duration)))} in all`]
        : []),
      quality.notChecked
        ? `Quality was not checked (${quality.notChecked})`
        : `Line noise: ${quality.mainsHz ? `${quality.mainsHz} Hz` : 'none found'}`,
      '',
      ...formatTable({ header: ['Channel', 'Type', 'Unit', 'Mean', 'SD', 'Position', 'Bad because'], rows }),
    ],
  };
}
