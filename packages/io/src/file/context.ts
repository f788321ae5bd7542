import { describeValue, type ErrorCode, MiError } from '@mi/core';

/** The contents of a file. */
export type Bytes = Uint8Array | ArrayBuffer;

/** The public function and the file that an error message must name. */
export class FileContext {
  constructor(
    readonly functionName: string,
    readonly fileName = 'the file',
  ) {}

  /** Creates an error whose message is prefixed with the function name and the file name. */
  createError(message: string, code: ErrorCode = 'INVALID_FILE'): MiError {
    return new MiError(code, this.functionName, `${this.fileName}: ${message}`);
  }

  /** Validates a `contents` argument and returns a plain view of it. Throws `INVALID_INPUT` for other types. */
  viewAsBytes(contents: Bytes): Uint8Array {
    if (contents instanceof ArrayBuffer) return new Uint8Array(contents);
    // A Node Buffer becomes a plain Uint8Array, so that hot loops stay monomorphic.
    if (ArrayBuffer.isView(contents)) {
      return new Uint8Array(contents.buffer, contents.byteOffset, contents.byteLength);
    }
    const message = `contents must be a Uint8Array or an ArrayBuffer, got ${describeValue(contents)}`;
    throw new MiError('INVALID_INPUT', this.functionName, message);
  }
}

/** Formats up to `maxCount` quoted names for an error message. */
export function formatNames(names: readonly string[], maxCount = 40): string {
  const omittedCount = names.length - maxCount;
  const listed = names.slice(0, maxCount).map(describeValue).join(', ');
  return omittedCount > 0 ? `${listed} and ${omittedCount} more` : listed;
}
