/** The position of an integer in a record, at any bit offset and in either byte order. */
export interface BitField {
  /** The offsets of the bytes with the most and the least significant bit. */
  highByteOffset: number;
  lowByteOffset: number;
  /** The step from `highByteOffset` toward `lowByteOffset`: -1 for little-endian, 1 for big-endian. */
  direction: number;
  /** The position of the least significant bit in `lowByteOffset`. */
  shift: number;
  /** The bits of `highByteOffset` up to and including the most significant bit. */
  highMask: number;
  /** The sign bit in `highByteOffset`, or 0 for an unsigned field. */
  signMask: number;
  /** The minimum length of a record that contains the field. */
  endByteOffset: number;
}

/** Describes a field of `bitCount` bits whose least significant bit is bit `shift` of byte `lowByteOffset`. */
export function createBitField(
  lowByteOffset: number,
  shift: number,
  bitCount: number,
  isLittleEndian: boolean,
  isSigned: boolean,
): BitField {
  const highBit = shift + bitCount - 1;
  const direction = isLittleEndian ? -1 : 1;
  const highByteOffset = lowByteOffset - direction * (highBit >> 3);
  return {
    highByteOffset,
    lowByteOffset,
    direction,
    shift,
    highMask: (2 << (highBit & 7)) - 1,
    signMask: isSigned ? 1 << (highBit & 7) : 0,
    endByteOffset: Math.max(highByteOffset, lowByteOffset) + 1,
  };
}

/** Reads `field` from the record at `offset`. Values over 53 bits are rounded. */
export function readBitField(field: BitField, bytes: Uint8Array, offset: number): number {
  const { highByteOffset, lowByteOffset, direction, shift } = field;
  const high = bytes[offset + highByteOffset];
  let value = (high & field.highMask) - 2 * (high & field.signMask);
  if (highByteOffset === lowByteOffset) return value >> shift;
  for (let index = highByteOffset + direction; index !== lowByteOffset; index += direction) {
    value = value * 256 + bytes[offset + index];
  }
  return value * (256 >> shift) + (bytes[offset + lowByteOffset] >> shift);
}
