import { type BitField, createBitField, readBitField } from '../../file/bit-field';
import type { LogChannel } from '../source';
import type { DbcMessage, DbcSignal } from './dbc';
import { getMinErrorValue, getPgn, isProprietaryPgn } from './j1939';

/** Real multiplexors nest two or three levels; the limit terminates a circular definition. */
const MAX_MULTIPLEXOR_DEPTH = 8;

/** `VAL_` descriptions that mark any signal's value as missing. */
const UNAVAILABLE_VALUE =
  /^(sna|n\/?a)$|[_ ]sna$|not.?avail|unavail|invalid|not.?valid|nicht.?verf|ung(ü|ue)ltig/i;
/** `VAL_` descriptions that mark a measurement's value as missing. In a status signal, they are regular states. */
const ERROR_VALUE =
  /error|fault|fail|fehler|init|undefined|unknown|reserved|no.?(value|data|signal)|not.?(ready|calib)/i;
const NEGATED_ERROR = /\b(no|kein)[ _]?(error|fault|fail|fehler)|default/i;
const NEGATIVE_DIRECTION = /neg|minus|right|rechts|^-|^clockwise|^cw/i;

const floatView = /* @__PURE__ */ new DataView(/* @__PURE__ */ new ArrayBuffer(8));

/** Returns the `LogChannel` metadata of a DBC signal. */
export function describeSignal(message: DbcMessage, signal: DbcSignal): LogChannel {
  const { name, longName, unit, type, factor, offset, bitCount, valueNames } = signal;
  const isSigned = type !== 'unsigned' || Math.min(offset, offset + factor * (2 ** bitCount - 1)) < 0;
  return {
    name: longName ?? name,
    alias: longName && name,
    unit,
    group: message.name,
    isSigned,
    negativeCode: valueNames.entries().find(([, description]) => NEGATIVE_DIRECTION.test(description))?.[0],
  };
}

function findInvalidValues({ unit, factor, bitCount, valueNames }: DbcSignal): number[] {
  const isMeasurement = bitCount >= 8 && (unit !== '' || factor !== 1);
  const isInvalid = (description: string) =>
    (bitCount > 1 && UNAVAILABLE_VALUE.test(description)) ||
    (isMeasurement && ERROR_VALUE.test(description) && !NEGATED_ERROR.test(description));
  return [...valueNames].filter(([, description]) => isInvalid(description)).map(([value]) => value);
}

function findMinErrorValue(message: DbcMessage, signal: DbcSignal): number {
  if (!message.isJ1939 || signal.type !== 'unsigned') return Infinity;
  const minErrorValue = getMinErrorValue(signal.bitCount);
  // Short and proprietary parameters may use their full range, which the declared maximum then includes.
  const mayUseFullRange = signal.bitCount < 8 || isProprietaryPgn(getPgn(message.key));
  const isDeclaredValid = signal.maximum >= signal.factor * minErrorValue + signal.offset;
  const isStateCode = signal.bitCount === 2 && !isProprietaryPgn(getPgn(message.key));
  return mayUseFullRange && isDeclaredValid && !isStateCode ? Infinity : minErrorValue;
}

/** Extracts one signal from payloads. */
export class SignalDecoder {
  readonly #field: BitField;
  /** The upper half of a float64. `#field` is then the lower half. */
  readonly #upperField?: BitField;
  readonly #endByteOffset: number;
  readonly #isFloat: boolean;
  readonly #factor: number;
  readonly #offset: number;
  readonly #invalidValues?: number[];
  readonly #minErrorValue: number;
  readonly #multiplexor?: SignalDecoder;
  readonly #multiplexorRanges: number[][];

  constructor(message: DbcMessage, signal: DbcSignal, depth = 0) {
    const { startBit, bitCount, isLittleEndian, type, multiplexor } = signal;
    // A big-endian signal starts at its most significant bit. XOR 7 converts to and from transmission order.
    const lowBitIndex = isLittleEndian ? startBit : ((startBit ^ 7) + bitCount - 1) ^ 7;
    const createField = (byteOffset: number, length: number) =>
      createBitField(
        (lowBitIndex >> 3) + byteOffset,
        lowBitIndex & 7,
        length,
        isLittleEndian,
        type === 'signed',
      );
    this.#isFloat = type === 'float' && (bitCount === 32 || bitCount === 64);
    this.#field = createField(0, this.#isFloat ? 32 : bitCount);
    if (this.#isFloat && bitCount === 64) this.#upperField = createField(isLittleEndian ? 4 : -4, 32);
    this.#endByteOffset = Math.max(this.#field.endByteOffset, this.#upperField?.endByteOffset ?? 0);
    this.#factor = signal.factor;
    this.#offset = signal.offset;
    // Tables list the codes of signed signals either as negative numbers or as unsigned bit patterns.
    const invalidValues = findInvalidValues(signal).map((value) =>
      type === 'signed' && value >= 2 ** (bitCount - 1) ? value - 2 ** bitCount : value,
    );
    if (invalidValues.length > 0) this.#invalidValues = invalidValues;
    this.#minErrorValue = findMinErrorValue(message, signal);
    this.#multiplexorRanges = signal.multiplexorRanges ?? [];
    if (multiplexor && depth < MAX_MULTIPLEXOR_DEPTH) {
      this.#multiplexor = new SignalDecoder(message, multiplexor, depth + 1);
    }
  }

  /** Returns whether a payload is long enough for the signal and is multiplexed to it. */
  isPresent(bytes: Uint8Array, offset: number, length: number): boolean {
    if (length < this.#endByteOffset) return false;
    const multiplexor = this.#multiplexor;
    if (!multiplexor) return true;
    if (!multiplexor.isPresent(bytes, offset, length)) return false;
    const value = readBitField(multiplexor.#field, bytes, offset);
    for (const range of this.#multiplexorRanges) if (value >= range[0] && value <= range[1]) return true;
    return false;
  }

  /** Returns the physical value, or NaN for an error or "not available" code. */
  decode(bytes: Uint8Array, offset: number): number {
    let raw = readBitField(this.#field, bytes, offset);
    if (this.#isFloat) {
      floatView.setUint32(4, raw);
      if (this.#upperField) floatView.setUint32(0, readBitField(this.#upperField, bytes, offset));
      raw = this.#upperField ? floatView.getFloat64(0) : floatView.getFloat32(4);
    }
    if (raw >= this.#minErrorValue || raw === -Infinity || this.#invalidValues?.includes(raw))
      return Number.NaN;
    return this.#factor * raw + this.#offset;
  }
}
