import { deflateSync } from 'node:zlib';
import { concatenateParts, createZeros, i16, i32, i64, type Part, u8 } from './bytes';

export interface Frame {
  /** Seconds. */
  time: number;
  id: number;
  /** Hexadecimal. */
  payload: string;
  bus?: number;
}

/** A steering angle in message 256, and a speed in message 257. */
export const PLAIN_DBC = `VERSION ""
BO_ 256 Steering: 8 ECU
 SG_ SteeringAngle : 0|16@1- (0.1,0) [-780|780] "deg" ECU
BO_ 257 Motion: 8 ECU
 SG_ VehicleSpeed : 0|16@1+ (0.01,0) [0|300] "km/h" ECU
`;

/** Returns one frame per entry of `payloads` for each of `ids`, at 10 Hz. An entry may list one payload per id. */
export function createFrames(ids: number[], payloads: (string | string[])[]): Frame[] {
  return payloads.flatMap((payload, row) =>
    ids.map((id, index) => ({ time: row / 10, id, payload: [payload].flat()[index] })),
  );
}

/** Three samples of 12.5 degrees and 10 m/s in {@link PLAIN_DBC}. */
export const PLAIN_FRAMES = createFrames([256, 257], Array(3).fill(['7D00', '100E']));

const isExtended = ({ id }: Frame) => id > 0x7ff;
const formatId = (frame: Frame, width: number) =>
  frame.id
    .toString(16)
    .toUpperCase()
    .padStart(isExtended(frame) ? 8 : width, '0');
const getBytes = ({ payload }: Frame) => Buffer.from(payload, 'hex');
const formatBytes = (frame: Frame) => `${getBytes(frame).length} ${frame.payload.replace(/../g, ' $&')}`;
const formatLines = (frames: Frame[], format: (frame: Frame, index: number) => string) =>
  frames.map((frame, index) => `${format(frame, index)}\n`).join('');

export const buildCandump = (frames: Frame[]) =>
  formatLines(
    frames,
    (frame) =>
      `(${(1.7e9 + frame.time).toFixed(6)}) can${frame.bus ?? 0} ${formatId(frame, 3)}#${frame.payload}`,
  );

/** Builds candump's display format. `formatPrefix` returns what precedes the identifier. */
export const buildCandumpDisplay = (frames: Frame[], formatPrefix: (time: number) => string) =>
  formatLines(
    frames,
    (frame) =>
      ` ${formatPrefix(frame.time)}  ${formatId(frame, 3)}   ${formatBytes(frame).replace(/\d+/, '[$&]')}`,
  );

export function buildAsc(frames: Frame[], isFd = false): string {
  const lines = formatLines(frames, (frame) => {
    const [time, id, bus] = [
      frame.time.toFixed(6),
      formatId(frame, 1) + (isExtended(frame) ? 'x' : ''),
      frame.bus ?? 1,
    ];
    return isFd
      ? `   ${time} CANFD   ${bus} Rx   ${id}  Name   1 0 8 ${formatBytes(frame)}   100000  130   303000 0 0 0 0 0`
      : `   ${time} ${bus}  ${id}   Rx   d ${formatBytes(frame)}  Length = 0 BitCount = 0`;
  });
  return `date Mon Jan 06 10:00:00.000 am 2020\nbase hex  timestamps absolute\n   0.000000 Start of measurement\n${lines}End TriggerBlock\n`;
}

const TRC_COLUMNS = {
  '1.0': (time: string, id: string) => `) ${Number(time)} ${id}`,
  '1.1': (time: string, id: string) => `) ${time} Rx ${id}`,
  '1.3': (time: string, id: string) => `) ${time} 1 Rx ${id} -`,
  '2.0': (time: string, id: string) => ` ${time} DT ${id} Rx`,
  '2.1': (time: string, id: string) => ` ${time} DT 1 ${id} Rx -`,
};

export function buildTrc(frames: Frame[], version: keyof typeof TRC_COLUMNS = '2.1'): string {
  const header =
    version === '1.0'
      ? ';####\n'
      : `;$FILEVERSION=${version}\n${version === '2.1' ? ';$COLUMNS=N,O,T,B,I,d,R,L,D\n' : ''}`;
  return (
    header +
    formatLines(
      frames,
      (frame, index) =>
        `  ${index + 1}${TRC_COLUMNS[version]((1000 * frame.time).toFixed(3), formatId(frame, 4))} ${formatBytes(frame)}`,
    )
  );
}

function buildBlfObject(type: number, headerBytes: number, ...parts: Part[]): Buffer {
  const body = concatenateParts(...parts);
  return concatenateParts(
    'LOBJ',
    i16(headerBytes, 1),
    i32(16 + body.length, type),
    body,
    createZeros(body.length % 4),
  );
}

/** Builds BLF with containers of `containerBytes`, so that objects span containers. */
export function buildBlf(frames: Frame[], { isCompressed = true, containerBytes = 100 } = {}): Uint8Array {
  const objects = concatenateParts(
    frames.map((frame) => {
      const header = [i32(2, 0), i64(Math.round(frame.time * 1e9))];
      const id = i32(frame.id + (isExtended(frame) ? 2 ** 31 : 0));
      const bytes = getBytes(frame);
      return buildBlfObject(
        1,
        32,
        header,
        i16(frame.bus ?? 1),
        u8(0, bytes.length),
        id,
        Buffer.concat([bytes], 8),
      );
    }),
  );
  const containers: Part[] = [];
  for (let offset = 0; offset < objects.length; offset += containerBytes) {
    const contents = objects.subarray(offset, offset + containerBytes);
    const header = i32(isCompressed ? 2 : 0, 0, contents.length, 0);
    containers.push(buildBlfObject(10, 16, header, isCompressed ? deflateSync(contents) : contents));
  }
  return concatenateParts('LOGG', i32(144), createZeros(136), containers);
}
