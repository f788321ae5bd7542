// Event-related potentials and desynchronization of each class.
import { type Epochs, groupIndicesByLabel, mean, range, rowsOf, sum } from '@mi/core';
import {
  averageEpochs,
  computeErd,
  computeMorletPower,
  lowpass,
  selectTrials,
  subtractBaseline,
  type TimeWindow,
} from '@mi/eeg-dsp';
import {
  HALF_WIDTH,
  type Html,
  Plot,
  renderChart,
  renderGallery,
  renderLineChart,
  renderParagraph,
} from '../../../report';

/** The time before the event that responses are relative to. */
export const BASELINE: TimeWindow = { start: -0.5, end: 0 };
/** The time that epochs need beyond the plotted window, for half a wavelet. */
export const MARGIN_SECONDS = 0.4;

const SHOWN_CHANNEL_COUNT = 2;
const MAX_SHOWN_CLASS_COUNT = 6;
const ERP_LOWPASS_HZ = 15;
const MAX_TIME_COUNT = 40;
const MAX_POINT_COUNT = 300;
const FREQUENCY_STEP_HZ = 2;
const MAX_ERD_PERCENT = 60;

/** Returns the channels whose values differ most between the classes. `values` is [class][channel][point]. */
function selectDiscriminativeChannels(values: ArrayLike<number>[][]): number[] {
  const sumsOfSquares = values[0].map((row, channel) =>
    sum(
      range(row.length).map((point) => {
        const center = mean(values.map((rows) => rows[channel][point]));
        return sum(values.map((rows) => (rows[channel][point] - center) ** 2));
      }),
    ),
  );
  return range(sumsOfSquares.length)
    .sort((a, b) => sumsOfSquares[b] - sumsOfSquares[a])
    .slice(0, SHOWN_CHANNEL_COUNT);
}

/** Plots the class averages, with their standard errors, at the channels where they differ most. */
export function renderErps(epochs: Epochs, window: TimeWindow): Html[] {
  const highHz = Math.min(ERP_LOWPASS_HZ, 0.4 * epochs.sampleRate);
  const averages = averageEpochs(
    subtractBaseline(lowpass(epochs, { highHz, method: 'iir', order: 2 }), BASELINE),
  );
  const { times } = averages[0];
  const step = Math.ceil(times.length / MAX_POINT_COUNT);
  const sampleIndices = range(times.length).filter(
    (sample) => sample % step === 0 && times[sample] >= window.start && times[sample] <= window.end,
  );
  const figures = selectDiscriminativeChannels(averages.map(({ data }) => rowsOf(data))).map((channel) => {
    const points = averages.flatMap(({ label, data, standardError }) =>
      sampleIndices.map((sample) => ({
        x: times[sample],
        y: data.get(channel, sample),
        error: standardError.get(channel, sample) || 0,
        series: label,
      })),
    );
    const errorBands = Plot.areaY(points, {
      x: 'x',
      y1: ({ y, error }) => y - error,
      y2: ({ y, error }) => y + error,
      z: 'series',
      fill: 'series',
      fillOpacity: 0.15,
    });
    const options = {
      width: HALF_WIDTH,
      x: { label: 'Time from the event (s)' },
      y: { label: 'µV' },
      marks: [errorBands, Plot.ruleX([0])],
    };
    return renderLineChart(points, options, epochs.channels[channel]);
  });
  return [
    renderParagraph(
      `The mean and standard error of each class below ${highHz} Hz, relative to the 0.5 s before the event, at the channels where the classes differ most.`,
    ),
    renderGallery(figures),
  ];
}

/** Plots each class's Morlet power, as a change from the baseline, at the channels where the classes differ most. */
export function renderErdMaps(epochs: Epochs, window: TimeWindow): Html[] {
  const frequenciesHz = range(15)
    .map((index) => 4 + FREQUENCY_STEP_HZ * index)
    .filter((frequencyHz) => frequencyHz < 0.4 * epochs.sampleRate);
  if (frequenciesHz.length === 0) return [renderParagraph('The sample rate is too low.')];
  const decimation = Math.ceil(((window.end - window.start) * epochs.sampleRate) / MAX_TIME_COUNT);
  const stepSeconds = decimation / epochs.sampleRate;
  const classes = Array.from(groupIndicesByLabel(epochs.labels), ([label, trials]) => {
    const result = computeMorletPower(selectTrials(epochs, trials), {
      frequenciesHz,
      cycles: frequenciesHz.map((frequencyHz) => frequencyHz / 2),
      decimation,
    });
    const erd = computeErd(result, { start: Math.min(BASELINE.start, -stepSeconds), end: 0 });
    return {
      label,
      times: result.times,
      rows: rowsOf({ data: erd.data, shape: [erd.shape[0], erd.shape[1] * erd.shape[2]] }),
    };
  });
  // Only decreases count, since they are bounded, while one artifact can raise the power without limit.
  const channels = selectDiscriminativeChannels(
    classes.map(({ rows }) => rows.map((row) => row.map((change) => Math.min(change, 0)))),
  );
  const figures = classes.slice(0, MAX_SHOWN_CLASS_COUNT).flatMap(({ label, times, rows }) =>
    channels.map((channel) => {
      const cells = Array.from(rows[channel], (change, cell) => ({
        change,
        time: times[cell % times.length],
        frequencyHz: frequenciesHz[Math.floor(cell / times.length)],
      }));
      const rectangles = Plot.rect(
        cells.filter(({ time }) => time >= window.start && time <= window.end),
        {
          x1: ({ time }) => time - stepSeconds / 2,
          x2: ({ time }) => time + stepSeconds / 2,
          y1: ({ frequencyHz }) => frequencyHz - FREQUENCY_STEP_HZ / 2,
          y2: ({ frequencyHz }) => frequencyHz + FREQUENCY_STEP_HZ / 2,
          fill: 'change',
          shapeRendering: 'crispEdges',
        },
      );
      const color = {
        type: 'linear',
        scheme: 'burd',
        domain: [-MAX_ERD_PERCENT, MAX_ERD_PERCENT],
        clamp: true,
      } as const;
      const options = {
        width: HALF_WIDTH,
        height: 220,
        x: { label: 'Time from the event (s)' },
        y: { label: 'Hz' },
        color,
        marks: [rectangles, Plot.ruleX([0])],
      };
      return renderChart(options, `${label}, at ${epochs.channels[channel]}`);
    }),
  );
  return [
    renderParagraph(
      `Morlet power as a change from the 0.5 s before the event: dark blue is -${MAX_ERD_PERCENT}% (desynchronization), and dark red is +${MAX_ERD_PERCENT}%.`,
    ),
    renderGallery(figures),
  ];
}
