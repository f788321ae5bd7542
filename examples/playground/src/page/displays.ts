import * as Plot from '@observablehq/plot';
import { createElement, getElement } from './elements';

const COLORS = new Map([
  ['straight', '#77839a'],
  ['unknown', '#77839a'],
  ['normal', '#1f9d6b'],
  ['sharp', '#e0483e'],
  ['left', '#2455c3'],
  ['right', '#8e4fd1'],
  ['avoidance', '#e8883a'],
]);

const FALLBACK_COLORS = ['#b07aa1', '#0097a7', '#9c755f', '#c9a400', '#d6569a'];

/** Assigns a color to a label that has no predefined one, and caches it. */
function assignColor(label: string): string {
  const color = FALLBACK_COLORS[COLORS.size % FALLBACK_COLORS.length];
  COLORS.set(label, color);
  return color;
}

/** Returns the color that `label` has in every display. */
export const getLabelColor = (label: string) => COLORS.get(label) ?? assignColor(label);

/** Formats `fraction` as an integer percentage. */
export const formatPercent = (fraction: number) => `${Math.round(100 * fraction)}%`;

/** Shows `text` in the color of `label`. */
export function showLabel(selector: string, label: string, text = label): void {
  getElement(selector).textContent = text;
  getElement(selector).style.color = getLabelColor(label);
}

/** Shows one bar per label. */
export function showProbabilities(selector: string, probabilities: Readonly<Record<string, number>>): void {
  const rows = Object.entries(probabilities).flatMap(([label, probability]) => [
    createElement('span', {}, label),
    createElement('i', {
      style: `--color: ${getLabelColor(label)}; --fraction: ${formatPercent(probability)}`,
    }),
    createElement('output', { 'aria-live': 'off' }, formatPercent(probability)),
  ]);
  getElement(selector).replaceChildren(...rows);
}

/** Shows one card per named value. */
export function showFigures(selector: string, figures: Record<string, string>): void {
  const cards = Object.entries(figures).map(([name, value]) =>
    createElement('div', {}, createElement('dt', {}, name), createElement('dd', {}, value)),
  );
  getElement(selector).replaceChildren(...cards);
}

/** Returns a function that shows a plot, which then follows the width of its container. */
export function createChart(selector: string): (options: Plot.PlotOptions) => void {
  const container = getElement(selector);
  let currentOptions: Plot.PlotOptions | undefined;
  const drawPlot = () => {
    if (currentOptions && container.clientWidth > 0) {
      container.replaceChildren(
        Plot.plot({ width: container.clientWidth, marginTop: 28, marginBottom: 38, ...currentOptions }),
      );
    }
  };
  for (const event of ['resize', 'hashchange']) addEventListener(event, drawPlot);
  return (options) => {
    currentOptions = options;
    drawPlot();
  };
}
