import { median, standardDeviation } from '@mi/core';
import * as Plot from '@observablehq/plot';
import type { Spectra, Traces } from './worker';

const BEFORE_COLOR = '#e8883a';
const AFTER_COLOR = '#2455c3';
const MAX_FREQUENCY_HZ = 50;

/** Plots each channel before and after cleaning, one row per channel. */
export function createTracesPlot({ times, channels }: Traces): Plot.PlotOptions {
  const spacing =
    Number((7 * median(channels.map(({ after }) => standardDeviation(after)))).toPrecision(1)) || 1;
  const createLine = (values: Float64Array, row: number, stroke: string) =>
    Plot.line(values, {
      x: times,
      y: (value) => value / spacing - row,
      stroke,
      strokeWidth: 0.9,
      clip: true,
    });
  return {
    height: 110 + 20 * channels.length,
    marginLeft: 56,
    marginTop: 44,
    x: { label: 'Time (s)', axis: 'top' },
    y: {
      label: `${spacing} µV between traces`,
      labelAnchor: 'top',
      labelArrow: false,
      domain: [-channels.length, 2],
      ticks: channels.map((_, row) => -row),
      tickFormat: (tick: number) => channels[-tick].name,
    },
    marks: [
      channels.map(({ before }, row) => createLine(before, row, BEFORE_COLOR)),
      channels.map(({ after }, row) => createLine(after, row, AFTER_COLOR)),
    ],
  };
}

/** Plots the mean power spectrum before and after cleaning, in dB. */
export function createSpectraPlot({ frequencies, before, after }: Spectra): Plot.PlotOptions {
  const plottedFrequencies = frequencies.filter((frequency) => frequency <= MAX_FREQUENCY_HZ);
  const createLine = (power: Float64Array, stroke: string) =>
    Plot.line(plottedFrequencies, {
      x: plottedFrequencies,
      y: (_, bin) => 10 * Math.log10(power[bin]),
      stroke,
    });
  return {
    height: 300,
    grid: true,
    x: { label: 'Frequency (Hz)' },
    y: { label: 'Power (dB of 1 µV²/Hz)' },
    marks: [createLine(before, BEFORE_COLOR), createLine(after, AFTER_COLOR)],
  };
}
