import { zstdCompressSync } from 'node:zlib';
import { McapWriter, TempBuffer } from '@mcap/core';
import lz4 from 'lz4js';

export interface Topic {
  name: string;
  messageEncoding: string;
  schema?: { name: string; encoding: string; data: Uint8Array };
  /** One message every 0.1 s. */
  messages: Uint8Array[];
}

export const createJsonTopic = (name: string, messages: object[]): Topic => ({
  name,
  messageEncoding: 'json',
  messages: messages.map((message) => Buffer.from(JSON.stringify(message))),
});

const COMPRESSORS = {
  zstd: zstdCompressSync,
  lz4: (bytes: Uint8Array) => Uint8Array.from(lz4.compress(bytes)),
};

/** Builds MCAP with the reference writer. The topics are written one after another, so log times are not ordered. */
export async function buildMcap(
  topics: Topic[],
  compression?: keyof typeof COMPRESSORS,
): Promise<Uint8Array> {
  const buffer = new TempBuffer();
  const writer = new McapWriter({
    writable: buffer,
    useChunks: compression !== undefined,
    compressChunk:
      compression && ((bytes) => ({ compression, compressedData: COMPRESSORS[compression](bytes) })),
  });
  await writer.start({ profile: '', library: '' });
  for (const { name, messageEncoding, schema, messages } of topics) {
    const schemaId = schema ? await writer.registerSchema(schema) : 0;
    const channelId = await writer.registerChannel({
      topic: name,
      messageEncoding,
      schemaId,
      metadata: new Map(),
    });
    for (const [sequence, data] of messages.entries()) {
      const logTime = 1_700_000_000_000_000_000n + BigInt(sequence * 1e8);
      await writer.addMessage({ channelId, sequence, logTime, publishTime: logTime, data });
    }
  }
  await writer.end();
  return buffer.get();
}
