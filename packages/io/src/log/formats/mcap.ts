import { McapStreamReader, type TypedMcapRecords } from '@mcap/core';
import { describeValue, getErrorMessage, MiError, SIGNAL_UNITS } from '@mi/core';
import { loadDecompressor } from '../../file/decompress';
import type { InputFile } from '../../file/input-file';
import { hasConventionalName } from '../select/names';
import { type ChannelFilter, isSignalName, type LogChannel, type LogSource, type RowBatch } from '../source';
import { loadMessageDecoder, type MessageDecoder } from './mcap-messages';
import { ChannelRegistry, RecordCollector } from './records';

const READ_BYTES = 2 ** 20;
/** Larger messages are images or point clouds, and are not decoded. */
const MAX_MESSAGE_BYTES = 2 ** 16;

/** The fields of ROS's Imu, Odometry and TwistStamped messages. ROS uses SI units, and left is positive (REP 103). */
const ROS_FIELDS: [RegExp, Partial<LogChannel>][] = [
  [/^(angular_velocity|(twist\.)+angular)\.z$/, { signal: 'yawRate', unit: 'rad/s' }],
  [/^(twist\.)+linear\.x$/, { signal: 'speed', unit: 'm/s' }],
  [/^linear_acceleration\.y$/, { signal: 'lateralAcceleration', unit: 'm/s^2' }],
];

function describeField(name: string): Partial<LogChannel> {
  if (/^header\.|^(time)?stamp\./.test(name) || hasConventionalName({ name }, 'time'))
    return { kind: 'time' };
  if (isSignalName(name)) return { unit: SIGNAL_UNITS[name] };
  return ROS_FIELDS.find(([pattern]) => pattern.test(name))?.[1] ?? {};
}

interface Topic {
  name: string;
  decode?: MessageDecoder;
}

/** Opens an MCAP file. Each numeric field of each topic is a channel, timed by the messages' log times. */
export async function openMcap(file: InputFile): Promise<LogSource> {
  const { context } = file;
  const registry = new ChannelRegistry(describeField);
  const notes = new Set<string>();
  const decompressHandlers = Object.fromEntries(
    await Promise.all(
      (['zstd', 'lz4'] as const).map(async (codec) => {
        const decompress = await loadDecompressor(context, codec);
        return [codec, (bytes: Uint8Array, byteCount: bigint) => decompress(bytes, Number(byteCount))];
      }),
    ),
  );

  async function openTopic(
    channel: TypedMcapRecords['Channel'],
    schema?: TypedMcapRecords['Schema'],
  ): Promise<Topic> {
    // One unreadable schema must not block the other topics.
    const decode = await loadMessageDecoder(channel.messageEncoding, schema).catch(() => undefined);
    if (!decode) {
      const encoding = describeValue(schema?.encoding ?? channel.messageEncoding);
      notes.add(
        `topic ${describeValue(channel.topic)} is skipped, because its ${encoding} schema cannot be read`,
      );
    }
    return { name: channel.topic, decode };
  }

  async function* readBatches(filter: ChannelFilter): AsyncGenerator<RowBatch> {
    const reader = new McapStreamReader({ decompressHandlers, validateCrcs: true });
    const collector = new RecordCollector(registry, filter);
    const schemas = new Map<number, TypedMcapRecords['Schema']>();
    const topics = new Map<number, Topic>();
    for (let offset = 0; offset < file.size && !reader.done(); offset += READ_BYTES) {
      reader.append(file.read(offset, READ_BYTES));
      for (let record = reader.nextRecord(); record; record = reader.nextRecord()) {
        if (record.type === 'Schema') schemas.set(record.id, record);
        if (record.type === 'Channel' && !topics.has(record.id)) {
          topics.set(record.id, await openTopic(record, schemas.get(record.schemaId)));
        }
        if (record.type !== 'Message') continue;
        const topic = topics.get(record.channelId);
        const message = record.data.length <= MAX_MESSAGE_BYTES ? topic?.decode?.(record.data) : undefined;
        collector.add(Number(record.logTime / 1000n) / 1e6, 0, message, topic?.name);
      }
      yield collector.drain();
    }
    if (!reader.done()) notes.add('file is truncated; it is read up to its last complete chunk');
  }

  async function* read(filter: ChannelFilter): AsyncGenerator<RowBatch> {
    try {
      yield* readBatches(filter);
    } catch (cause) {
      if (cause instanceof MiError) throw cause;
      throw context.createError(`invalid MCAP file (${getErrorMessage(cause)})`);
    }
  }

  return { format: 'MCAP', layout: 'groups', channels: registry.channels, read, getNotes: () => [...notes] };
}
