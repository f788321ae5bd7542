/** @module @mi/io */

export { type EdfOptions, formatEdf } from './eeg/edf/write';
export type { EegOptions } from './eeg/options';
export { EEG_EXTENSIONS, type ParseEegOptions, parseEdf, parseEeg } from './eeg/parse';
export type { Bytes } from './file/context';
export { type DetectedSignal, inspectLog, type LogInspection } from './log/inspect';
export { DriveLogStream, type DriveLogStreamOptions, type TimedSample } from './log/live/stream';
export type { DriveColumns, DriveLogOptions, SignalLogOptions } from './log/options';
export {
  type DriveLogFile,
  loadDriveLog,
  loadSignalLog,
  type ParseDriveLogOptions,
  type ParseSignalLogOptions,
  parseDriveLog,
} from './log/parse';
export type { LogBlockPosition } from './log/resample/resampler';
export type { SignalLogFile } from './log/resample/scan';
export type { DriveSegment } from './log/resample/timeline';
export { getUnitNames } from './log/select/units';
export { formatDriveLog } from './log/write';
export { type CsvValue, formatCsv, formatCsvRow } from './text/csv';
export { decodeText } from './text/decode';
export { decodeLines } from './text/lines';
export { parseTable, type TableOptions } from './text/parse-table';
export type { Column, Table } from './text/table';
