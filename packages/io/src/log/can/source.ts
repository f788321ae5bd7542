import type { FileContext } from '../../file/context';
import type { LogSettings } from '../options';
import type { ChannelFilter, LogChannel, LogSource, RowBatch } from '../source';
import { CanDatabase } from './database';
import { FrameDecoder } from './decoder';
import type { FrameSink } from './frames';

/** Passes all frames of a file to `sink`, and yields after each chunk of them. */
export type FrameReader = (sink: FrameSink) => Iterable<unknown>;

/** A log of CAN frames in any container, decoded with a DBC file. */
export class CanSource implements LogSource<Iterable<RowBatch>> {
  readonly channels: LogChannel[];
  readonly #database: CanDatabase;
  /** The decoder of the latest pass. */
  #decoder?: FrameDecoder;

  constructor(
    readonly context: FileContext,
    readonly settings: LogSettings,
    readonly format: string,
    readonly readFrames: FrameReader,
    readonly layout: 'messages' | 'groups' = 'messages',
  ) {
    this.#database = new CanDatabase(context, settings.dbc);
    this.channels = this.#database.channels;
  }

  createDecoder(filter: ChannelFilter): FrameDecoder {
    this.#decoder = new FrameDecoder(this.#database, filter, this.settings.bus);
    return this.#decoder;
  }

  *read(filter: ChannelFilter): Generator<RowBatch> {
    const decoder = this.createDecoder(filter);
    for (const _ of this.readFrames(decoder)) yield decoder.drain();
  }

  isPresent(index: number): boolean {
    return this.#decoder?.isPresent(index) ?? true;
  }

  getChannelError(index: number): Error | undefined {
    const defect = this.#decoder?.findDefect(index);
    return (
      defect &&
      this.context.createError(defect.message, defect.isAmbiguous ? 'AMBIGUOUS_INPUT' : 'INVALID_FILE')
    );
  }

  getNotes(indices: number[]): string[] {
    const decoder = this.#decoder;
    if (!decoder?.frameCount)
      throw this.context.createError('file has no CAN data frames', 'INSUFFICIENT_DATA');
    if (decoder.hasMatches) return decoder.getNotes(indices);
    const onBus = this.settings.bus === undefined ? '' : ` on bus "${this.settings.bus}"`;
    throw this.context.createError(`the DBC defines none of the messages${onBus} in this file`);
  }
}
