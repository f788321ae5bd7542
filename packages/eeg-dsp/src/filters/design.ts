import { MiError, range, readOptions, rule } from '@mi/core';
import { checkBelowNyquist, checkEdges, type Edges } from './band';
import { type Coefficients, Filter, type Phase } from './filter';
import { designNotchTaps, designPassTaps, isNotchBelowNyquist } from './fir-design';
import { designButterworth, designNotchSection } from './iir-design';

export interface MethodOptions {
  /** `'fir'` follows MNE's default design, and `'iir'` SciPy's. The default is `'fir'`, unless the phase is causal. */
  method?: 'fir' | 'iir';
  /**
   * The default is `'zero'`, for which an IIR filter runs forward and backward. `'causal'` needs an IIR filter, and
   * starts in the steady state for the first sample.
   */
  phase?: Phase;
}

/** A low-pass (`highHz`), high-pass (`lowHz`) or band-pass (both). */
export interface PassOptions extends Edges, MethodOptions {
  /** IIR only: the Butterworth order as SciPy counts it, from 1 to 24. The default is 4. */
  order?: number;
  /** FIR only: the width of each transition. By default it follows from the edge, as in MNE. */
  transitionHz?: number;
}

export interface NotchOptions extends MethodOptions {
  frequencyHz: number;
  /** Also removes every harmonic below half the sample rate. The default is false. */
  harmonics?: boolean;
  /** The width of each notch. The default is 1/200 of its frequency for FIR, and 1/30 for IIR. */
  widthHz?: number;
}

const createMethodRules = () => ({
  method: rule.oneOf(['fir', 'iir']).optional(),
  phase: rule.oneOf(['zero', 'causal']).default('zero'),
});

/** Returns the validation rules of {@link PassOptions}. */
export const createPassRules = () => ({
  lowHz: rule.number({ min: 0 }).optional(),
  highHz: rule.number({ above: 0 }).optional(),
  ...createMethodRules(),
  order: rule.integer({ min: 1, max: 24 }).optional(),
  transitionHz: rule.number({ above: 0 }).optional(),
});

/** Returns the validation rules of {@link NotchOptions}. */
export const createNotchRules = () => ({
  frequencyHz: rule.number({ min: 1 }),
  harmonics: rule.boolean().default(false),
  widthHz: rule.number({ above: 0 }).optional(),
  ...createMethodRules(),
});

function isFirMethod(functionName: string, { method, phase }: MethodOptions): boolean {
  if (method === 'fir' && phase === 'causal')
    throw new MiError('INVALID_OPTION', functionName, "phase 'causal' needs method 'iir'");
  return method !== 'iir' && phase === 'zero';
}

/**
 * Designs a low-pass, high-pass or band-pass for `sampleRate` in hertz.
 *
 * @throws `INVALID_OPTION` for invalid edges, or for an option of the other method.
 */
export function designPassCoefficients(
  functionName: string,
  settings: PassOptions & { phase: Phase },
  sampleRate: number,
): Coefficients {
  const { order, transitionHz, phase } = settings;
  const edges = { lowHz: settings.lowHz || undefined, highHz: settings.highHz };
  checkEdges(functionName, edges, sampleRate);
  if (isFirMethod(functionName, settings)) {
    if (order !== undefined)
      throw new MiError(
        'INVALID_OPTION',
        functionName,
        "order needs method 'iir'; transitionHz sets a FIR filter's length",
      );
    return { taps: designPassTaps(functionName, edges, sampleRate, transitionHz) };
  }
  if (transitionHz !== undefined)
    throw new MiError(
      'INVALID_OPTION',
      functionName,
      "transitionHz needs method 'fir'; order sets an IIR filter's steepness",
    );
  return { sections: designButterworth(order ?? 4, edges, sampleRate), phase };
}

/**
 * Designs a notch for `sampleRate` in hertz.
 *
 * @throws `INVALID_OPTION` unless it lies between 0 and the Nyquist frequency.
 */
export function designNotchCoefficients(
  functionName: string,
  settings: NotchOptions & { phase: Phase },
  sampleRate: number,
): Coefficients {
  const { frequencyHz, harmonics, widthHz, phase } = settings;
  checkBelowNyquist(functionName, 'frequencyHz', frequencyHz, sampleRate);
  if (!isNotchBelowNyquist(frequencyHz, sampleRate, widthHz)) {
    const message = `the notch at ${frequencyHz} Hz, with its width and transitions, must lie between 0 and ${sampleRate / 2} Hz`;
    throw new MiError('INVALID_OPTION', functionName, message);
  }
  const frequencies = range(harmonics ? Math.floor(sampleRate / 2 / frequencyHz) : 1)
    .map((multiple) => (multiple + 1) * frequencyHz)
    .filter((frequencyHz) => isNotchBelowNyquist(frequencyHz, sampleRate, widthHz));
  if (isFirMethod(functionName, settings))
    return { taps: designNotchTaps(functionName, frequencies, sampleRate, widthHz) };
  return {
    sections: frequencies.map((frequencyHz) => designNotchSection(frequencyHz, sampleRate, widthHz)),
    phase,
  };
}

/**
 * Designs the filter that `bandpass`, `lowpass` or `highpass` applies.
 *
 * @param options Their options, and `sampleRate` in hertz.
 * @returns A filter for arrays and, if causal, streams.
 * @throws `INVALID_OPTION`; `LIMIT_EXCEEDED` above 2,097,152 taps.
 */
export function designFilter(options: PassOptions & { sampleRate: number }): Filter {
  const functionName = 'designFilter';
  const { sampleRate, ...settings } = readOptions(functionName, options, {
    sampleRate: rule.number({ above: 0 }),
    ...createPassRules(),
  });
  return new Filter(sampleRate, designPassCoefficients(functionName, settings, sampleRate));
}

/**
 * Designs the filter that `notch` applies.
 *
 * @param options Its options, and `sampleRate` in hertz.
 * @returns A filter for arrays and, if causal, streams.
 * @throws `INVALID_OPTION` unless the notch lies between 0 and the Nyquist frequency.
 */
export function designNotch(options: NotchOptions & { sampleRate: number }): Filter {
  const functionName = 'designNotch';
  const { sampleRate, ...settings } = readOptions(functionName, options, {
    sampleRate: rule.number({ above: 0 }),
    ...createNotchRules(),
  });
  return new Filter(sampleRate, designNotchCoefficients(functionName, settings, sampleRate));
}
