// Windowed-sinc filters by the rules of MNE's `create_filter` and `notch_filter`.

import { MiError, sum } from '@mi/core';
import { roundHalfEven } from '../timeline';
import type { Edges } from './band';

/** The transition width of a Hamming-windowed sinc, in cycles per filter length. */
const HAMMING_TRANSITION_WIDTH = 3.3;
const MAX_TAP_COUNT = 2 ** 21;
const NOTCH_TRANSITION_HZ = 0.5;
// Absorbs the rounding error of a difference such as 50 - 49.7.
const FREQUENCY_TOLERANCE_HZ = 1e-9;

/** A step in the gain, which falls from 1 to 0 or rises from 0 to 1 between two frequencies. */
interface Transition {
  startHz: number;
  widthHz: number;
  isFalling: boolean;
}

/**
 * Designs a windowed-sinc low-pass with unit gain at 0 Hz.
 *
 * @param window The window, whose length is the tap count.
 * @param cutoff In cycles per sample.
 */
export function designWindowedSinc(window: Float64Array, cutoff: number): Float64Array {
  const center = (window.length - 1) / 2;
  const taps = window.map((weight, index) => {
    const angle = 2 * Math.PI * cutoff * (index - center);
    return index === center ? weight : (weight * Math.sin(angle)) / angle;
  });
  const gain = sum(taps);
  return taps.map((tap) => tap / gain);
}

/** Sums one low-pass per transition, each with the length that its own width requires. */
function designFromTransitions(
  functionName: string,
  transitions: Transition[],
  sampleRate: number,
): Float64Array {
  const minWidthHz = Math.min(...transitions.map(({ widthHz }) => widthHz));
  const tapCount = Math.ceil((HAMMING_TRANSITION_WIDTH / minWidthHz) * sampleRate);
  if (tapCount > MAX_TAP_COUNT) {
    const message = `a transition of ${minWidthHz} Hz needs ${tapCount} taps, and the limit is ${MAX_TAP_COUNT}; use method 'iir'`;
    throw new MiError('LIMIT_EXCEEDED', functionName, message);
  }
  const taps = new Float64Array(tapCount | 1);
  if (!transitions[transitions.length - 1].isFalling) taps[taps.length >> 1] = 1;
  const nyquist = sampleRate / 2;
  for (const { startHz, widthHz, isFalling } of transitions) {
    // In MNE's order of operations, since the rounding decides the length.
    const [normalizedStart, normalizedEnd] = [startHz / nyquist, (startHz + widthHz) / nyquist];
    const length = Math.min(
      roundHalfEven(HAMMING_TRANSITION_WIDTH / ((normalizedEnd - normalizedStart) / 2)) | 1,
      taps.length,
    );
    const hamming = new Float64Array(length).map(
      (_, index) => 0.54 - 0.46 * Math.cos((2 * Math.PI * index) / (length - 1)),
    );
    const offset = (taps.length - length) / 2;
    designWindowedSinc(hamming, (normalizedStart + normalizedEnd) / 4).forEach((tap, index) => {
      taps[offset + index] += isFalling ? tap : -tap;
    });
  }
  return taps;
}

/**
 * Designs symmetric taps whose transitions lie outside the band. By default each transition is a quarter of its
 * edge frequency wide, and at least 2 Hz where the bandwidth allows.
 *
 * @throws `INVALID_OPTION` if `transitionHz` is too wide; `LIMIT_EXCEEDED` above 2,097,152 taps.
 */
export function designPassTaps(
  functionName: string,
  { lowHz, highHz }: Edges,
  sampleRate: number,
  transitionHz?: number,
): Float64Array {
  const getTransitionWidth = (edgeHz: number, maxWidthHz: number) => {
    if (transitionHz === undefined) return Math.min(Math.max(edgeHz / 4, 2), maxWidthHz);
    if (transitionHz <= maxWidthHz + FREQUENCY_TOLERANCE_HZ) return transitionHz;
    throw new MiError(
      'INVALID_OPTION',
      functionName,
      `transitionHz must be at most ${maxWidthHz}, the bandwidth available beyond the edge at ${edgeHz} Hz, got ${transitionHz}`,
    );
  };
  const transitions: Transition[] = [];
  if (lowHz !== undefined) {
    const widthHz = getTransitionWidth(lowHz, lowHz);
    transitions.push({ startHz: lowHz - widthHz, widthHz, isFalling: false });
  }
  if (highHz !== undefined)
    transitions.push({
      startHz: highHz,
      widthHz: getTransitionWidth(highHz, sampleRate / 2 - highHz),
      isFalling: true,
    });
  return designFromTransitions(functionName, transitions, sampleRate);
}

/** Returns whether a notch and its transitions lie between 0 and half of `sampleRate`. */
export function isNotchBelowNyquist(centerHz: number, sampleRate: number, widthHz = centerHz / 200): boolean {
  const halfSpanHz = widthHz / 2 + NOTCH_TRANSITION_HZ;
  return centerHz - halfSpanHz >= 0 && centerHz + halfSpanHz < sampleRate / 2;
}

/**
 * Designs symmetric taps that stop `widthHz` around each frequency, by default 1/200 of it.
 *
 * @throws `INVALID_OPTION` if notches overlap.
 */
export function designNotchTaps(
  functionName: string,
  frequenciesHz: number[],
  sampleRate: number,
  widthHz?: number,
): Float64Array {
  const transitions = frequenciesHz.flatMap((centerHz) => {
    const halfWidthHz = (widthHz ?? centerHz / 200) / 2;
    return [
      {
        startHz: centerHz - halfWidthHz - NOTCH_TRANSITION_HZ,
        widthHz: NOTCH_TRANSITION_HZ,
        isFalling: true,
      },
      { startHz: centerHz + halfWidthHz, widthHz: NOTCH_TRANSITION_HZ, isFalling: false },
    ];
  });
  if (
    transitions.some(
      ({ startHz }, index) => index > 1 && startHz < transitions[index - 1].startHz + NOTCH_TRANSITION_HZ,
    )
  ) {
    throw new MiError(
      'INVALID_OPTION',
      functionName,
      `the notches at multiples of ${frequenciesHz[0]} Hz overlap; lower widthHz or disable harmonics`,
    );
  }
  return designFromTransitions(functionName, transitions, sampleRate);
}
