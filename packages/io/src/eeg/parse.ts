import { type Recording, readOptions, rule } from '@mi/core';
import { type Bytes, FileContext } from '../file/context';
import { gunzipInMemory } from '../file/decompress';
import { createMemoryFile, type InputFile } from '../file/input-file';
import { describeFileType } from '../text/text-file';
import { openBrainVision } from './brainvision/read';
import { openEdf } from './edf/read';
import { openEeglab } from './eeglab/read';
import { openGdf } from './gdf';
import { createEegRules, type EegOptions, type EegSettings } from './options';
import type { ParsedEegFile } from './parsed-file';
import { readRecording } from './recording';
import { openEegText } from './text/read';
import { openXdf } from './xdf/read';

/** The options of {@link parseEeg}. */
export interface ParseEegOptions extends EegOptions {
  /** The contents of related files, by name: the `.fdt` of a `.set`, or the `.eeg` and `.vmrk` of a `.vhdr`. */
  companions?: Record<string, Bytes>;
}

type Opener = (file: InputFile, settings: EegSettings) => ParsedEegFile | Promise<ParsedEegFile>;

const OPENERS: Record<string, Opener> = {
  '.edf': openEdf,
  '.bdf': openEdf,
  '.gdf': openGdf,
  '.vhdr': openBrainVision,
  '.ahdr': openBrainVision,
  '.set': openEeglab,
  '.xdf': openXdf,
  '.csv': openEegText,
  '.tsv': openEegText,
  '.txt': openEegText,
};

/** Maps the extension of a companion file to that of its main file. */
const MAIN_EXTENSIONS = new Map([
  ['.eeg', '.vhdr'],
  ['.vmrk', '.vhdr'],
  ['.amrk', '.ahdr'],
  ['.fdt', '.set'],
]);

/** The extensions that {@link parseEeg} reads, excluding those of companion files such as `.fdt`. */
export const EEG_EXTENSIONS: readonly string[] = /* @__PURE__ */ Object.keys(OPENERS);

/** Parses the metadata of an uncompressed `file`, in the format that its extension implies. */
export async function openEegFile(file: InputFile, settings: EegSettings): Promise<ParsedEegFile> {
  const { context } = file;
  const name = context.fileName.toLowerCase().replace(/\.gz$|(?<=\.xdf)z$/, '');
  const extension = name.slice(name.lastIndexOf('.'));
  if (MAIN_EXTENSIONS.has(extension)) {
    throw context.createError(
      `this is a companion file; open the ${MAIN_EXTENSIONS.get(extension)} file`,
      'UNSUPPORTED_FORMAT',
    );
  }
  if (file.size === 0 && EEG_EXTENSIONS.includes(extension)) throw context.createError('file is empty');
  // A MAT 7.3 file is also HDF5.
  const type = extension === '.set' ? undefined : describeFileType(file);
  if (type) throw context.createError(`this is ${type}, not an EEG recording`, 'UNSUPPORTED_FORMAT');
  if (EEG_EXTENSIONS.includes(extension)) return OPENERS[extension](file, settings);
  throw context.createError(
    `the extension of an EEG file must be one of ${EEG_EXTENSIONS.join(', ')}`,
    'UNSUPPORTED_FORMAT',
  );
}

/**
 * Parses an EEG file in memory.
 *
 * Channels and events:
 * - A channel's type comes from the file, else from its name, else from a unit that is not a voltage. Any other
 *   channel is EEG. Duplicate names become `Cz-0`, `Cz-1`.
 * - Slower waveforms are interpolated with a Lanczos kernel. Slower codes and other sensors are held.
 * - A status channel gives an event wherever one of its low 16 bits goes high, even if it is not selected. A marker
 *   channel gives one at each new nonzero code, unless it carries an analog signal.
 * - Events are labeled by their code in GDF, as in `Stimulus/S  1` in BrainVision, and by their `type` in EEGLAB.
 * - A gap is an EDF record that starts late, or a step in a table's times that exceeds their jitter and is not
 *   recovered within 2 s. In XDF it must last 0.5 s. A splice, or the start of an epoched set's trial, is a gap of 0
 *   s.
 * - XDF times are converted to the recorder's clock and dejittered by a line fit. `sampleRate` is the nominal rate,
 *   and each marker is placed on its sample. A marker stream that lies entirely over 30 s outside the signal is an
 *   error.
 *
 * Tables:
 * - Each numeric column is a channel, except times, markers and counters such as `index`, `epoch` or `subject`. Beside
 *   named electrodes, a column with an unknown name is omitted if it is constant, a counter or a code. In OpenBCI,
 *   Mind Monitor and Emotiv files only the electrodes are read. `channels` can select omitted signals.
 * - Without a header, counters, times and markers are recognized by their values. BrainFlow's layouts for the
 *   Ganglion, Cyton and Daisy are known; other boards require `channels`, such as `['column 2']`.
 * - The rate is `sampleRate`, else a line such as `Sample Rate = 250` above the table, else that of the time column. A
 *   measured rate within 0.5% of a common one is rounded to it.
 * - A marker column gives an event at each new value other than empty or 0, which lasts while the value repeats.
 *
 * Limits: 2 GB for XDF and `.set` files, 1 GB of samples inside a MAT 7.3 file, 500 MB of ASCII BrainVision data, and
 * 16,384 channels in a table or a `.set`. `h5wasm` leaks stack space on each corrupt MAT 7.3 file and fails after
 * about 2,000, so a service should read untrusted files in a worker that it replaces.
 *
 * @param name The file name. Its extension, one of {@link EEG_EXTENSIONS} with an optional `.gz`, selects the format.
 * @param contents The file's bytes.
 * @returns A recording with data of shape [channels, samples], in microvolts.
 * @throws `INVALID_FILE` for a truncated or inconsistent file, `AMBIGUOUS_INPUT` if an option is required,
 * `INVALID_OPTION`, `UNSUPPORTED_FORMAT`, `INSUFFICIENT_DATA`, `LIMIT_EXCEEDED` past 2^30 values.
 */
export async function parseEeg(name: string, contents: Bytes, options?: ParseEegOptions): Promise<Recording> {
  const functionName = 'parseEeg';
  const { companions, ...settings } = readOptions(functionName, options, {
    ...createEegRules(),
    companions: rule.required<Record<string, Bytes>>().optional(),
  });
  const context = new FileContext(functionName, rule.string().check(functionName, 'name', name));
  const file = await gunzipInMemory(createMemoryFile(context, contents, companions));
  return readRecording(context, await openEegFile(file, settings), settings);
}

/**
 * Parses an EDF, EDF+, BDF or BDF+ file synchronously. Bundlers can omit the other formats' code.
 *
 * @param contents The file's bytes.
 * @returns A recording with data of shape [channels, samples], in microvolts.
 * @throws The errors of {@link parseEeg}.
 */
export function parseEdf(contents: Bytes, options?: EegOptions): Recording {
  const settings = readOptions('parseEdf', options, createEegRules());
  const file = createMemoryFile(new FileContext('parseEdf'), contents);
  return readRecording(file.context, openEdf(file, settings), settings);
}
