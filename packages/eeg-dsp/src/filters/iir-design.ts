/// <reference path="./fili.d.ts" />
import { range } from '@mi/core';
import fili from 'fili';
import type { Edges } from './band';

/** A second-order section as SciPy writes it. */
export type Section = readonly [b0: number, b1: number, b2: number, a0: number, a1: number, a2: number];

/** The coefficients of s², s and 1. */
type Quadratic = [number, number, number];

// fili's single biquads equal SciPy's. Its cascades do not: their order is the biquad count, and its band-pass
// repeats one biquad.
function designBiquad(
  kind: 'lowpass' | 'highpass' | 'bandstop',
  frequencyHz: number,
  quality: number,
  sampleRate: number,
): Section {
  const { b, a } = new fili.IirCoeffs()[kind]({ Fs: sampleRate, Fc: frequencyHz, Q: quality });
  return [...b, 1, ...a];
}

/** Returns the analog frequency that the bilinear transform maps to `frequencyHz`. */
export function prewarpFrequency(frequencyHz: number, sampleRate: number): number {
  return Math.tan((Math.PI * frequencyHz) / sampleRate);
}

/** Converts an analog section, with frequencies from {@link prewarpFrequency}, to a digital one. */
export function applyBilinearTransform(numerator: Quadratic, denominator: Quadratic): Section {
  const [b, a] = [numerator, denominator].map(([s2, s1, s0]) => [s2 + s1 + s0, 2 * (s0 - s2), s2 - s1 + s0]);
  return [b[0] / a[0], b[1] / a[0], b[2] / a[0], 1, a[1] / a[0], a[2] / a[0]];
}

/** Returns the angle from the imaginary axis of each pair of the prototype's poles, in order of increasing Q. */
function computePoleAngles(order: number): number[] {
  return range(order >> 1)
    .map((pair) => (Math.PI * (2 * pair + 1)) / (2 * order))
    .reverse();
}

function designSingleEdge(
  kind: 'lowpass' | 'highpass',
  order: number,
  frequencyHz: number,
  sampleRate: number,
): Section[] {
  const pairs = computePoleAngles(order).map((angle) =>
    designBiquad(kind, frequencyHz, 0.5 / Math.sin(angle), sampleRate),
  );
  if (order % 2 === 0) return pairs;
  const edge = prewarpFrequency(frequencyHz, sampleRate);
  const gain = (kind === 'lowpass' ? edge : 1) / (1 + edge);
  return [[gain, kind === 'lowpass' ? gain : -gain, 0, 1, (edge - 1) / (edge + 1), 0], ...pairs];
}

/** Designs a Butterworth band-pass: each prototype pole p becomes the two roots of s² - p width s + center². */
function designBandpass(order: number, lowHz: number, highHz: number, sampleRate: number): Section[] {
  const [low, high] = [prewarpFrequency(lowHz, sampleRate), prewarpFrequency(highHz, sampleRate)];
  const width = high - low;
  const denominators = computePoleAngles(order).flatMap((angle) => {
    const [re, im] = [(-Math.sin(angle) * width) / 2, (Math.cos(angle) * width) / 2];
    const [squareRe, squareIm] = [re * re - im * im - low * high, 2 * re * im];
    const modulus = Math.sqrt(Math.hypot(squareRe, squareIm));
    const phase = Math.atan2(squareIm, squareRe) / 2;
    return [modulus, -modulus].map((root): Quadratic => {
      const [poleRe, poleIm] = [re + root * Math.cos(phase), im + root * Math.sin(phase)];
      return [1, -2 * poleRe, poleRe * poleRe + poleIm * poleIm];
    });
  });
  if (order % 2 === 1) denominators.unshift([1, width, low * high]);
  return denominators.map((denominator) => applyBilinearTransform([0, width, 0], denominator));
}

/**
 * Designs a Butterworth filter as SciPy's `butter` does: -3 dB at the edges, and 2 × `order` poles for a
 * band-pass.
 *
 * @returns Second-order sections.
 */
export function designButterworth(order: number, { lowHz, highHz }: Edges, sampleRate: number): Section[] {
  if (lowHz === undefined) return designSingleEdge('lowpass', order, highHz as number, sampleRate);
  if (highHz === undefined) return designSingleEdge('highpass', order, lowHz, sampleRate);
  return designBandpass(order, lowHz, highHz, sampleRate);
}

/** Designs the section of SciPy's `iirnotch`. `widthHz` is the -3 dB width, by default 1/30 of the frequency. */
export function designNotchSection(
  frequencyHz: number,
  sampleRate: number,
  widthHz = frequencyHz / 30,
): Section {
  const quality =
    Math.sin((2 * Math.PI * frequencyHz) / sampleRate) / (2 * prewarpFrequency(widthHz, sampleRate));
  return designBiquad('bandstop', frequencyHz, quality, sampleRate);
}
