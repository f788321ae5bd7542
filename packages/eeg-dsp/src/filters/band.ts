import { MiError } from '@mi/core';

/** The edges of a band in hertz. Without `lowHz` it starts at 0, and without `highHz` it has no upper edge. */
export interface Edges {
  lowHz?: number;
  highHz?: number;
}

/** A range of frequencies in hertz. */
export type Band = readonly [lowHz: number, highHz: number];

/** Throws `INVALID_OPTION` unless the option `name` is undefined or below half of `sampleRate`. */
export function checkBelowNyquist(
  functionName: string,
  name: string,
  frequencyHz: number | undefined,
  sampleRate: number,
): void {
  if (frequencyHz === undefined || frequencyHz < sampleRate / 2) return;
  throw new MiError(
    'INVALID_OPTION',
    functionName,
    `${name} must be below ${sampleRate / 2} (half of sampleRate ${sampleRate}), got ${frequencyHz}`,
  );
}

/** Throws `INVALID_OPTION` unless the edges are ordered and below the Nyquist frequency, and one is defined. */
export function checkEdges(functionName: string, { lowHz, highHz }: Edges, sampleRate: number): void {
  checkBelowNyquist(functionName, 'highHz', highHz, sampleRate);
  checkBelowNyquist(functionName, 'lowHz', lowHz, sampleRate);
  if (lowHz === undefined && highHz === undefined)
    throw new MiError('INVALID_OPTION', functionName, 'at least one of lowHz and highHz is required');
  if (lowHz !== undefined && highHz !== undefined && lowHz >= highHz) {
    throw new MiError('INVALID_OPTION', functionName, `lowHz must be below highHz ${highHz}, got ${lowHz}`);
  }
}
