import { type Epochs, groupIndicesByLabel, mean, range } from '@mi/core';
import {
  averageReference,
  bandPower,
  cropEpochs,
  type DecoderFit,
  type DroppedTrial,
  epoch,
  highpass,
  isAnnotationLabel,
  joinTrials,
  mutualInformation,
  readExcerpt,
  type Spectrum,
  selectChannels,
  selectTrials,
  type TimeWindow,
  topographySvg,
  welch,
} from '@mi/eeg-dsp';
import {
  type Html,
  renderGallery,
  renderParagraph,
  renderReport,
  renderSvgFigure,
  renderTable,
  type Section,
} from '../../../report';
import type { FileRun } from '../runs';
import type { HeldOutTrials, ScoredModel } from '../scores';
import { canDrawMaps, MISSING_POSITIONS_NOTE, renderSpectra, selectMontage } from './figures';
import { renderPerformance } from './performance';
import { BASELINE, MARGIN_SECONDS, renderErdMaps, renderErps } from './responses';

export interface Decoding {
  summary: string[];
  simulated: boolean;
  runs: FileRun[];
  /** The saved decoder, fitted to all trials. */
  fit: DecoderFit;
  heldOut: HeldOutTrials;
  models: ScoredModel[];
  featureModels: ScoredModel[];
  dropped: (DroppedTrial & { file: string })[];
}

const MAP_WIDTH = 190;
const SHOWN_PATTERN_COUNT = 8;
const MAX_SHOWN_DROPPED_COUNT = 200;
const MAX_VALUE_COUNT = 2 ** 23;
const HIGHPASS_HZ = 0.3;
const FILTER_MARGIN_SECONDS = 1;

/** Reads high-passed, re-referenced epochs of the trials. Above `MAX_VALUE_COUNT` values, it reads an evenly spaced subset. */
function readEpochs({ runs, fit: { decoder, trials } }: Decoding, window: TimeWindow): Epochs {
  const { channels, reference } = decoder.pipeline;
  const [start, end] = [window.start - MARGIN_SECONDS, window.end + MARGIN_SECONDS];
  const epochsByRun = Array.from(
    Map.groupBy(trials, ({ run }) => run),
    ([run, members]) => {
      const { recording } = runs[run];
      const annotations = recording.events.filter(({ label }) => isAnnotationLabel(label));
      const events = [...members.map(({ onset, label }) => ({ onset, duration: 0, label })), ...annotations];
      const excerpt = readExcerpt(
        { ...recording, events },
        {
          maxValueCount: Math.max(
            (MAX_VALUE_COUNT * members.length) / trials.length,
            2 * recording.channels.length * recording.sampleRate * (end - start + 2 * FILTER_MARGIN_SECONDS),
          ),
          onsets: members.map(({ onset }) => onset + start - FILTER_MARGIN_SECONDS),
          partSeconds: end - start + 2 * FILTER_MARGIN_SECONDS,
        },
      );
      const filtered = highpass(selectChannels(excerpt, channels), {
        lowHz: HIGHPASS_HZ,
        method: 'iir',
        order: 2,
      });
      return epoch(reference === 'average' ? averageReference(filtered) : filtered, {
        labels: decoder.classes,
        start,
        end,
      });
    },
  );
  return joinTrials(epochsByRun);
}

/** Renders the paper's Table 1, and the same relative to the mean of the classes, where small differences are visible. */
function renderClassMaps(spectra: [string, Spectrum][], epochs: Epochs): Html[] {
  const renderRow = (maps: number[][], unit: string, colorRange: [number, number]) =>
    renderGallery(
      maps.map((values, index) =>
        renderSvgFigure(topographySvg(values, epochs, { range: colorRange, unit }), spectra[index][0]),
      ),
      MAP_WIDTH,
    );
  const highHz = Math.min(30, epochs.sampleRate / 2);
  const amplitudes = spectra.map(([, spectrum]) =>
    Array.from(bandPower(spectrum, { lowHz: Math.min(4, highHz / 2), highHz }), Math.sqrt),
  );
  const changes = amplitudes.map((values) =>
    values.map((value, channel) => 100 * (value / mean(amplitudes.map((row) => row[channel])) - 1) || 0),
  );
  const maxChange = Math.max(...changes.flat().map(Math.abs));
  return [
    renderParagraph(`The root mean square amplitude at 4 to ${highHz} Hz in each class.`),
    renderRow(amplitudes, 'µV', [Math.min(...amplitudes.flat()), Math.max(...amplitudes.flat())]),
    renderParagraph('The same, as a change from the mean of the classes.'),
    renderRow(changes, '%', [-maxChange, maxChange]),
  ];
}

