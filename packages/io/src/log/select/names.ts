// Recognizes the roles of channels by their names.
import { normalizeName } from '../../text/names';
import type { LogChannel } from '../source';
import { type Quantity, splitUnit } from './units';

export type Role = Quantity | 'segment';

/** Matched against normalized names without their units. */
const CONVENTIONAL_NAMES: Record<Role, RegExp> = {
  time: /^((milli)?seconds|millis|t|(elapsed|log|rel|relative|unix|epoch|utc|gps|date|device)?time(stamps?)?|elapsed)$/,
  segment: /^(segment|trip|session)(id|no|number)?$/,
  steeringAngle: /^(steer(ing)?(wheel)?(angle)?|handwheelangle|swa)$/,
  steeringRate: /^steer(ing)?(wheel)?(angle|angular)?(rate|speed|velocity)$/,
  steeringTorque: /^((driver)?steer(ing)?(wheel)?torque(driver)?|(driver|handwheel)torque)$/,
  speed:
    /^((veh|(wheelbased|tachograph)?vehicle|gps|ground|car)?(speed|velocity)|speed\((gps|obd)\)|v|vx|vego)$/,
  yawRate: /^yaw(rate|velocity)$/,
  lateralAcceleration:
    /^(lateral|lat(eral)?acc(el|eleration)?|acc(el|eleration)?(y|lat|lateral)|ay|latg|g(force)?lat)$/,
};

/** Bus signals carry prefixes and suffixes, as in `ESP_YawRate_Filtered`, so these match anywhere in a name. */
const NAME_FRAGMENTS: Partial<Record<Role, RegExp>> = {
  steeringAngle: /steer(ing)?(wheel)?angle|lenkradwinkel/,
  speed: /veh(icle)?(speed|spd)|frontaxlespeed/,
  yawRate: /yawrate|gierrate/,
  lateralAcceleration: /lat(eral)?acc|querbeschl/,
};
const NON_MEASUREMENT =
  /cmd|command|req|target|desired|soll|offset|limit|max|min|set|cruise|frac|error|thresh/;

const SIGN_TOKEN = /(^|_)vz(?=_|$)|sign(?!al)|dir(ection)?$|richtung/i;

type NameMatch = 'conventional' | 'fragment' | 'none';

/** Matches are cached, because a live stream repeats its selection for each new signal, over thousands of channels. */
const nameMatchCache = new WeakMap<LogChannel, Partial<Record<Role, NameMatch>>>();

function computeNameMatch({ name, group, signal }: LogChannel, role: Role): NameMatch {
  if (signal === role) return 'conventional';
  // A leading underscore marks the duplicate from a second receiver in a VBO file.
  if (name.startsWith('_')) return 'none';
  const stem = role === 'segment' ? name : splitUnit(role, name).stem;
  const keys = [name, stem].map(normalizeName);
  if (keys.some((key) => CONVENTIONAL_NAMES[role].test(key.replace(/[/,.]/g, '')))) return 'conventional';
  const hasFragment =
    group !== undefined && NAME_FRAGMENTS[role]?.test(keys[0]) && !NON_MEASUREMENT.test(keys[0]);
  return hasFragment ? 'fragment' : 'none';
}

function matchName(channel: LogChannel, role: Role): NameMatch {
  const matches = nameMatchCache.get(channel) ?? {};
  nameMatchCache.set(channel, matches);
  matches[role] ??= computeNameMatch(channel, role);
  return matches[role];
}

/** Returns whether `channel` has a conventional name for `role`, or is defined by its format to have that role. */
export function hasConventionalName(channel: LogChannel, role: Role): boolean {
  return matchName(channel, role) === 'conventional';
}

/** Returns whether `channel` is a bus signal whose longer name contains a conventional name for `role`. */
export function hasNameFragment(channel: LogChannel, role: Role): boolean {
  return matchName(channel, role) === 'fragment';
}

/** Returns whether `channel` is named like a sign flag. */
export function isSignChannel({ name, unit, kind }: LogChannel): boolean {
  return kind === undefined && SIGN_TOKEN.test(name) && !/^(deg|rad|°)/i.test(unit ?? '');
}

/** Returns the index of the sign flag of `channels[index]`, such as `SteeringAngleSign` or `LWI_VZ_Lenkradwinkel`. */
export function findSignChannel(
  channels: readonly LogChannel[],
  index: number,
  quantity: Quantity,
): number | undefined {
  const { name, group } = channels[index];
  const key = normalizeName(splitUnit(quantity, name).stem);
  const flags = channels.flatMap((channel, flagIndex) =>
    flagIndex !== index && channel.group === group && isSignChannel(channel)
      ? [{ flagIndex, stem: normalizeName(channel.name.replace(SIGN_TOKEN, '')) }]
      : [],
  );
  const isOnlyFlag = flags.length === 1 && group !== undefined;
  return flags.find(({ stem }) => stem === key || (isOnlyFlag && key.startsWith(stem)))?.flagIndex;
}
