import { basename } from 'node:path';
import {
  argMax,
  clamp,
  getChannelTypes,
  type Recording,
  type RecordingSource,
  range,
  rowsOf,
} from '@mi/core';
import {
  type Cleaned,
  computePeakToPeak,
  createFixedLengthEpochs,
  type Ica,
  topographySvg,
  welch,
} from '@mi/eeg-dsp';
import {
  type Html,
  renderGallery,
  renderHeadlines,
  renderLineChart,
  renderParagraph,
  renderReport,
  renderSvgFigure,
  renderTable,
  type Section,
} from '../../../report';
import { formatDecimal, formatDuration, formatPercent } from '../../../shell/text';
import { canDrawMaps, MISSING_POSITIONS_NOTE, renderSpectra, selectMontage } from './figures';

const TRACE_SECONDS = 8;
const MAX_POINT_COUNT = 2000;
const EPOCH_SECONDS = 2;
const MAX_MAP_COUNT = 64;

/** Plots the channel and the time at which artifact removal changed the most. */
function renderLargestChange({ filtered, recording }: Cleaned): Html {
  const [before, after] = [rowsOf(filtered.data), rowsOf(recording.data)];
  const types = getChannelTypes(recording);
  const peaks = before.map((row, channel) => {
    const change = new Float64Array(row.length);
    for (let index = 0; index < row.length; index++)
      change[index] = Math.abs(row[index] - after[channel][index]);
    const sample = argMax(change);
    return { sample, magnitude: types[channel] === 'eeg' ? change[sample] : -1 };
  });
  const channel = argMax(peaks.map(({ magnitude }) => magnitude));
  const { sampleRate } = recording;
  const length = Math.min(Math.round(TRACE_SECONDS * sampleRate), before[0].length);
  const startSample = clamp(peaks[channel].sample - (length >> 1), 0, before[0].length - length);
  const step = Math.ceil(length / MAX_POINT_COUNT);
  const toPoints = (rows: Float64Array[], series: string) =>
    range(Math.ceil(length / step)).map((point) => ({
      x: (startSample + point * step) / sampleRate,
      y: rows[channel][startSample + point * step],
      series,
    }));
  return renderLineChart(
    [...toPoints(before, 'Before'), ...toPoints(after, 'After')],
    { x: { label: 'Recorded time (s)' }, y: { label: 'µV' } },
    `${recording.channels[channel]}, around the largest change that artifact removal made.`,
  );
}

function renderComponents(cleaned: Cleaned, ica: Ica): Section[] {
  const { components, removed, recording } = cleaned;
  const montage = selectMontage(ica.channels, recording);
  const varianceFractions = ica.explainedVariance;
  const renderMaps = (componentIndices: number[]) => {
    if (!canDrawMaps(montage)) return MISSING_POSITIONS_NOTE;
    const figures = componentIndices.slice(0, MAX_MAP_COUNT).map((component) => {
      const map = ica.map(component);
      const maxMagnitude = Math.max(...map.map(Math.abs));
      const caption = `${component}: ${components[component].artifact ?? 'no artifact'}, ${formatPercent(varianceFractions[component])}`;
      return renderSvgFigure(topographySvg(map, montage, { range: [-maxMagnitude, maxMagnitude] }), caption);
    });
    return renderGallery(figures, 130);
  };
  const renderScores = (componentIndices: number[]) =>
    renderTable(
      {
        header: ['Component', 'Variance', 'Blink', 'Muscle', 'Mains', 'Reason'],
        rows: componentIndices.map((component) => {
          const { scores, reason } = components[component];
          return [
            component,
            formatPercent(varianceFractions[component]),
            formatDecimal(scores.blink),
            formatDecimal(scores.muscle),
            formatDecimal(scores.mains),
            reason,
          ];
        }),
      },
      'A score of 0.5 or more marks an artifact.',
    );
  const keptComponents = range(components.length).filter((component) => !removed.includes(component));
  return [
    {
      title: 'Removed components',
      blocks:
        removed.length > 0
          ? [renderMaps([...removed]), renderScores([...removed])]
          : [renderParagraph('None.')],
    },
    {
      title: 'Kept components',
      blocks: [
        renderParagraph(
          'Each map gives its fraction of the variance. To choose others, run again with --remove.',
        ),
        renderMaps(keptComponents),
        renderScores(keptComponents),
      ],
    },
  ];
}

