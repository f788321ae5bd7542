/** The argument of `onProgress` for an operation with a known `total`. Some functions add fields. */
export interface Progress {
  done: number;
  total: number;
}
