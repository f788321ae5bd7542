import type { Decision, RecognizedTurn } from '@mi/turning';
import { getLabelColor, showFigures, showLabel, showProbabilities } from '../page/displays';
import { createElement, getElement } from '../page/elements';

const STAGES: Decision['stage'][] = ['straight', 'initial', 'keeping', 'reversal'];

/** Shows a decision's intention, stage, probabilities and log-likelihoods. */
export function showDecision(
  { intention, direction, stage, probabilities, logLikelihoods }: Decision,
  classes: readonly string[],
): void {
  showLabel(
    '#intention',
    intention,
    direction && direction !== intention ? `${intention} ${direction} turn` : intention,
  );
  getElement('#stages').replaceChildren(
    ...STAGES.map((name) => createElement('li', { 'aria-current': String(name === stage) }, name)),
  );
  showProbabilities('#turn-probabilities', probabilities);
  showFigures(
    '#likelihoods',
    Object.fromEntries(classes.map((label) => [label, logLikelihoods?.[label]?.toFixed(1) ?? '–'])),
  );
}

/** Lists the turns as buttons, which call `onSelect` with the turn's start time. */
export function showTurnList(turns: RecognizedTurn[], onSelect: (startTime: number) => void): void {
  const items = turns.map(({ start, direction, label }) => {
    const attributes = { type: 'button', class: 'secondary', style: `--color: ${getLabelColor(label)}` };
    const button = createElement('button', attributes, `${Math.round(start)} s: ${label} ${direction}`);
    button.addEventListener('click', () => onSelect(start));
    return createElement('li', {}, button);
  });
  getElement('#turn-list').replaceChildren(...items);
}
