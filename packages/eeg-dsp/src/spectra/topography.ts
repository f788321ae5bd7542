import {
  type Array1d,
  type ChannelInfo,
  clamp,
  dot,
  MiError,
  type NdArray,
  range,
  readOptions,
  rule,
  toDense,
  toNdArray,
} from '@mi/core';
import { checkCount, getIndicesOfType } from '../channels/info';
import { channelPositions } from '../channels/positions';
import { type MapPoint, ThinPlateSpline, toMapPoint } from '../channels/spline';

/** Channel names, with their positions and types where those are known: a recording, a spectrum or a model. */
export type Montage = { channels: readonly string[] } & Pick<ChannelInfo, 'positions' | 'types'>;

/** The scalp from above, with the nose at the top. */
export interface Topography {
  /** [size, size], from the front row back and from left to right. NaN outside the disk. */
  grid: NdArray;
  /** The projected position of each EEG channel that has one, with coordinates from 0 to 1. */
  electrodes: { channel: string; x: number; y: number; value: number }[];
  /** The radius of the head's equator in the same units. Lower electrodes lie outside it. */
  headRadius: number;
}

export interface TopographySvgOptions {
  /** The values at the two ends of the color scale. By default symmetric about 0, or the extremes if they have one sign. */
  range?: readonly [low: number, high: number];
  /** Draws a color scale with this unit, such as `'uV'`. By default there is none. */
  unit?: string;
  /** Whether to label each electrode with its name. The default is false. */
  names?: boolean;
}

function fitSurface(functionName: string, values: Array1d, montage: Montage) {
  const channels = rule.array(rule.string()).check(functionName, 'channels', montage?.channels);
  const { data } = toDense(functionName, 'values', values, { rank: 1 });
  checkCount(functionName, 'values', data.length, channels.length, 'channel');
  const positions = channelPositions({ channels, positions: montage.positions });
  const positioned = getIndicesOfType({ channels, types: montage.types }, 'eeg').flatMap((index) => {
    const position = positions[index];
    return position ? [{ channel: channels[index], point: toMapPoint(position), value: data[index] }] : [];
  });
  if (positioned.length < 3) {
    const message = `at least 3 EEG channels need a position or a 10-20 name, got ${positioned.length}; see withPositions and renameChannels`;
    throw new MiError('INSUFFICIENT_DATA', functionName, message);
  }
  const spline = new ThinPlateSpline(positioned.map(({ point }) => point));
  const coefficients = spline.fitCoefficients(positioned.map(({ value }) => value));
  const diameter = 2.1 * Math.max(1, ...positioned.map(({ point }) => Math.hypot(...point)));
  return {
    /** Returns the interpolated value at the center of a cell. */
    evaluateCell(row: number, column: number, size: number): number {
      const point: MapPoint = [
        ((column + 0.5) / size - 0.5) * diameter,
        (0.5 - (row + 0.5) / size) * diameter,
      ];
      return dot(spline.evaluateBasis(point), coefficients);
    },
    electrodes: positioned.map(({ channel, point: [x, y], value }) => ({
      channel,
      x: 0.5 + x / diameter,
      y: 0.5 - y / diameter,
      value,
    })),
    headRadius: 1 / diameter,
  };
}

/**
 * Interpolates one value per channel over the scalp.
 *
 * @param values [channelCount].
 * @param montage The channels, with positions or 10-20 names.
 * @param options `size`: the grid width in cells, by default 64.
 * @returns The grid and the electrode positions.
 * @throws `INSUFFICIENT_DATA` if fewer than 3 EEG channels have positions.
 */
export function topography(values: Array1d, montage: Montage, options?: { size?: number }): Topography {
  const { size } = readOptions('topography', options, {
    size: rule.integer({ min: 2, max: 1024 }).default(64),
  });
  const { evaluateCell, electrodes, headRadius } = fitSurface('topography', values, montage);
  const grid = new Float64Array(size * size).map((_, cell) => {
    const [row, column] = [Math.floor(cell / size), cell % size];
    return Math.hypot(row + 0.5 - size / 2, column + 0.5 - size / 2) <= size / 2
      ? evaluateCell(row, column, size)
      : Number.NaN;
  });
  return { grid: toNdArray(grid, [size, size]), electrodes, headRadius };
}

const GRID_SIZE = 40;
const COLOR_COUNT = 33;
const COLOR_STOPS = [
  [30, 80, 160],
  [120, 175, 215],
  [250, 249, 245],
  [240, 150, 110],
  [170, 25, 40],
];

function getColor(colorIndex: number): string {
  const stopPosition = (colorIndex / (COLOR_COUNT - 1)) * (COLOR_STOPS.length - 1);
  const [lowerStop, upperStop] = [
    COLOR_STOPS[Math.floor(stopPosition)],
    COLOR_STOPS[Math.ceil(stopPosition)],
  ];
  return `rgb(${lowerStop.map((component, index) => Math.round(component + (upperStop[index] - component) * (stopPosition % 1)))})`;
}

