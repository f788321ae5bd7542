// The turning paper's Figures 17 to 22, from simulated drives.
import { type RouteLeg, simulateRoute } from '@mi/simulate';
import { type Decision, recognizedTurns, type TurnRecognizer } from '@mi/turning';
import { type Html, Plot, renderLineChart } from '../../../report';
import { formatDecimal } from '../../../shell/text';
import { type Excerpt, extractExcerpt } from '../../drive/excerpt';
import { getDuration } from '../../drive/logs';
import { createClassColors, createTimeAxis, TIMELINE_MARGINS } from '../../drive/timeline';
import { renderTurnDecisions } from '../timeline';
import { CLASSES, type Trial } from './tables';

/** The paper's three maneuvers, at about its speeds and times. */
export const ROUTES = {
  accelerating: [
    { speed: 9.5, approach: 6.5, radius: 70, angle: 45, steerTime: 2, acceleration: 0.25 },
    { speed: 12.9, approach: 0, radius: -30, angle: 90, steerTime: 1.3, acceleration: 0.1 },
  ],
  braking: [{ speed: 12, approach: 9, radius: 15, angle: 150, steerTime: 1.5, acceleration: -0.3 }],
  sharp: [{ speed: 8.3, approach: 1, radius: 15, angle: 120, steerTime: 2.4 }],
} satisfies Record<string, RouteLeg[]>;

const CLASS_COLORS = createClassColors(CLASSES);

/** Simulates a route, and returns an excerpt of its full duration with the recognizer's decisions. */
export function recognizeRoute(
  recognizer: TurnRecognizer,
  legs: RouteLeg[],
  seed?: number,
): Excerpt<Decision> {
  const { log, turns } = simulateRoute(legs, { seed });
  const signals = ['speed', 'steeringAngle', 'steeringRate', 'steeringTorque'];
  const options = { signals, decisions: recognizer.recognize(log), labels: turns, maxPointCount: Infinity };
  return extractExcerpt(log, { start: 0, end: getDuration(log) }, options);
}

/** Describes the simulated driver's labels, and the turns that were recognized. */
export function describeRoute({ labels = [], decisions }: Excerpt<Decision>): string {
  const descriptions = recognizedTurns(decisions).map(({ start, label, commitment, keeping }) => {
    const committed = commitment
      ? `, committed to ${commitment.label} after ${formatDecimal(commitment.time - start, 1)} s`
      : ', never committed';
    return `${label} from ${formatDecimal(start, 1)} s${committed}${keeping === undefined ? '' : `, keeping after ${formatDecimal(keeping - start, 1)} s`}`;
  });
  return `The simulated driver's labels: ${labels.map(({ label }) => label).join(', then ')}. Recognized: ${descriptions.join('; then ')}.`;
}

/** Renders each class's GHMM log-likelihood, above the decisions. */
export function renderIdentificationFigure(route: Excerpt<Decision>, caption: string): Html[] {
  const points = CLASSES.flatMap((series) =>
    route.decisions.map(({ time, logLikelihoods }) => ({
      x: time,
      y: logLikelihoods?.[series] ?? Number.NaN,
      series,
    })),
  );
  const axes = {
    x: createTimeAxis(route),
    y: { label: 'Log-likelihood' },
    color: { ...CLASS_COLORS, legend: true },
  };
  return [
    renderLineChart(points, { ...TIMELINE_MARGINS, height: 220, ...axes }, ''),
    renderTurnDecisions(route, CLASS_COLORS, `${caption} ${describeRoute(route)}`),
  ];
}

/** Renders each class's log-likelihood over one turn. */
export function renderLikelihoodTrace({ turn, logLikelihoods, ghmm, hybrid }: Trial, caption: string): Html {
  const getFrameTime = (frame: number) => (frame + 1) / turn.frameRate;
  const points = CLASSES.flatMap((series, index) =>
    logLikelihoods.map((row, frame) => ({ x: getFrameTime(frame), y: row[index], series })),
  );
  const marks = Object.entries({ 'GHMM alone': ghmm, Hybrid: hybrid }).flatMap(([name, predictions], row) => {
    const position = { frameAnchor: 'top', dy: 16 * row - 36 } as const;
    return [
      Plot.dot(predictions, {
        ...position,
        x: (_, frame) => getFrameTime(frame),
        fill: (label) => label,
        r: 5,
        symbol: 'square',
      }),
      Plot.text([name], {
        ...position,
        dy: position.dy - 5,
        frameAnchor: 'top-right',
        textAnchor: 'start',
        dx: 12,
      }),
    ];
  });
  return renderLineChart(
    points,
    {
      marginTop: 66,
      marginRight: 90,
      x: { label: 'Time in the turn (s)' },
      y: { label: 'Log-likelihood' },
      color: { ...CLASS_COLORS, legend: true },
      marks,
    },
    caption,
  );
}
