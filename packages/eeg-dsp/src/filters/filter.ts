import {
  type Array1d,
  type Array2d,
  type Array3d,
  allocateLargeFloat64Array,
  MiError,
  type NdArray,
  range,
  readOptions,
  rowsOf,
  rule,
  toDense,
  toNdArray,
} from '@mi/core';
import type { BufferPair } from '../engine/batches';
import { toFiniteDense } from '../finite';
import { readChunk, type SampleStream } from '../stream';
import { filterZeroPhase } from './fir-rows';
import type { Section } from './iir-design';
import { CausalIirFilter, computePadLength, filterForwardBackward } from './iir-rows';

/** `'zero'` has no delay but uses future samples. `'causal'` uses only past samples, as a stream requires. */
export type Phase = 'zero' | 'causal';

export interface FrequencyResponse {
  frequencies: Float64Array;
  gain: Float64Array;
  /** In radians. */
  phase: Float64Array;
}

/** Symmetric FIR taps, or IIR sections and how they are run. */
export type Coefficients = { taps: Float64Array } | { sections: readonly Section[]; phase: Phase };

/** Throws `INSUFFICIENT_DATA` if a zero-phase filter is longer than `sampleCount`. */
export function checkFilterLength(
  functionName: string,
  coefficients: Coefficients,
  sampleCount: number,
): void {
  if ('sections' in coefficients && coefficients.phase === 'causal') return;
  const [length, remedy] =
    'taps' in coefficients
      ? [coefficients.taps.length, "use a longer signal, or set method to 'iir'"]
      : [computePadLength(coefficients.sections) + 1, 'use a longer signal or a lower order'];
  if (sampleCount >= length) return;
  throw new MiError(
    'INSUFFICIENT_DATA',
    functionName,
    `the filter is ${length} samples long, but the signal has only ${sampleCount}; ${remedy}`,
  );
}

/** Filters each segment separately. A segment has one buffer pair per channel. */
export function filterSegments(segments: readonly BufferPair[][], coefficients: Coefficients): void {
  if ('taps' in coefficients) filterZeroPhase(segments.flat(), coefficients.taps);
  else if (coefficients.phase === 'zero') filterForwardBackward(segments.flat(), coefficients.sections);
  else for (const pairs of segments) new CausalIirFilter(coefficients.sections).push(pairs);
}

/** Returns the gain and phase of the sum of coefficients[k] exp(-i angle k). */
function evaluatePolynomial(coefficients: ArrayLike<number>, angle: number): { gain: number; phase: number } {
  let re = 0;
  let im = 0;
  for (let index = 0; index < coefficients.length; index++) {
    re += coefficients[index] * Math.cos(angle * index);
    im -= coefficients[index] * Math.sin(angle * index);
  }
  return { gain: Math.hypot(re, im), phase: Math.atan2(im, re) };
}

function computeResponse(coefficients: Coefficients, angle: number): { gain: number; phase: number } {
  if ('taps' in coefficients) return { gain: evaluatePolynomial(coefficients.taps, angle).gain, phase: 0 };
  let gain = 1;
  let phase = 0;
  for (const section of coefficients.sections) {
    const [zeros, poles] = [
      evaluatePolynomial(section.slice(0, 3), angle),
      evaluatePolynomial(section.slice(3), angle),
    ];
    gain *= zeros.gain / poles.gain;
    phase += zeros.phase - poles.phase;
  }
  return coefficients.phase === 'zero'
    ? { gain: gain * gain, phase: 0 }
    : { gain, phase: Math.atan2(Math.sin(phase), Math.cos(phase)) };
}

function allocateOutputs(
  inputs: Float64Array[],
  sampleCount: number,
): { pairs: BufferPair[]; data: Float64Array } {
  const data = allocateLargeFloat64Array(inputs.length * sampleCount, import.meta.url);
  return {
    pairs: inputs.map((input, row) => ({
      input,
      output: data.subarray(row * sampleCount, (row + 1) * sampleCount),
    })),
    data,
  };
}

/** A filter for arrays and streams, created by `designFilter` or `designNotch`. */
export class Filter {
  /** @internal */
  constructor(
    readonly sampleRate: number,
    private readonly coefficients: Coefficients,
  ) {}

  /** A FIR filter's taps. */
  get taps(): Float64Array | undefined {
    return 'taps' in this.coefficients ? this.coefficients.taps.slice() : undefined;
  }

  /** An IIR filter's second-order sections, each [b0, b1, b2, 1, a1, a2] as in SciPy. */
  get sections(): number[][] | undefined {
    return 'sections' in this.coefficients
      ? this.coefficients.sections.map((section) => [...section])
      : undefined;
  }

  /**
   * Filters along the last axis.
   *
   * @param samples An array of rank 1 to 3.
   * @returns An array of the same shape.
   * @throws `INSUFFICIENT_DATA` if a zero-phase filter is longer than the signal; `NON_FINITE`.
   */
  apply(samples: Array1d | Array2d | Array3d): NdArray {
    const functionName = 'Filter.apply';
    const { data: input, shape } = toFiniteDense(functionName, 'samples', samples, [1, 2, 3]);
    if (input.length === 0) throw new MiError('INSUFFICIENT_DATA', functionName, 'samples is empty');
    const length = shape[shape.length - 1];
    const { pairs, data } = allocateOutputs(
      rowsOf({ data: input, shape: [input.length / length, length] }),
      length,
    );
    checkFilterLength(functionName, this.coefficients, length);
    filterSegments([pairs], this.coefficients);
    return toNdArray(data, shape);
  }

  /**
   * Computes the frequency response of {@link Filter.apply}.
   *
   * @param options `frequenciesHz`: by default 513 from 0 to the Nyquist frequency.
   * @returns The gain and phase at each frequency.
   */
  response(options?: { frequenciesHz?: Array1d }): FrequencyResponse {
    const functionName = 'Filter.response';
    const { frequenciesHz } = readOptions(functionName, options, {
      frequenciesHz: rule.required().optional(),
    });
    const requested = frequenciesHz ?? range(513).map((step) => (step * this.sampleRate) / 1024);
    const frequencies = toDense(functionName, 'frequenciesHz', requested, { rank: 1 }).data.slice();
    const responses = Array.from(frequencies, (frequencyHz) =>
      computeResponse(this.coefficients, (2 * Math.PI * frequencyHz) / this.sampleRate),
    );
    return {
      frequencies,
      gain: Float64Array.from(responses, ({ gain }) => gain),
      phase: Float64Array.from(responses, ({ phase }) => phase),
    };
  }

  /**
   * Creates a stream of chunks of [channelCount, sampleCount]. The first chunk sets the channel count.
   *
   * @throws `INVALID_OPTION` unless the filter is causal.
   */
  stream(): SampleStream {
    const { coefficients } = this;
    if ('taps' in coefficients || coefficients.phase !== 'causal') {
      throw new MiError(
        'INVALID_OPTION',
        'Filter.stream',
        "a zero-phase filter needs future samples; design it with phase: 'causal'",
      );
    }
    const causalFilter = new CausalIirFilter(coefficients.sections);
    let channelCount: number | undefined;
    return {
      push(chunk) {
        const { rows, sampleCount } = readChunk('Filter.stream().push', chunk, channelCount);
        if (sampleCount > 0) channelCount = rows.length;
        const { pairs, data } = allocateOutputs(rows, sampleCount);
        causalFilter.push(pairs);
        return toNdArray(data, [rows.length, sampleCount]);
      },
      reset() {
        causalFilter.reset();
        channelCount = undefined;
      },
    };
  }
}
