// Decoders for the message encodings of MCAP. Each library is loaded when a channel needs it.
import { decodeUtf8 } from '../../text/decode';

/** Decodes one serialized message to a plain object. */
export type MessageDecoder = (bytes: Uint8Array) => unknown;

interface MessageSchema {
  name: string;
  encoding: string;
  data: Uint8Array;
}

async function loadRosDecoder({ data }: MessageSchema, isRos2: boolean): Promise<MessageDecoder> {
  const { parse } = await import('@foxglove/rosmsg');
  const { MessageReader } = await (isRos2
    ? import('@foxglove/rosmsg2-serialization')
    : import('@foxglove/rosmsg-serialization'));
  const reader = new MessageReader(parse(decodeUtf8(data), { ros2: isRos2 }));
  return (bytes) => reader.readMessage(bytes);
}

async function loadProtobufDecoder({ name, data }: MessageSchema): Promise<MessageDecoder> {
  const { default: protobuf } = await import('protobufjs');
  const { default: descriptor } = await import('protobufjs/ext/descriptor.js');
  // The descriptor extension adds `fromDescriptor` at run time.
  const { fromDescriptor } = protobuf.Root as unknown as {
    fromDescriptor(set: unknown): InstanceType<typeof protobuf.Root>;
  };
  const type = fromDescriptor(descriptor.FileDescriptorSet.decode(data)).resolveAll().lookupType(name);
  // Protobuf omits fields that are 0, so `defaults` restores them.
  return (bytes) => type.toObject(type.decode(bytes), { defaults: true, longs: Number });
}

/** Returns a decoder for JSON, ROS 1, ROS 2 or Protobuf messages, or undefined for another encoding. */
export async function loadMessageDecoder(
  messageEncoding: string,
  schema: MessageSchema | undefined,
): Promise<MessageDecoder | undefined> {
  if (messageEncoding === 'json') {
    return (bytes) => JSON.parse(decodeUtf8(bytes));
  }
  if (schema?.encoding === 'ros1msg') return loadRosDecoder(schema, false);
  if (schema?.encoding === 'ros2msg') return loadRosDecoder(schema, true);
  return schema?.encoding === 'protobuf' ? loadProtobufDecoder(schema) : undefined;
}
