import { getChannelTypes, mean, rowsOf } from '@mi/core';
import { channelPositions, type Montage, type Spectrum } from '@mi/eeg-dsp';
import { type Html, renderLineChart, renderParagraph } from '../../../report';

const MAX_SHOWN_HZ = 130;

/** Plots the mean spectrum of the EEG channels, for each named series. */
export function renderSpectra(
  spectra: [series: string, spectrum: Spectrum][],
  caption: string,
  highHz = MAX_SHOWN_HZ,
): Html {
  const points = spectra.flatMap(([series, spectrum]) => {
    const types = getChannelTypes(spectrum);
    const rows = rowsOf(spectrum.power).filter((_, channel) => types[channel] === 'eeg');
    return Array.from(spectrum.frequencies, (x, bin) => ({
      x,
      y: 10 * Math.log10(mean(rows.map((row) => row[bin]))),
      series,
    })).filter(({ x, y }) => x > 0 && x <= highHz && Number.isFinite(y));
  });
  return renderLineChart(
    points,
    { x: { label: 'Frequency (Hz)' }, y: { label: 'Power (dB re 1 µV²/Hz)' } },
    caption,
  );
}

/** Returns whether at least 3 EEG channels have positions. */
export function canDrawMaps({ channels, positions, types }: Montage): boolean {
  const channelTypes = getChannelTypes({ channels: [...channels], types });
  return (
    channelPositions({ channels: [...channels], positions }).filter(
      (position, index) => position && channelTypes[index] === 'eeg',
    ).length >= 3
  );
}

export const MISSING_POSITIONS_NOTE = renderParagraph(
  'Scalp maps need electrode positions. Set 10-20 names with --rename, or positions with --locs.',
);

/** Returns a model's channels with their positions in `source`. */
export function selectMontage(channels: readonly string[], source: Montage): Montage {
  return {
    channels,
    positions: channels.map((name) => source.positions?.[source.channels.indexOf(name)] ?? null),
  };
}
