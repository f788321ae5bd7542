import { sum } from '@mi/core';
import * as Plot from '@observablehq/plot';
import { parseHTML } from 'linkedom';
import { renderFigure } from './blocks';
import { Html } from './html';

export { Plot };

/** The width of a chart that fills the page, and of one in a two-column gallery. */
const FULL_WIDTH = 920;
export const HALF_WIDTH = 450;

/** Draws any Observable Plot as inline SVG. Legends of categories work; color ramps need a canvas and do not. */
export function renderChart(options: Plot.PlotOptions, caption: string): Html {
  const { document } = parseHTML('<html></html>');
  const plot = Plot.plot({
    document,
    className: 'plot',
    width: FULL_WIDTH,
    height: 280,
    marginLeft: 52,
    marginTop: 28,
    marginBottom: 40,
    ...options,
  });
  return renderFigure(new Html(plot.outerHTML), caption);
}

export interface Point {
  x: number;
  y: number;
  series: string;
}

/** Renders a line for each series, with a legend. `options` names the axes and may add marks. */
export function renderLineChart(points: Point[], options: Plot.PlotOptions, caption: string): Html {
  const series = [...new Set(points.map((point) => point.series))];
  const lines = Plot.line(points, { x: 'x', y: 'y', z: 'series', stroke: 'series', strokeWidth: 1.75 });
  return renderChart(
    {
      grid: true,
      color: { domain: series, legend: series.length > 1 },
      ...options,
      marks: [options.marks, lines],
    },
    caption,
  );
}

/** Renders the matrix `counts[actual][predicted]`, shaded by the fraction of each actual class. */
export function renderConfusionChart(
  classes: readonly (string | number)[],
  counts: readonly ArrayLike<number>[],
  caption: string,
): Html {
  const names = classes.map(String);
  const cells = counts.flatMap((row, actual) =>
    Array.from(row, (count, predicted) => ({
      actual: names[actual],
      predicted: names[predicted],
      count,
      fraction: count / (sum(row) || 1),
    })),
  );
  const position = { x: 'predicted', y: 'actual' };
  return renderChart(
    {
      width: HALF_WIDTH,
      height: 90 + 48 * counts.length,
      marginLeft: 100,
      marginTop: 8,
      x: { domain: names, label: 'Predicted', tickSize: 0 },
      y: { domain: names.slice(0, counts.length), label: 'Actual', tickSize: 0 },
      color: { type: 'linear', scheme: 'blues', domain: [0, 1] },
      marks: [
        Plot.cell(cells, { ...position, fill: 'fraction', rx: 3 }),
        Plot.text(cells, {
          ...position,
          text: 'count',
          fill: ({ fraction }) => (fraction > 0.55 ? 'white' : 'black'),
        }),
      ],
    },
    caption,
  );
}
