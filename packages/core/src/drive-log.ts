/** The standard vehicle signals and their units. Left is positive. */
export const SIGNAL_UNITS = {
  steeringAngle: 'deg',
  steeringRate: 'deg/s',
  steeringTorque: 'N m',
  speed: 'm/s',
  yawRate: 'deg/s',
  lateralAcceleration: 'm/s^2',
} as const;

/** The name of a standard vehicle signal. */
export type SignalName = keyof typeof SIGNAL_UNITS;

/** The keys of {@link SIGNAL_UNITS}, in order. */
export const SIGNAL_NAMES = /* @__PURE__ */ Object.keys(SIGNAL_UNITS) as readonly SignalName[];

/** Uniformly sampled signals of equal length, with any names and units. NaN marks a missing sample. */
export interface SignalLog {
  /** Samples per second. */
  sampleRate: number;
  signals: Record<string, ArrayLike<number>>;
  /** True for simulator output. Log files preserve the flag, so that reports can state it. */
  simulated?: boolean;
}

/** Uniformly sampled vehicle signals in {@link SIGNAL_UNITS}. NaN marks a dropout or a gap between segments. */
export interface DriveLog {
  /** Samples per second. */
  sampleRate: number;
  signals: Partial<Record<SignalName, ArrayLike<number>>>;
  /** True for simulator output. Log files preserve the flag, so that reports can state it. */
  simulated?: boolean;
}

/** One sample of a {@link DriveLog}. */
export type DriveSample = Partial<Record<SignalName, number>>;

/** A labeled turn. Times are seconds from the log's start. */
export interface Turn {
  start: number;
  end: number;
  label: string;
}

/** A log and its labeled turns. */
export interface LabeledDrive {
  log: DriveLog;
  turns: Turn[];
}
