// The interface between the format parsers and the format-independent selection and resampling.
import { SIGNAL_NAMES, type SignalName } from '@mi/core';

/** A column of a table, a signal of a CAN message, an MDF channel or a field of a message. */
export interface LogChannel {
  name: string;
  /** Another name by which the channel can be requested, such as the truncated name in a DBC file. */
  alias?: string;
  /** The unit that the file declares separately from the name. */
  unit?: string;
  /** The CAN message, MDF channel group or MCAP topic. */
  group?: string;
  /** The standard signal that the format defines this channel to be. */
  signal?: SignalName;
  /** `'time'` for times and other metadata, `'text'` for values that are not numbers. Neither is a signal. */
  kind?: 'time' | 'text';
  /** Whether the encoding can represent negative values. Undefined if unknown. */
  isSigned?: boolean;
  /** For a sign flag, the value that means negative. Default: 1. */
  negativeCode?: number;
}

/** The values of one channel in a batch. NaN is a missing or invalid value. */
export interface ChannelValues {
  values: Float64Array;
  /** The row of each value. If undefined, there is one value per row. */
  rows?: Int32Array;
}

/** Consecutive rows of a log. A batch owns its arrays. */
export interface RowBatch {
  /** Seconds on the file's clock, or NaN for a row without a time. */
  times: Float64Array;
  /** Keyed by channel index. */
  channels: Map<number, ChannelValues>;
  /** The rows at which the file declares a new segment, ascending. */
  segmentRows?: number[];
  /** Returns the line number of `row`, in text formats. */
  getLine?(row: number): number;
}

/** Decides whether the channel with the given index is decoded. */
export type ChannelFilter = (index: number) => boolean;

/** An open log file of any format. */
export interface LogSource<Batches = Iterable<RowBatch> | AsyncIterable<RowBatch>> {
  format: string;
  /** May grow during `read`, in formats without a header. */
  channels: LogChannel[];
  /**
   * `'rows'`: a table with a header. `'messages'`: one stream of messages, whose channels are known only after
   * reading. `'groups'`: like `'messages'`, but only the times of each channel are ordered.
   */
  layout: 'rows' | 'messages' | 'groups';
  /** The index of the channel with the times, if the format has no dedicated field for them. */
  timeChannelIndex?: number;
  simulated?: boolean;
  /** Reads the file from its start. Each call yields the same batches. */
  read(filter: ChannelFilter): Batches;
  /** After `read`: whether the channel occurs in the file. Default: true. */
  isPresent?(index: number): boolean;
  /** After `read`: the error that selecting the channel must raise, if any. */
  getChannelError?(index: number): Error | undefined;
  /** After `read`: warnings about the file and the selected channels. May throw if the file is unusable. */
  getNotes?(indices: number[]): string[];
}

/** Returns whether `name` is one of the standard signals. */
export function isSignalName(name: string): name is SignalName {
  return SIGNAL_NAMES.includes(name as SignalName);
}

/** Returns `GROUP.name` for a channel in a group, and otherwise its name. */
export function getQualifiedName({ name, group }: LogChannel): string {
  return group ? `${group}.${name}` : name;
}
