import { extname } from 'node:path';
import { type Array2d, type Recording, type RecordingSource, readOptions, rule } from '@mi/core';
import { writeFileAtomic } from '@mi/core/node';
import { encodeEdf } from '../eeg/edf/write';
import { createEegRules, type EegOptions } from '../eeg/options';
import { openEegFile } from '../eeg/parse';
import { createRecordingSource, readRecording } from '../eeg/recording';
import { FileContext } from '../file/context';
import { getFileIdentity, openInputFile } from './files';

/** The options of {@link writeEeg}. */
export interface WriteEegOptions {
  /** Allows replacing a file that this process has read, which loses its original samples and header. Default: false. */
  overwriteSource?: boolean;
}

/** The channel names of each file that this process has read, by {@link getFileIdentity}. */
const sourceChannels = new Map<string, string[]>();

async function openFile(
  functionName: string,
  path: string,
  options: EegOptions | undefined,
  resources: DisposableStack,
) {
  const settings = readOptions(functionName, options, createEegRules());
  const file = await openInputFile(functionName, path, resources);
  const parsed = await openEegFile(file, settings);
  if (/\.[eb]df$/i.test(path))
    sourceChannels.set(
      getFileIdentity(path),
      parsed.channels.map(({ name }) => name),
    );
  return { context: file.context, parsed, settings };
}

/**
 * Reads an EEG file into memory. The extension selects the format: EDF, BDF, GDF, BrainVision (`.vhdr`, `.ahdr`),
 * EEGLAB (`.set`), XDF or text (`.csv`, `.tsv`, `.txt`), optionally with `.gz`.
 *
 * `parseEeg` describes channels, events and limits. Companion files are also found if the whole set was renamed.
 *
 * @returns A recording with data of shape [channels, samples], in microvolts.
 * @throws `INVALID_FILE` for a missing, truncated or inconsistent file, `AMBIGUOUS_INPUT` if an option is required,
 * `INVALID_OPTION`, `UNSUPPORTED_FORMAT`, `INSUFFICIENT_DATA`, `LIMIT_EXCEEDED` past 2^30 values.
 */
export async function readEeg(path: string, options?: EegOptions): Promise<Recording> {
  using resources = new DisposableStack();
  const { context, parsed, settings } = await openFile('readEeg', path, options, resources);
  return readRecording(context, parsed, settings);
}

/**
 * Like {@link readEeg}, but reads samples on demand, so the length of the recording is not limited. EDF, BDF, GDF,
 * binary BrainVision and `.fdt` data stay on disk; other formats are held in memory.
 *
 * @returns A source with all events and gaps. Disposing it closes the file.
 * @throws The errors of {@link readEeg}.
 */
export async function openEeg(path: string, options?: EegOptions): Promise<RecordingSource & Disposable> {
  using resources = new DisposableStack();
  const { context, parsed, settings } = await openFile('openEeg', path, options, resources);
  const source = createRecordingSource(context, parsed, settings);
  const openResources = resources.move();
  return { ...source, [Symbol.dispose]: () => openResources.dispose() };
}

/**
 * Writes EDF+ (16 bits per sample) or BDF+ (24 bits), with events, gaps and channel types. An existing file is replaced
 * atomically.
 *
 * @param path Ends in `.edf` or `.bdf`.
 * @param recording Data of shape [channels, samples] in microvolts, or a source, which is read twice in constant memory.
 * @throws `ALREADY_EXISTS` if this process read channels of the same names from `path`, and the errors of `formatEdf`.
 */
export async function writeEeg(
  path: string,
  recording: Recording<Array2d> | RecordingSource,
  options?: WriteEegOptions,
): Promise<void> {
  const functionName = 'writeEeg';
  const { overwriteSource } = readOptions(functionName, options, {
    overwriteSource: rule.boolean().default(false),
  });
  const extension = extname(rule.string().check(functionName, 'path', path)).toLowerCase();
  rule.oneOf(['.edf', '.bdf']).check(functionName, "the path's extension", extension);
  const isSource = sourceChannels
    .get(getFileIdentity(path))
    ?.some((name) => recording?.channels?.includes(name));
  if (isSource && !overwriteSource) {
    const message =
      'the output is a file that was read as input; choose another path, or set overwriteSource to true';
    throw new FileContext(functionName, path).createError(message, 'ALREADY_EXISTS');
  }
  await writeFileAtomic(path, encodeEdf(functionName, recording, extension === '.edf' ? 'edf' : 'bdf'));
}
