import { concatenateParts, f32, f64, i16, i32, type Part, u8 } from './bytes';

export interface XdfStream {
  name: string;
  type: string;
  sampleRate: number;
  /** An undefined timestamp is omitted from the file. */
  samples: [timestamp: number | undefined, values: number[] | string][];
  offsets?: [time: number, offset: number][];
  description?: string;
}

function buildChunk(tag: number, ...parts: Part[]): Part {
  const body = concatenateParts(i16(tag), ...parts);
  return [u8(4), i32(body.length), body];
}

export function buildXdf(streams: XdfStream[]): Uint8Array {
  const encodeString = (value: string) => [u8(1, Buffer.byteLength(value)), Buffer.from(value)];
  const chunks = streams.map(({ name, type, sampleRate, samples, offsets = [], description = '' }, id) => {
    const first = samples[0]?.[1] ?? [0];
    const [format, count] = typeof first === 'string' ? ['string', 1] : ['float32', first.length];
    const xml = `<?xml version="1.0"?><info><name>${name}</name><type>${type}</type><channel_count>${count}</channel_count>
      <nominal_srate>${sampleRate}</nominal_srate><channel_format>${format}</channel_format><desc>${description}</desc></info>`;
    const stored = samples.map(([timestamp, values]) => [
      timestamp === undefined ? u8(0) : [u8(8), f64(timestamp)],
      typeof values === 'string' ? encodeString(values) : f32(...values),
    ]);
    return [
      buildChunk(2, i32(id), xml),
      buildChunk(3, i32(id), u8(4), i32(samples.length), stored),
      offsets.map((offset) => buildChunk(4, i32(id), f64(...offset))),
    ];
  });
  return concatenateParts('XDF:', buildChunk(1, '<info><version>1.0</version></info>'), chunks);
}
