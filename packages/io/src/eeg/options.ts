import { type Checked, rule } from '@mi/core';

/** Which part of an EEG file to read, and the metadata that the file lacks. */
export interface EegOptions {
  /** The channels to read, in this order. Case and trailing dots are ignored. The result has their highest rate. Default: all. */
  channels?: readonly string[];
  /** The start time in seconds, including gaps. Times in the result count from its own first sample. */
  start?: number;
  /** The maximum duration in seconds. */
  duration?: number;
  /** Reads the intact part of a file that is truncated or contradicts its header. Default: false. */
  recover?: boolean;
  /** XDF: the name of the stream, or `name#2` for the second of that name. Default: the only EEG stream. */
  stream?: string;
  /** Text files: the rate in Hz. Default: the declared or measured rate. A value that contradicts the file throws. */
  sampleRate?: number;
  /**
   * The unit of the electrodes. In text and XDF files it applies to channels without a unit. In other formats it
   * overrides the header. Electrodes without a unit are read as microvolts, or throw if their values are too small.
   */
  unit?: 'V' | 'mV' | 'uV' | 'nV';
  /** Text files: the decimal separator, if all numbers are ambiguous. */
  decimal?: '.' | ',';
}

/** Returns the rules for {@link EegOptions}. */
export function createEegRules() {
  return {
    channels: rule.array(rule.string()).optional(),
    start: rule.number({ min: 0 }).default(0),
    duration: rule.number({ above: 0 }).default(Number.POSITIVE_INFINITY),
    recover: rule.boolean().default(false),
    stream: rule.string().optional(),
    sampleRate: rule.number({ above: 0 }).optional(),
    unit: rule.oneOf(['V', 'mV', 'uV', 'nV']).optional(),
    decimal: rule.oneOf(['.', ',']).optional(),
  };
}

export type EegSettings = Checked<ReturnType<typeof createEegRules>>;