function renderPatterns({ decoder: { fbcsp }, features, trials }: DecoderFit, epochs: Epochs): Section[] {
  if (!fbcsp || !features.fbcsp || !canDrawMaps(epochs)) return [];
  const informationBits = mutualInformation(
    features.fbcsp,
    trials.map(({ label }) => label),
  );
  const figures = range(informationBits.length)
    .sort((a, b) => informationBits[b] - informationBits[a])
    .slice(0, SHOWN_PATTERN_COUNT)
    .map((column) => {
      const { band, label, pattern } = fbcsp.feature(column);
      return renderSvgFigure(
        topographySvg(pattern, selectMontage(fbcsp.channels, epochs)),
        `${band.join('-')} Hz, ${label} against the rest`,
      );
    });
  const caption =
    "The patterns of the saved model's FBCSP features with the most mutual information with the class.";
  return [
    { title: 'Spatial patterns', blocks: [renderParagraph(caption), renderGallery(figures, MAP_WIDTH)] },
  ];
}

function renderSignals(decoding: Decoding): Section[] {
  const { start, end } = decoding.fit.decoder.pipeline;
  const window = { start: Math.min(start, BASELINE.start), end: Math.max(end, BASELINE.end) };
  const epochs = readEpochs(decoding, window);
  if (epochs.labels.length === 0) {
    return [
      {
        title: 'Signals',
        blocks: [
          renderParagraph('No trial has the continuous samples before its event that these plots need.'),
        ],
      },
    ];
  }
  const cropped = cropEpochs(epochs, { start, end });
  const spectra = Array.from(groupIndicesByLabel(epochs.labels), ([label, trials]): [string, Spectrum] => [
    label,
    welch(selectTrials(cropped, trials)),
  ]);
  const scopeNote = renderParagraph(
    `This and the following sections show ${epochs.labels.length} of the ${decoding.fit.trials.length} trials, before artifact removal.`,
  );
  return [
    { title: 'Event-related potentials', blocks: [scopeNote, ...renderErps(epochs, window)] },
    { title: 'Time-frequency', blocks: renderErdMaps(epochs, window) },
    {
      title: 'Class topographies',
      blocks: canDrawMaps(epochs) ? renderClassMaps(spectra, epochs) : [MISSING_POSITIONS_NOTE],
    },
    {
      title: 'Spectra',
      blocks: [renderSpectra(spectra, "Welch's spectrum of each class, averaged over the channels.", 45)],
    },
    ...renderPatterns(decoding.fit, epochs),
  ];
}

/** Renders the HTML report of `mi eeg decode`. */
export function renderDecodingReport(decoding: Decoding): string {
  const { summary, simulated, heldOut, models, featureModels, dropped } = decoding;
  const droppedTable = renderTable(
    {
      header: ['File', 'Event', 'Class', 'Reason'],
      rows: dropped
        .slice(0, MAX_SHOWN_DROPPED_COUNT)
        .map(({ file, trialId, label, reason }) => [file, trialId, label, reason]),
    },
    dropped.length > MAX_SHOWN_DROPPED_COUNT
      ? `The first ${MAX_SHOWN_DROPPED_COUNT}. --json lists all.`
      : undefined,
  );
  return renderReport({
    title: 'EEG decoding',
    summary: summary.join(' '),
    simulated,
    sections: [
      ...renderPerformance(heldOut, models, featureModels),
      ...renderSignals(decoding),
      { title: 'Dropped trials', blocks: [dropped.length > 0 ? droppedTable : renderParagraph('None.')] },
    ],
  });
}
