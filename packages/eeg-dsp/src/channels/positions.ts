import { type ChannelInfo, describeValue, MiError, type Position, rule } from '@mi/core';
import { readChannelInfo } from './info';
import { normalizeChannelName } from './names';

const RADIANS_PER_DEGREE = Math.PI / 180;

/** By name prefix, the offset of each 10-10 electrode row from Cz toward the nose, in steps of 10%. */
const ROW_OFFSETS = new Map(
  Object.entries({
    n: 5,
    fp: 4,
    af: 3,
    f: 2,
    fc: 1,
    ft: 1,
    c: 0,
    t: 0,
    cp: -1,
    tp: -1,
    p: -2,
    po: -3,
    o: -4,
    i: -5,
  }),
);

/** The older names of four electrodes, and the 10-10 positions nearest to the ears and mastoids. */
const ALIASES = new Map(
  Object.entries({ t3: 't7', t4: 't8', t5: 'p7', t6: 'p8', a1: 't9', a2: 't10', m1: 'tp9', m2: 'tp10' }),
);

/** Converts angles in degrees, from the vertex and from the nose toward the right ear, to a unit vector. */
function toCartesian(polarDegrees: number, azimuthDegrees: number): Position {
  const horizontalRadius = Math.sin(polarDegrees * RADIANS_PER_DEGREE);
  return [
    horizontalRadius * Math.sin(azimuthDegrees * RADIANS_PER_DEGREE),
    horizontalRadius * Math.cos(azimuthDegrees * RADIANS_PER_DEGREE),
    Math.cos(polarDegrees * RADIANS_PER_DEGREE),
  ];
}

/** Returns the point at `fraction` of the way from a row's middle to its right end, along the circle through both ends. */
function interpolateAlongRow(
  [, middleY, middleZ]: Position,
  [endX, endY]: Position,
  fraction: number,
): Position {
  const height = Math.hypot(middleY - endY, middleZ);
  const arc = 2 * Math.atan(height / endX);
  const radius = endX / Math.sin(arc);
  const heightFraction = 1 - (radius * (1 - Math.cos(fraction * arc))) / height;
  return [
    radius * Math.sin(fraction * arc),
    endY + heightFraction * (middleY - endY),
    heightFraction * middleZ,
  ];
}

/**
 * Looks up an electrode of the 10-20 or 10-10 system.
 *
 * @param name The electrode name, in any letter case.
 * @returns Its position on a unit sphere whose equator passes through Fpz, T7 and Oz, or null for an unknown name.
 */
export function standardPosition(name: string): Position | null {
  const key = normalizeChannelName(rule.string().check('standardPosition', 'name', name));
  const [, prefix, suffix] = /^([a-z]{1,2})(z|[1-9]|10)$/.exec(ALIASES.get(key) ?? key) ?? [];
  const row = ROW_OFFSETS.get(prefix);
  if (row === undefined) return null;
  const midline = toCartesian(22.5 * row, 0);
  if (suffix === 'z') return midline;
  const lateralSteps = Math.ceil(Number(suffix) / 2);
  const side = Number(suffix) % 2 === 1 ? -1 : 1;
  const azimuthDegrees = side * (90 - 18 * row);
  if (Math.abs(row) === 5)
    return lateralSteps === 1 ? toCartesian(112.5, azimuthDegrees + side * Math.sign(row) * 18) : null;
  if (lateralSteps === 5) return toCartesian(112.5, azimuthDegrees);
  if (Math.abs(row) === 4) return lateralSteps === 1 ? toCartesian(90, azimuthDegrees) : null;
  if (prefix.includes('t') && lateralSteps < 4) return null;
  const [x, y, z] = interpolateAlongRow(midline, toCartesian(90, Math.abs(azimuthDegrees)), lateralSteps / 4);
  return [side * x, y, z];
}

/** Returns each channel's stated position as a unit vector, or else its standard position, or else null. */
export function channelPositions({
  channels,
  positions,
}: Pick<ChannelInfo, 'channels' | 'positions'>): (Position | null)[] {
  return channels.map((name, index) => {
    const position = positions?.[index];
    if (!position) return standardPosition(name);
    const length = Math.hypot(...position);
    return [position[0] / length, position[1] / length, position[2] / length];
  });
}

/** Splits a line at spaces or tabs, as EEGLAB writes it, or at semicolons or commas, as a spreadsheet does. Quotes are removed. */
function splitLocsLine(line: string): string[] {
  const text = line.replaceAll('"', '').trim();
  return text.split(/^\d+,/.test(text) ? /\s*,\s*/ : /[\s;]+/);
}

/**
 * Parses an EEGLAB `.locs` file.
 *
 * @param text Lines of a number, an angle in degrees, a radius and a name.
 * @returns Unit vectors by channel name.
 * @throws `INVALID_FILE`, naming the line.
 */
export function parseLocs(text: string): Map<string, Position> {
  const functionName = 'parseLocs';
  const positions = new Map<string, Position>();
  for (const [index, line] of rule
    .string()
    .check(functionName, 'text', text)
    .split(/\r\n?|\n/)
    .entries()) {
    const fields = splitLocsLine(line);
    const isTitle = positions.size === 0 && !/^\d/.test(fields[0]);
    if (isTitle || /^($|[%#])/.test(fields[0])) continue;
    const [angle, radius] = fields.slice(1, 3).map((field) => Number(field.replace(',', '.') || Number.NaN));
    const name = fields.slice(3).join(' ').replace(/\.+$/, '');
    const createLineError = (message: string) =>
      new MiError('INVALID_FILE', functionName, `line ${index + 1} ${message}`);
    if (name === '' || !Number.isFinite(angle) || Number.isNaN(radius))
      throw createLineError(
        `must contain a number, an angle, a radius and a name, got ${describeValue(line)}`,
      );
    if (Math.abs(radius) > 1) throw createLineError(`must contain a radius of at most 1, got ${radius}`);
    if (positions.has(name)) throw createLineError(`repeats the channel name ${describeValue(name)}`);
    positions.set(name, toCartesian(180 * radius, angle));
  }
  if (positions.size === 0)
    throw new MiError(
      'INVALID_FILE',
      functionName,
      'no line contains a number, an angle, a radius and a name',
    );
  return positions;
}

/**
 * Assigns positions by channel name. Channels that `positions` lacks keep theirs.
 *
 * @param signals A recording or epochs.
 * @param positions Positions by channel name, as from {@link parseLocs}.
 * @returns A shallow copy that shares the samples.
 * @throws `INVALID_INPUT` if no name matches.
 */
export function withPositions<Input extends ChannelInfo>(
  signals: Input,
  positions: ReadonlyMap<string, Position>,
): Input & { positions: (Position | null)[] } {
  const functionName = 'withPositions';
  const info = readChannelInfo(functionName, signals);
  rule
    .predicate('a Map from names to positions', (value) => value instanceof Map)
    .check(functionName, 'positions', positions);
  const positionsByKey = new Map(
    Array.from(positions, ([name, position]) => [normalizeChannelName(name), position]),
  );
  if (!info.channels.some((name) => positionsByKey.has(normalizeChannelName(name)))) {
    const message = `positions matches none of the channels ${info.channels.join(', ')}; rename the channels first`;
    throw new MiError('INVALID_INPUT', functionName, message);
  }
  return {
    ...signals,
    positions: info.channels.map(
      (name, index) => positionsByKey.get(normalizeChannelName(name)) ?? info.positions?.[index] ?? null,
    ),
  };
}
