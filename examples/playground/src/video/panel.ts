import { argMax } from '@mi/core';
import type { Score, StudyProgress } from '@mi/study';
import * as Plot from '@observablehq/plot';
import { proxy } from 'comlink';
import { createChart, formatPercent, showFigures, showLabel, showProbabilities } from '../page/displays';
import { getElement } from '../page/elements';
import type { Panel } from '../page/panel';
import { createClipPlayer } from './player';
import type { VideoApi } from './worker';

interface LossPoint {
  run: string;
  epoch: number;
  loss: number;
}

const NETWORK_NAMES = ['EEG teachers', 'student on labels alone', 'distilled student'];

function getNetworkName(run: string): string {
  return NETWORK_NAMES[run.startsWith('teacher') ? 0 : run.startsWith('baseline') ? 1 : 2];
}

function createLossPlot(points: LossPoint[], epochCount: number): Plot.PlotOptions {
  return {
    height: 300,
    grid: true,
    x: {
      label: 'Epoch',
      domain: [1, Math.max(epochCount, ...points.map(({ epoch }) => epoch))],
      interval: 1,
    },
    y: { label: 'Loss', domain: [0, Math.max(1.5, ...points.map(({ loss }) => loss))] },
    color: { domain: NETWORK_NAMES, range: ['#77839a', '#e8883a', '#2455c3'], legend: true },
    marks: [
      Plot.line(points, {
        x: 'epoch',
        y: 'loss',
        z: 'run',
        stroke: ({ run }) => getNetworkName(run),
        strokeWidth: 2,
        marker: 'dot',
      }),
    ],
  };
}

const formatScore = ({ estimate, low, high }: Score) =>
  `${formatPercent(estimate)} (${Math.round(100 * low)} to ${Math.round(100 * high)})`;

/** Starts the panel's worker and attaches its event handlers. */
export function startPanel(panel: Panel): void {
  const worker = panel.connectWorker<VideoApi>(
    new Worker(new URL('./worker.ts', import.meta.url), { type: 'module' }),
  );
  const showLoss = createChart('#loss');
  const playClip = createClipPlayer(getElement('#clip'));
  const epochsInput = getElement<HTMLInputElement>('#epochs');
  const trainButton = getElement('#train');
  const progressBar = getElement<HTMLProgressElement>('#training');
  let state: 'idle' | 'training' | 'stopping' = 'idle';
  let clipIndex = 0;

  // One button starts and stops, so that the focus never has to move.
  function setState(newState: typeof state): void {
    state = newState;
    trainButton.textContent = { idle: 'Train the student', training: 'Stop', stopping: 'Stopping…' }[state];
    epochsInput.disabled = state !== 'idle';
  }

  async function showClip(): Promise<void> {
    const { clip, label, probabilities } = await worker.predictClip(clipIndex);
    playClip(clip);
    getElement('#truth').textContent =
      `The true label is "${label}".${probabilities ? '' : ' Train the student to see its prediction.'}`;
    showLabel(
      '#maneuver',
      probabilities ? Object.keys(probabilities)[argMax(Object.values(probabilities))] : 'unknown',
      probabilities ? undefined : '',
    );
    showProbabilities('#clip-probabilities', probabilities ?? {});
  }

  async function trainStudents(): Promise<string> {
    const epochCount = epochsInput.valueAsNumber;
    const points: LossPoint[] = [];
    progressBar.value = 0;
    showFigures('#scores', {});
    showLoss(createLossPlot(points, epochCount));
    const device = await worker.startDevice();
    const onProgress = ({ stage, done, total, epoch }: StudyProgress) => {
      if (state !== 'training') return;
      if (stage === 'training') progressBar.value = done / total;
      if (!epoch) return;
      points.push(epoch);
      showLoss(createLossPlot(points, epochCount));
      panel.showStatus(`Training the ${getNetworkName(epoch.run)} on ${device}…`);
    };
    const scores = state === 'training' && (await worker.trainStudents(epochCount, proxy(onProgress)));
    await showClip();
    if (!scores) return 'Stopped.';
    progressBar.value = 1;
    showFigures('#scores', {
      'On labels alone': formatScore(scores.baseline),
      Distilled: formatScore(scores.distilled),
    });
    return `Trained. The scores are balanced accuracies on ${scores.clipCount} simulated test clips, with 95% intervals. Chance is 25%.`;
  }

  trainButton.addEventListener('click', async () => {
    if (state !== 'idle') {
      setState('stopping');
      panel.showStatus('Stopping…');
      await worker.stopTraining();
    } else if (epochsInput.reportValidity()) {
      setState('training');
      await panel.runTask('Simulating clips and EEG…', trainStudents);
      setState('idle');
    }
  });
  getElement('#next-clip').addEventListener('click', () => {
    clipIndex++;
    showClip();
  });
  showLoss(createLossPlot([], epochsInput.valueAsNumber));
  showClip();
}
