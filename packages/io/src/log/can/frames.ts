/** Set in a frame key if the identifier has 29 bits. It keeps keys within V8's small integers. */
export const EXTENDED_FLAG = 1 << 29;
export const ID_MASK = EXTENDED_FLAG - 1;
const MAX_STANDARD_ID = 0x7ff;
export const MAX_PAYLOAD_BYTES = 64;

/** The payload length for each CAN FD data length code. */
export const FD_PAYLOAD_LENGTHS = [0, 1, 2, 3, 4, 5, 6, 7, 8, 12, 16, 20, 24, 32, 48, 64];

/** An interface name in candump logs, and a channel number in the other formats. */
export type Bus = string | number;

/** Returns the key of a frame: its identifier and, for 29 bits, {@link EXTENDED_FLAG}. */
export function toFrameKey(id: number, isExtended: boolean): number {
  const identifier = id & ID_MASK;
  return isExtended || identifier > MAX_STANDARD_ID ? identifier | EXTENDED_FLAG : identifier;
}

/** Receives the frames that a format parser finds. */
export interface FrameSink {
  /** Announces a frame, and returns whether its payload is needed. `line` is 0 in binary formats. */
  beginFrame(time: number, bus: Bus, key: number, line: number): boolean;
  /** Passes the payload of the announced frame. */
  setPayload(bytes: Uint8Array, offset: number, length: number): void;
  /** Reports input that is skipped, such as a truncated frame. */
  reportSkipped(location: string): void;
}
