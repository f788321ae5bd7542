import { rule, type SignalName } from '@mi/core';

/** The physical quantity of a channel. */
export type Quantity = SignalName | 'time';

/** A unit's canonical name, a pattern for its normalized forms, and the factor to the standard unit. */
type Unit = readonly [name: string, pattern: RegExp, factor: number];

const DEGREES_PER_RADIAN = 180 / Math.PI;

const ANGLE_UNITS: Unit[] = [
  ['deg', /^deg(re|ree)?s?$/, 1],
  ['rad', /^rad(ian)?s?$/, DEGREES_PER_RADIAN],
];

const ANGULAR_RATE_UNITS: Unit[] = [
  ['deg/s', /^(deg(re|ree)?s?[/p]?s(ec|econd?)?|dps)$/, 1],
  ['rad/s', /^rad(ian)?s?[/p]?s(ec|econd)?$/, DEGREES_PER_RADIAN],
];

const UNITS: Record<Quantity, Unit[]> = {
  steeringAngle: ANGLE_UNITS,
  steeringRate: ANGULAR_RATE_UNITS,
  yawRate: ANGULAR_RATE_UNITS,
  steeringTorque: [
    ['N m', /^n\/?m$/, 1],
    ['lbf ft', /^(lbf?\/?ft|ft\/?lbf?)$/, 1.3558179483314],
  ],
  speed: [
    ['m/s', /^m(eters?|etres?)?[/p]?s(ec|econd)?$/, 1],
    ['km/h', /^(k(m|ilomet(er|re)s?)[/p]?h(r|our)?|kph)$/, 1 / 3.6],
    ['mph', /^(mph|mi(les)?\/h(r|our)?)$/, 0.44704],
    ['ft/s', /^ft[/p]s(ec)?$/, 0.3048],
    ['knots', /^(knots?|kts?)$/, 1852 / 3600],
  ],
  lateralAcceleration: [
    ['m/s^2', /^m(eters?|etres?)?[/p]?s(ec|econd?)?\/?(2|s|squared?)$/, 1],
    ['g', /^g(s|\/?force)?$/, 9.80665],
    ['ft/s^2', /^ft[/p]s(ec)?2$/, 0.3048],
  ],
  time: [
    ['s', /^(s(ec|econd)?s?|unix\/time)$/, 1],
    ['ms', /^(ms|msecs?|millis(econds?)?)$/, 1e-3],
    ['us', /^([uμ]s|usecs?|micros(econds?)?)$/, 1e-6],
    ['ns', /^(ns|nsecs?|nanos(econds?)?)$/, 1e-9],
    ['min', /^min(ute)?s?$/, 60],
  ],
};

/** Normalizes `°/S`, `[deg_per_s]` and `deg s` to `deg/s`. */
function normalizeUnit(unit: string): string {
  return unit
    .replace(/[°º]|\bgrad\b/gi, 'deg')
    .replace(/^Unit_|of_?Arc/gi, '')
    .replace(/([a-z])Per(?=[A-Z])/g, '$1/')
    .normalize('NFKC')
    .toLowerCase()
    .replace(/[[\]()^']/g, '')
    .split(/[\s_/·*.-]+/)
    .filter((word) => word !== '' && word !== 'per')
    .join('/');
}

/** Returns the canonical name of `unit` and its factor to the standard unit, or undefined if it is not a unit of `quantity`. */
export function findUnit(quantity: Quantity, unit = ''): { name: string; factor: number } | undefined {
  const key = normalizeUnit(unit);
  const match = UNITS[quantity].find(([, pattern]) => pattern.test(key));
  return match && { name: match[0], factor: match[2] };
}

/**
 * Lists the units that the option `units` accepts for a signal.
 *
 * @param quantity A standard signal name or `'time'`.
 * @returns Canonical unit names, the standard unit first.
 * @throws `INVALID_INPUT` for another `quantity`.
 */
export function getUnitNames(quantity: Quantity): string[] {
  rule.oneOf(Object.keys(UNITS)).check('getUnitNames', 'quantity', quantity);
  return UNITS[quantity].map(([name]) => name);
}

/** The search for a unit suffix is quadratic in the header's length. */
const MAX_HEADER_LENGTH = 200;

/** Splits the unit from a header such as `Speed (MPH)`, `yaw_rate_deg_s`, `speedKph` or `Seconds`. */
export function splitUnit(quantity: Quantity | undefined, header: string): { stem: string; unit?: string } {
  if (header.length > MAX_HEADER_LENGTH) return { stem: header };
  const bracketed = /^(.*)[[(（]([^[(（]*)[\])）]$/.exec(header);
  if (bracketed) return { stem: bracketed[1], unit: bracketed[2] };
  if (!quantity) return { stem: header };
  for (const { index } of header.matchAll(/^|(?<=[\s_/,.-])|(?<=[a-z])(?=[A-Z°])/g)) {
    const [stem, unit] = [header.slice(0, index), header.slice(index)];
    if (!findUnit(quantity, unit)) continue;
    // In `speed_cm_s` and `angle_0.1_deg`, the suffix is only a part of the unit.
    if (!/([\s_]([ckm]?m|per|deg|rad)|0\.\d+)[\s_/.]$/i.test(stem)) return { stem, unit };
  }
  return { stem: header };
}
