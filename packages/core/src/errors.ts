/**
 * The stable identifier of an error's cause. Messages may change between releases.
 *
 * - `INVALID_INPUT`, `SHAPE_MISMATCH`, `NON_FINITE`: an argument has the wrong type, shape or values.
 * - `INVALID_OPTION`, `UNKNOWN_OPTION`: an option is out of range, or misspelled.
 * - `INSUFFICIENT_DATA`, `LIMIT_EXCEEDED`: too little data for the job, or more than a stated limit.
 * - `NOT_CONVERGED`: an iteration reached no usable result.
 * - `INVALID_FILE`, `UNSUPPORTED_FORMAT`, `AMBIGUOUS_INPUT`: a file is corrupt, unsupported, or readable in two ways.
 * - `INVALID_MODEL`, `UNSUPPORTED_VERSION`: a saved model is corrupt, or from a newer release.
 * - `ALREADY_EXISTS`: a write would replace something.
 * - `OUT_OF_MEMORY`, `WORKER_FAILED`, `DEVICE_LOST`: memory is exhausted, a thread failed, or the GPU was reset.
 * - `UNAVAILABLE`: a program, library, device or service is missing.
 */
export type ErrorCode =
  | 'INVALID_INPUT'
  | 'INVALID_OPTION'
  | 'UNKNOWN_OPTION'
  | 'SHAPE_MISMATCH'
  | 'NON_FINITE'
  | 'INSUFFICIENT_DATA'
  | 'LIMIT_EXCEEDED'
  | 'NOT_CONVERGED'
  | 'INVALID_FILE'
  | 'UNSUPPORTED_FORMAT'
  | 'AMBIGUOUS_INPUT'
  | 'INVALID_MODEL'
  | 'UNSUPPORTED_VERSION'
  | 'ALREADY_EXISTS'
  | 'OUT_OF_MEMORY'
  | 'WORKER_FAILED'
  | 'DEVICE_LOST'
  | 'UNAVAILABLE';

/** The error that every `@mi` package throws. Its message names the call, the cause and the remedy. */
export class MiError extends Error {
  override readonly name = 'MiError';
  readonly code: ErrorCode;
  /** The message without the name of the function, for display to someone who did not call it. */
  readonly detail: string;

  constructor(code: ErrorCode, functionName: string, message: string, options?: ErrorOptions) {
    super(`${functionName}: ${message}`, options);
    this.code = code;
    this.detail = message;
  }
}

const MAX_QUOTED_LENGTH = 60;

/** Returns a short, one-line description of any value, for the "got ..." part of a message. */
export function describeValue(value: unknown): string {
  if (typeof value === 'string') {
    return JSON.stringify(
      value.length > MAX_QUOTED_LENGTH ? `${value.slice(0, MAX_QUOTED_LENGTH)}...` : value,
    );
  }
  if (typeof value === 'bigint') return `${value}n`;
  if (typeof value === 'function') return 'a function';
  if (typeof value !== 'object' || value === null) return String(value);
  return 'length' in value ? `an array of length ${value.length}` : 'an object';
}

/** Returns the message of anything that was thrown. */
export function getErrorMessage(thrown: unknown): string {
  return thrown instanceof Error ? thrown.message : String(thrown);
}
