import { checkFinite, MiError } from '@mi/core';
import type { Weights } from '../weights';
import { decodeSafetensors, encodeSafetensors } from './safetensors';

/** Computes FNV-1a over 32-bit words, which detects any single changed word. `initialValue` continues a checksum. */
export function computeChecksum(arrays: Iterable<Float32Array>, initialValue = 0x811c9dc5): number {
  let hash = initialValue | 0;
  for (const array of arrays) {
    const words = new Int32Array(array.buffer, array.byteOffset, array.length);
    for (let index = 0; index < words.length; index++) hash = Math.imul(hash ^ words[index], 0x01000193);
  }
  return hash >>> 0;
}

function computeFileChecksum(description: string, weights: Weights): string {
  const descriptionBytes = new Float32Array(new TextEncoder().encode(description));
  return String(computeChecksum([descriptionBytes, ...[...weights.values()].map(({ data }) => data)]));
}

/** Encodes a safetensors file whose metadata holds a JSON description and a checksum. */
export function packFile(functionName: string, json: object, weights: Weights): Uint8Array {
  // A file with non-finite weights cannot be loaded, and could overwrite a valid one.
  for (const [name, array] of weights) checkFinite(functionName, name, array);
  const description = JSON.stringify(json);
  return encodeSafetensors({
    metadata: { description, checksum: computeFileChecksum(description, weights) },
    weights,
  });
}

/** Decodes the result of {@link packFile} and verifies its checksum. */
export function unpackFile(
  functionName: string,
  bytes: Uint8Array | ArrayBuffer,
): { description: unknown; weights: Weights } {
  const { metadata, weights } = decodeSafetensors(bytes, {
    functionName,
    name: 'the file',
    code: 'INVALID_MODEL',
  });
  if (typeof metadata.description !== 'string') {
    const message =
      'the file contains only weights, not a saved model; for a ResNet, use importResNetWeights';
    throw new MiError('INVALID_MODEL', functionName, message);
  }
  if (metadata.checksum !== computeFileChecksum(metadata.description, weights)) {
    throw new MiError('INVALID_MODEL', functionName, 'the file is corrupt: it does not match its checksum');
  }
  return { description: JSON.parse(metadata.description), weights };
}
