// Charts of a turning recognizer's stages and decisions over time.
import { type Decision, TURN_STAGES } from '@mi/turning';
import type { Html } from '../../report';
import type { Excerpt } from '../drive/excerpt';
import {
  type ColorScale,
  findRuns,
  formatStandardSignal,
  renderDecisionChart,
  renderSignalCharts,
} from '../drive/timeline';

/** Stages are not classes, so they have colors of their own. */
export const STAGE_COLORS: ColorScale = {
  domain: [...TURN_STAGES],
  range: ['#e69f00', '#009e73', '#8c6bb1'],
};

/** Renders a chart per signal, shaded by the recognized stage. */
export function renderStageCharts(excerpt: Excerpt<Decision>, caption: string): Html[] {
  const intervals = findRuns(excerpt, ({ stage, direction }) => direction && stage);
  return renderSignalCharts(excerpt, {
    intervals,
    colors: STAGE_COLORS,
    caption,
    formatName: formatStandardSignal,
  });
}

/** Renders the class probabilities inside turns, with the intention and the commitment. */
export function renderTurnDecisions(excerpt: Excerpt<Decision>, colors: ColorScale, caption: string): Html {
  return renderDecisionChart(excerpt, {
    colors,
    bars: {
      Committed: ({ committed }) => committed,
      Intention: ({ direction, intention }) => direction && intention,
    },
    getProbability: ({ direction, probabilities }, label) => (direction ? probabilities[label] : undefined),
    caption,
  });
}
