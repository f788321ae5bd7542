import { BatchBuilder, type PairBuffer } from '../batch-builder';
import type { ChannelFilter, LogChannel, RowBatch } from '../source';

const MAX_CHANNEL_COUNT = 2 ** 14;
const MAX_NESTING_DEPTH = 8;
/** Longer arrays are images, scans or covariance matrices, and are skipped. */
const MAX_ARRAY_LENGTH = 8;

/** A node of the tree of field paths. */
interface Field {
  path: string;
  children: Map<string, Field>;
  /** The output buffer, or null if the filter rejects the channel. */
  buffer?: PairBuffer | null;
}

/** Assigns stable indices to the channels of a format that has no header. */
export class ChannelRegistry {
  readonly channels: LogChannel[] = [];
  readonly #indices = new Map<string, number>();

  /** `describe` returns what the format implies about a field, such as its unit. */
  constructor(readonly describe: (path: string) => Partial<LogChannel>) {}

  /** Returns the index of a field's channel, or undefined past {@link MAX_CHANNEL_COUNT} channels. */
  register(group: string | undefined, path: string): number | undefined {
    const key = `${group}\0${path}`;
    if (!this.#indices.has(key) && this.channels.length < MAX_CHANNEL_COUNT) {
      this.#indices.set(key, this.channels.push({ name: path, group, ...this.describe(path) }) - 1);
    }
    return this.#indices.get(key);
  }
}

/** Flattens nested records into batches. Each number, boolean or null is a channel, named `a.b[0].c`. */
export class RecordCollector {
  readonly #builder = new BatchBuilder();
  readonly #roots = new Map<string | undefined, Field>();

  constructor(
    readonly registry: ChannelRegistry,
    readonly filter: ChannelFilter,
  ) {}

  add(time: number, line: number, record: unknown, group?: string): void {
    const root = this.#roots.get(group) ?? { path: '', children: new Map() };
    this.#roots.set(group, root);
    this.#visitField(root, record, this.#builder.addRow(time, line), group, 0);
  }

  drain(): RowBatch {
    return this.#builder.drain();
  }

  #visitField(field: Field, value: unknown, row: number, group: string | undefined, depth: number): void {
    if (typeof value === 'string' || value === undefined) return;
    if (typeof value !== 'object' || value === null) {
      if (depth > 0) this.#addValue(field, value === null ? Number.NaN : Number(value), row, group);
      return;
    }
    const isArray = Array.isArray(value) || ArrayBuffer.isView(value);
    if (depth >= MAX_NESTING_DEPTH || (isArray && (value as unknown[]).length > MAX_ARRAY_LENGTH)) return;
    for (const key of Object.keys(value)) {
      let child = field.children.get(key);
      if (!child) {
        if (field.children.size >= MAX_CHANNEL_COUNT) return;
        const path = isArray ? `${field.path}[${key}]` : `${field.path}${depth > 0 ? '.' : ''}${key}`;
        child = { path, children: new Map() };
        field.children.set(key, child);
      }
      this.#visitField(child, (value as Record<string, unknown>)[key], row, group, depth + 1);
    }
  }

  #addValue(field: Field, value: number, row: number, group: string | undefined): void {
    if (field.buffer === undefined) {
      const index = this.registry.register(group, field.path);
      field.buffer = index !== undefined && this.filter(index) ? this.#builder.getChannelBuffer(index) : null;
    }
    field.buffer?.push(row, value);
  }
}
