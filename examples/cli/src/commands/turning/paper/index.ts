import { TurnRecognizer } from '@mi/turning';
import { renderGallery, renderReport, renderTable, type Section } from '../../../report';
import type { CommandResult, OutputOptions } from '../../../shell/command';
import { openOutput } from '../../../shell/output';
import { withProgress } from '../../../shell/progress';
import { formatTable } from '../../../shell/text';
import { simulateProtocol } from '../demo';
import { renderBoundsTable, renderClusterChart, renderGrowthChart } from '../model-report';
import { renderStageCharts } from '../timeline';
import {
  describeRoute,
  ROUTES,
  recognizeRoute,
  renderIdentificationFigure,
  renderLikelihoodTrace,
} from './figures';
import {
  createAccuracyTable,
  createDecisionTimeTable,
  createLikelihoodHistoryTable,
  createLikelihoodTable,
  createPcaTable,
  createTrials,
  findClosestTrial,
} from './tables';

const VARIANTS = [{ preset: 'paper' }, { preset: 'paper', prune: false }, {}] as const;

const CAPTIONS = {
  1: 'Principal components of the five candidate signals',
  4: 'Log-likelihoods at the end of the initial stage, in the first seven test turns of each class',
  5: 'Accuracy at the end of the initial stage',
  6: 'The normal test turn whose two likelihoods stay closest',
  7: 'Time from which the prediction stays correct (n/a: the last one is wrong), in the first four test turns of each class',
};

const formatTableCaption = (number: keyof typeof CAPTIONS) =>
  `Table ${number} (simulated). ${CAPTIONS[number]}.`;

/** Runs `mi turning paper`. */
export async function runCommand(options: OutputOptions & { seed?: number }): Promise<CommandResult> {
  const output = openOutput(options, ['paper.html', 'paper.json']);
  const { seed } = options;
  const { training, test } = simulateProtocol(seed);
  const [paper, unpruned, defaultRecognizer] = await withProgress('Training', (reportProgress) =>
    VARIANTS.map((variant, index) => {
      reportProgress(index / VARIANTS.length);
      return TurnRecognizer.fit(training, { ...variant, seed });
    }),
  );

  const [trainingTrials, trials] = [createTrials(paper, training), createTrials(paper, test)];
  const closest = findClosestTrial(trials);
  const tables = {
    1: createPcaTable(training),
    4: createLikelihoodTable(trials),
    5: createAccuracyTable(trainingTrials, {
      paper: trials,
      unpruned: createTrials(unpruned, test),
      default: createTrials(defaultRecognizer, test),
    }),
    6: createLikelihoodHistoryTable(closest),
    7: createDecisionTimeTable(trials),
  };
  const [accelerating, braking, sharp] = Object.values(ROUTES).map((legs) =>
    recognizeRoute(paper, legs, seed),
  );
  const renderNumberedTable = (number: keyof typeof CAPTIONS) =>
    renderTable(tables[number], formatTableCaption(number));
  const sections: Section[] = [
    {
      title: 'Training',
      blocks: [
        renderNumberedTable(1),
        renderBoundsTable(paper, 'Figure 10 (simulated). Straight-driving bounds by the t-test.'),
        renderGallery([
          renderClusterChart(
            paper,
            training,
            'Figures 11 to 14 (simulated). Stage clusters, for both classes at once.',
          ),
          renderGrowthChart(
            { 'GGAP-RBF': paper, 'RBF without pruning': unpruned },
            'Figure 15 (simulated). Hidden neurons.',
          ),
        ]),
      ],
    },
    {
      title: 'Recognition',
      blocks: [
        renderNumberedTable(4),
        renderNumberedTable(5),
        renderNumberedTable(6),
        renderLikelihoodTrace(
          closest,
          "Figure 17 (simulated). The turn of Table 6, with each method's predictions above.",
        ),
      ],
    },
    {
      title: 'Accelerating',
      blocks: [
        ...renderStageCharts(
          accelerating,
          'Figure 18 (simulated). A normal turn that runs into a sharp one while accelerating.',
        ),
        ...renderIdentificationFigure(accelerating, 'Figure 19 (simulated).'),
      ],
    },
    {
      title: 'Braking',
      blocks: [
        ...renderStageCharts(braking, 'Figure 20 (simulated). A sharp turn while braking.'),
        ...renderIdentificationFigure(braking, 'Figure 21 (simulated).'),
      ],
    },
    {
      title: 'Real time',
      blocks: [
        ...renderIdentificationFigure(sharp, 'Figure 22 (simulated). A sharp turn.'),
        renderNumberedTable(7),
      ],
    },
  ];

  const summary = `The paper's method on its protocol, simulated: ${trainingTrials.length} turns to train on, and ${trials.length} from other drives to test. These are not the paper's results.`;
  const routes = { 19: describeRoute(accelerating), 21: describeRoute(braking), 22: describeRoute(sharp) };
  const json = { simulated: true, tables, figures: routes, report: output.getPath('paper.html') };
  await output.write('paper.json', JSON.stringify(json));
  await output.write(
    'paper.html',
    renderReport({ title: 'The GHMM/GGAP-RBF paper, simulated', summary, simulated: true, sections }),
  );
  const lines = [
    summary,
    ...([4, 5, 6, 7] as const).flatMap((number) => [
      '',
      formatTableCaption(number),
      ...formatTable(tables[number]),
    ]),
    '',
    ...Object.entries(routes).map(([number, text]) => `Figure ${number} (simulated). ${text}`),
    `Report: ${json.report}`,
  ];
  return { json, lines };
}