/** Plots the largest peak-to-peak amplitude of each fixed-length epoch, before and after artifact removal. */
function renderEpochAmplitudes({ filtered, recording }: Cleaned): Html {
  const types = getChannelTypes(recording);
  const durationSeconds = Math.max(
    EPOCH_SECONDS,
    Math.ceil(recording.data.shape[1] / recording.sampleRate / MAX_POINT_COUNT),
  );
  const toPoints = (stage: Recording, series: string) => {
    const { data } = createFixedLengthEpochs({ ...stage, gaps: [], events: [] }, { durationSeconds });
    const [epochCount, channelCount, sampleCount] = data.shape;
    const peakToPeakAmplitudes = rowsOf({
      data: data.data,
      shape: [epochCount * channelCount, sampleCount],
    }).map((row, index) => (types[index % channelCount] === 'eeg' ? computePeakToPeak(row) : 0));
    return range(epochCount).map((index) => ({
      x: (index + 0.5) * durationSeconds,
      y: Math.max(...peakToPeakAmplitudes.slice(index * channelCount, (index + 1) * channelCount)),
      series,
    }));
  };
  return renderLineChart(
    [...toPoints(filtered, 'Before'), ...toPoints(recording, 'After')],
    { x: { label: 'Recorded time (s)' }, y: { label: 'µV', zero: true } },
    `The largest peak-to-peak amplitude of any EEG channel, in epochs of ${durationSeconds} s.`,
  );
}

/**
 * Renders the HTML report of `mi eeg clean`.
 *
 * @param raw The samples that the cleaning was fitted to.
 * @param steps One sentence per step.
 */
export function renderCleaningReport(
  file: string,
  source: RecordingSource,
  raw: Recording,
  cleaned: Cleaned,
  steps: string[],
): string {
  const { recording, filtered, ica, removed, badChannels } = cleaned;
  const stages: [string, Recording][] = [
    ['Raw', raw],
    ['Filtered and referenced', filtered],
  ];
  const hasRemoval = removed.length > 0 || cleaned.asr !== undefined;
  const hasEpochs = raw.data.shape[1] >= EPOCH_SECONDS * raw.sampleRate;
  if (hasRemoval) stages.push(['Clean', recording]);
  return renderReport({
    title: `Cleaning of ${basename(file)}`,
    summary: `${raw.channels.length} channels, ${formatDuration(source.sampleCount / raw.sampleRate)} at ${formatDecimal(raw.sampleRate, 0)} Hz.`,
    simulated: raw.simulated,
    sections: [
      {
        title: 'Steps',
        blocks: [
          renderHeadlines({
            'Mains notch': cleaned.mainsHz ? `${cleaned.mainsHz} Hz` : 'none',
            'Bad channels': badChannels.length,
            'Components removed': `${removed.length} of ${ica?.components ?? 0}`,
          }),
          ...steps.map(renderParagraph),
        ],
      },
      {
        title: 'Spectra',
        blocks: [
          renderSpectra(
            stages.map(([name, stage]) => [name, welch(stage)]),
            "Welch's spectrum, averaged over the EEG channels, before and after.",
          ),
        ],
      },
      ...(hasRemoval
        ? [
            {
              title: 'Artifact removal',
              blocks: [renderLargestChange(cleaned), ...(hasEpochs ? [renderEpochAmplitudes(cleaned)] : [])],
            },
          ]
        : []),
      ...(ica ? renderComponents(cleaned, ica) : []),
    ],
  });
}
