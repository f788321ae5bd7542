// SAE J1939: parameter group numbers (J1939-21) and the error ranges of parameters (J1939-71).

/** The source address that a DBC file uses for "any sender". */
export const NULL_ADDRESS = 0xfe;

/** EEC1, VDC2, TCO1, EBC2 and CCVS1. A DBC file with one of them is J1939 even without the attributes. */
export const WELL_KNOWN_PGNS = [0xf004, 0xf009, 0xfe6c, 0xfebf, 0xfef1];

/** Returns the parameter group number of a 29-bit identifier, without priority, source or destination address. */
export function getPgn(id: number): number {
  const pgn = (id >> 8) & 0x3ffff;
  const hasDestination = ((pgn >> 8) & 0xff) < 0xf0;
  return hasDestination ? pgn & 0x3ff00 : pgn;
}

/** Returns the source address of a 29-bit J1939 identifier. */
export function getSourceAddress(id: number): number {
  return id & 0xff;
}

/** Returns whether the layout of `pgn` is defined by each manufacturer. */
export function isProprietaryPgn(pgn: number): boolean {
  const pduFormat = (pgn >> 8) & 0xff;
  return pduFormat === 0xef || pduFormat === 0xff;
}

/** Returns the smallest raw value of an unsigned parameter that means "error", "not available" or "reserved". */
export function getMinErrorValue(bitCount: number): number {
  if (bitCount < 2) return Infinity;
  if (bitCount < 8) return 2 ** bitCount - 2;
  // From 12 bits on, a value is invalid if its most significant byte exceeds 0xFA.
  return bitCount < 12 ? 2 ** bitCount - 5 : 0xfb * 2 ** (bitCount - 8);
}
