import { groupIndicesByLabel, MiError, type RecordingSource } from '@mi/core';
import { parseLocs, renameChannels, resampleSource, withPositions } from '@mi/eeg-dsp';
import type { EegOptions } from '@mi/io';
import { openEeg, readText } from '@mi/io/node';

export interface ReadingOptions
  extends Pick<EegOptions, 'channels' | 'sampleRate' | 'unit' | 'decimal' | 'stream' | 'recover'> {
  rename?: Record<string, string>;
  locs?: string;
  resample?: number;
}

const MAX_LISTED_LABEL_COUNT = 12;

/** Runs `operation`, and attributes any `MiError` from it to the file at `path`. */
export function runWithFileName<Result>(path: string, operation: () => Result): Result {
  try {
    return operation();
  } catch (cause) {
    throw cause instanceof MiError && !cause.message.includes(path)
      ? new MiError(cause.code, path, cause.detail, { cause })
      : cause;
  }
}

/**
 * Opens a file for reading on demand, with the reading flags applied.
 *
 * @param resources Closes the file when it is disposed of.
 */
export async function openRecording(
  path: string,
  options: ReadingOptions,
  resources: DisposableStack,
): Promise<RecordingSource> {
  const { channels, sampleRate, unit, decimal, stream, recover, rename, locs, resample } = options;
  let source: RecordingSource = resources.use(
    await openEeg(path, { channels, sampleRate, unit, decimal, stream, recover }),
  );
  if (rename)
    source = {
      ...source,
      channels: runWithFileName(path, () =>
        renameChannels({ ...source, gaps: [], data: source.readSamples(0, 1) }, rename),
      ).channels,
    };
  if (locs) {
    const text = await readText(locs);
    source = runWithFileName(locs, () => withPositions(source, parseLocs(text)));
  }
  return resample === undefined
    ? source
    : runWithFileName('--resample', () => resampleSource(source, { sampleRate: resample }));
}

/** Counts each distinct label, in sorted order. */
export function countLabels(labels: readonly string[]): { label: string; count: number }[] {
  return Array.from(groupIndicesByLabel(labels), ([label, { length }]) => ({ label, count: length }));
}

/** Formats labels as `T1 (8), T2 (7)`, the most frequent first. */
export function formatLabelCounts(labels: readonly string[]): string {
  const counts = countLabels(labels).sort((a, b) => b.count - a.count);
  const entries = counts.slice(0, MAX_LISTED_LABEL_COUNT).map(({ label, count }) => `${label} (${count})`);
  if (counts.length > entries.length) entries.push(`and ${counts.length - entries.length} more labels`);
  return entries.join(', ') || 'none';
}
