import { MiError, type SignalLog } from '@mi/core';

// Two FNV-1a lanes with different multipliers give 64 bits.
const FNV_OFFSET = 0x811c9dc5;
const MULTIPLIERS = [0x01000193, 0x9e3779b1];

function hashValues(values: ArrayLike<number>): string {
  // Float32 rounding hides the differences that a unit conversion or a rewritten file leaves.
  const words = new Uint32Array(
    Float32Array.from(values, (value) => (Number.isFinite(value) ? value + 0 : Infinity)).buffer,
  );
  const lanes = MULTIPLIERS.map((multiplier) => {
    let hash = FNV_OFFSET;
    for (let index = 0; index < words.length; index++) {
      hash = Math.imul(hash ^ words[index], multiplier);
      hash ^= hash >>> 15;
    }
    return (hash >>> 0).toString(16).padStart(8, '0');
  });
  return lanes.join('');
}

function isVarying(values: ArrayLike<number>): boolean {
  const firstValue = Array.prototype.find.call(values, Number.isFinite);
  return Array.prototype.some.call(values, (value) => Number.isFinite(value) && value !== firstValue);
}

/**
 * Computes a hash of a log's contents, which does not depend on the names or the order of its signals.
 *
 * @param signalNames The signals to include. The default is all.
 * @returns 16 hexadecimal digits, or `undefined` if every signal is constant, since equal constant signals do not indicate a duplicate log.
 */
export function computeLogFingerprint(
  { signals }: { signals: Partial<SignalLog['signals']> },
  signalNames?: readonly string[],
): string | undefined {
  const hashes = Object.entries(signals).flatMap(([name, values]) =>
    values && (signalNames?.includes(name) ?? true) && isVarying(values) ? [hashValues(values)] : [],
  );
  return hashes.length > 0 ? hashValues(new TextEncoder().encode(hashes.sort().join())) : undefined;
}

/**
 * Rejects logs with equal contents, which would put the same data into training and test folds.
 *
 * @param getName Gives the name of a log in the error message. The default is `drives[index]`.
 * @throws `INVALID_INPUT`, naming both logs.
 */
export function assertDistinctLogs(
  functionName: string,
  logs: readonly { signals: Partial<SignalLog['signals']> }[],
  getName = (index: number) => `drives[${index}]`,
): void {
  const indexByFingerprint = new Map<string, number>();
  for (const [index, log] of logs.entries()) {
    const fingerprint = computeLogFingerprint(log);
    if (fingerprint === undefined) continue;
    const originalIndex = indexByFingerprint.get(fingerprint);
    if (originalIndex !== undefined) {
      const message = `${getName(index)} has the same samples as ${getName(originalIndex)}; remove one, because a copy would be scored on its own training data`;
      throw new MiError('INVALID_INPUT', functionName, message);
    }
    indexByFingerprint.set(fingerprint, index);
  }
}