const escapeXml = (text: string) =>
  text.replace(/\p{Cc}/gu, ' ').replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
const roundForSvg = (value: number) => Number(value.toPrecision(3));

/** Renders one run-length-encoded path per color. A border of two cells pads the blur. */
function renderCells(getColorIndex: (row: number, column: number) => number): string {
  const paths = range(COLOR_COUNT).map(() => '');
  for (let row = -2; row < GRID_SIZE + 2; row++) {
    const colorIndices = range(GRID_SIZE + 4).map((column) => getColorIndex(row, column - 2));
    for (let start = 0, end = 1; end <= colorIndices.length; end++) {
      if (colorIndices[end] === colorIndices[start]) continue;
      paths[colorIndices[start]] += `M${start - 2} ${row}h${end - start}v1H${start - 2}z`;
      start = end;
    }
  }
  return paths
    .map((path, colorIndex) => path && `<path fill="${getColor(colorIndex)}" d="${path}"/>`)
    .join('');
}

function renderHeadOutline(radius: number): string {
  const ear = 'a.07 .2 0 0 1 0 .4';
  return `<g transform="translate(50 50) scale(${roundForSvg(100 * radius)})" fill="none" stroke="#222" stroke-width=".02"><circle r="1"/><path d="M-.14-.99L0-1.16L.14-.99M.99-.2${ear}M-.99 .2${ear.replace('.4', '-.4')}"/></g>`;
}

function renderColorScale(low: number, high: number, unit: string): string {
  const bar = range(COLOR_COUNT).map(
    (colorIndex) =>
      `<rect x="${17 + 2 * colorIndex}" y="104" width="2.2" height="4" fill="${getColor(colorIndex)}"/>`,
  );
  return `${bar.join('')}<g font-size="6.5"><text x="17" y="116">${roundForSvg(low)}</text><text x="50" y="116">${escapeXml(unit)}</text><text x="83" y="116">${roundForSvg(high)}</text></g>`;
}

/**
 * Renders a scalp map, from blue for low values to red for high ones.
 *
 * @param values [channelCount].
 * @param montage The channels, with positions or 10-20 names.
 * @param options The color range and labels.
 * @returns A standalone SVG document.
 * @throws `INSUFFICIENT_DATA` if fewer than 3 EEG channels have positions.
 */
export function topographySvg(values: Array1d, montage: Montage, options?: TopographySvgOptions): string {
  const functionName = 'topographySvg';
  const settings = readOptions(functionName, options, {
    range: rule
      .predicate<[number, number]>(
        '[low, high]',
        (value) =>
          Array.isArray(value) && value.length === 2 && value.every(Number.isFinite) && value[0] <= value[1],
      )
      .optional(),
    unit: rule.string().optional(),
    names: rule.boolean().default(false),
  });
  const { evaluateCell, electrodes, headRadius } = fitSurface(functionName, values, montage);
  const [minValue, maxValue] = [Math.min, Math.max].map((reduceValues) =>
    reduceValues(...electrodes.map(({ value }) => value)),
  );
  const maxMagnitude = Math.max(maxValue, -minValue);
  const [low, high] =
    settings.range ?? (minValue < 0 && maxValue > 0 ? [-maxMagnitude, maxMagnitude] : [minValue, maxValue]);
  const normalizeValue = (value: number) => (high > low ? clamp((value - low) / (high - low), 0, 1) : 0.5);
  const cells = renderCells((row, column) =>
    Math.round(normalizeValue(evaluateCell(row, column, GRID_SIZE)) * (COLOR_COUNT - 1)),
  );
  const marks = electrodes.map(({ channel, x, y }) => {
    const name = settings.names
      ? `<text x="${roundForSvg(100 * x)}" y="${roundForSvg(100 * y - 2)}">${escapeXml(channel)}</text>`
      : '';
    return `<circle cx="${roundForSvg(100 * x)}" cy="${roundForSvg(100 * y)}" r=".8"/>${name}`;
  });
  const height = settings.unit === undefined ? 109 : 125;
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" viewBox="-4 -7 108 ${height}" width="216" height="${2 * height}" role="img" font-family="sans-serif" font-size="4" text-anchor="middle">`,
    '<clipPath id="mi-scalp"><circle cx="50" cy="50" r="50"/></clipPath><filter id="mi-smooth"><feGaussianBlur stdDeviation=".55"/></filter>',
    `<g clip-path="url(#mi-scalp)"><g transform="scale(${100 / GRID_SIZE})" filter="url(#mi-smooth)" shape-rendering="crispEdges">${cells}</g></g>`,
    renderHeadOutline(headRadius),
    ...marks,
    settings.unit === undefined ? '' : renderColorScale(low, high, settings.unit),
    '</svg>',
  ].join('');
}
