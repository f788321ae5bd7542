import type { BinaryPatch } from '@mi/kernels';

/** A shorter match takes more space as a range than as a literal. */
const MIN_MATCH_LENGTH = 12;

/** Encodes `target` as ranges of `source` and literals, by greedy longest matches. */
export function createPatch(source: Buffer, target: Buffer): BinaryPatch {
  const readKey = (bytes: Buffer, offset: number) =>
    bytes.toString('latin1', offset, offset + MIN_MATCH_LENGTH);
  const offsetsByKey = Map.groupBy(source.keys(), (offset) => readKey(source, offset));
  const patch: BinaryPatch = [];
  let literalStart = 0;
  for (let offset = 0; offset < target.length; ) {
    let [matchOffset, matchLength] = [0, 0];
    for (const sourceOffset of offsetsByKey.get(readKey(target, offset)) ?? []) {
      let length = 0;
      while (offset + length < target.length && source[sourceOffset + length] === target[offset + length])
        length++;
      if (length > matchLength) [matchOffset, matchLength] = [sourceOffset, length];
    }
    if (matchLength === 0) {
      offset++;
      continue;
    }
    if (literalStart < offset) patch.push(target.subarray(literalStart, offset).toBase64());
    patch.push([matchOffset, matchLength]);
    offset += matchLength;
    literalStart = offset;
  }
  return literalStart < target.length ? [...patch, target.subarray(literalStart).toBase64()] : patch;
}
