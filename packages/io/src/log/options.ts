import { type Checked, isList, Rule, rule, SIGNAL_NAMES, type SignalName } from '@mi/core';
import type { Column } from '../text/table';

/** The column of each signal: a name, `name#2` for the second column of that name, or a zero-based index. */
export interface DriveColumns extends Partial<Record<SignalName, Column | readonly Column[]>> {
  /** `null` ignores the file's times and spaces the rows `1 / sampleRate` apart. */
  time?: Column | null;
  /** A column whose value changes where another recording starts. `null` ignores it. */
  segment?: Column | null;
}

/** Options for reading the standard vehicle signals. */
export interface DriveLogOptions {
  /**
   * The column of each signal, or several columns to sum. If any signal is listed, only the listed signals are read.
   * By default, columns are detected by name. A CAN signal is `SIGNAL` or `MESSAGE.SIGNAL`, an MCAP field is `field`
   * or `TOPIC.field`, and an MDF channel is `CHANNEL` or `GROUP.CHANNEL`.
   */
  columns?: DriveColumns;
  /** Units that override the file's, such as `{ speed: 'km/h', time: 'ms' }`. */
  units?: Partial<Record<SignalName | 'time', string>>;
  /** A factor for each signal: -1 if right is positive, or the steering ratio for a road-wheel angle. */
  scale?: Partial<Record<SignalName, number>>;
  /**
   * For a signal that is stored as a magnitude, the column with its sign: 1 or a negative value means negative.
   * By default, a column such as `SteeringAngleSign` in the same message is used, and its value table takes
   * precedence. An unsigned lateral signal without a sign gets a note.
   */
  signs?: Partial<Record<SignalName, Column>>;
  /** The output rate in Hz, and the row rate of a file without times. Default: the rate of the fastest signal. */
  sampleRate?: number;
  /** The longest gap that is interpolated, in seconds. Default: 0.3, or 2.5 periods of a slower signal. */
  maxGap?: number;
  /**
   * The text of the DBC file that describes a CAN log.
   *
   * Signals may have either byte order, and be signed, floating-point or multiplexed. `SystemSignalLongSymbol` gives
   * long names. `[min|max]` does not limit values, because public files often get it wrong. A malformed line is an
   * error only if its signal is read. Of several J1939 senders, the one in the DBC is read, or else the first with a
   * valid value.
   */
  dbc?: string;
  /** The CAN interface or channel number to read, such as `'can0'` or `'1'`, if a message occurs on several. */
  bus?: string;
  /** The decimal separator. Inferred by default; required only if all numbers are ambiguous, like `1,234`. */
  decimal?: '.' | ',';
}

/** Options for reading signals with any names. */
export interface SignalLogOptions extends Omit<DriveLogOptions, 'columns' | 'scale' | 'signs'> {
  /**
   * The signals to read, which become the keys of the result. Each is a key of `columns`, a standard signal name
   * such as `yawRate`, or a column name. Standard signals are converted to their standard units; others keep the
   * file's. Default: the signals in `columns` or, without any, all numeric columns.
   */
  signals?: readonly string[];
  /** Like {@link DriveLogOptions.columns}, with any signal names as keys. */
  columns?: DriveColumns | Record<string, Column | readonly Column[] | null | undefined>;
  /** A factor for each signal. */
  scale?: Record<string, number | undefined>;
  /** Like {@link DriveLogOptions.signs}, with any signal names as keys. */
  signs?: Record<string, Column | undefined>;
}

/** The validated options of all log readers. */
export interface LogSettings extends Checked<ReturnType<typeof createSignalLogRules>> {
  /** The signals that are read if the options list none: the standard ones or all. */
  defaultSignals: 'standard' | 'all';
}

/** Returns an optional `valueRule` for each standard signal name. */
export function createSignalRules<Value>(valueRule: Rule<Value>) {
  const entries = SIGNAL_NAMES.map((signal) => [signal, valueRule.optional()]);
  return Object.fromEntries(entries) as Record<SignalName, Rule<Value | undefined>>;
}

/** Validates an optional object and converts it to a Map without undefined values. */
function createMapRule<Value>(getRules: (keys: string[]) => Record<string, Rule<Value | undefined>>) {
  return new Rule((value, context) => {
    const record = rule.record().read(value ?? {}, context);
    const fields = rule.object(getRules(Object.keys(record))).read(record, context);
    return new Map(
      Object.entries(fields).filter((entry): entry is [string, Value] => entry[1] !== undefined),
    );
  });
}

/** Returns the rule for the option `sampleRate`, in Hz. */
export const createSampleRateRule = () => rule.number({ min: 0.01, max: 10_000 });

const isColumn = (value: unknown) => typeof value === 'string' || Number.isInteger(value);

function createLogRules(getSignalNames: (keys: string[]) => readonly string[]) {
  const mapSignals = <Value>(keys: string[], valueRule: Rule<Value>) =>
    Object.fromEntries(getSignalNames(keys).map((name) => [name, valueRule.optional()]));
  const nullableColumn = rule
    .predicate<Column | null>('a name, an index or null', (value) => value === null || isColumn(value))
    .optional();
  const columns = rule.predicate<Column | Column[]>('a name, an index or an array of them', (value) =>
    isList(value) ? value.length > 0 && Array.from(value).every(isColumn) : isColumn(value),
  );
  return {
    columns: createMapRule<Column | Column[] | null>((keys) => ({
      ...mapSignals(keys, columns),
      time: nullableColumn,
      segment: nullableColumn,
    })),
    units: createMapRule<string>(() => ({
      ...createSignalRules(rule.string()),
      time: rule.string().optional(),
    })),
    scale: createMapRule<number>((keys) => mapSignals(keys, rule.number())),
    signs: createMapRule<Column>((keys) =>
      mapSignals(keys, rule.predicate<Column>('a name or an index', isColumn)),
    ),
    sampleRate: createSampleRateRule().optional(),
    maxGap: rule.number({ above: 0 }).optional(),
    dbc: rule.string().optional(),
    bus: rule.string().optional(),
    decimal: rule.oneOf(['.', ',']).optional(),
  };
}

/** Returns the rules for {@link DriveLogOptions}. */
export function createDriveLogRules() {
  return createLogRules(() => SIGNAL_NAMES);
}

/** Returns the rules for {@link SignalLogOptions}. */
export function createSignalLogRules() {
  return { ...createLogRules((keys) => keys), signals: rule.array(rule.string()).optional() };
}

/** Returns the rules for the options of a reader whose default signals are `defaultSignals`. */
export function selectLogRules(defaultSignals: LogSettings['defaultSignals']) {
  const rules = defaultSignals === 'all' ? createSignalLogRules() : createDriveLogRules();
  return rules as ReturnType<typeof createSignalLogRules>;
}
