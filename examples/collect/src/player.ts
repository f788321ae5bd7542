import { playClip } from './play-clip';
import type { MarkerRequest, SessionPlan, TrialReport, TrialResponse } from './protocol';
import { sendRequest, synchronizeClock } from './server-client';

type TrialStatus = 'completed' | 'interrupted' | 'signalLost';

const getElement = <Type extends HTMLElement>(selector: string) => document.querySelector(selector) as Type;
const sleep = (milliseconds: number) => new Promise((resolve) => setTimeout(resolve, milliseconds));

const cue = getElement('#cue');
const button = getElement('button');

function sendMarker(marker: MarkerRequest): Promise<Response> {
  return sendRequest('marker', marker);
}

function showMessage(title: string, detail: string): void {
  getElement('h1').textContent = title;
  getElement('#detail').textContent = detail;
  getElement('#prompt').hidden = false;
}

/** Shows a message until the button is activated, and then enters full screen. */
async function waitForSubject(title: string, detail: string): Promise<void> {
  showMessage(title, detail);
  button.hidden = false;
  button.focus();
  await new Promise((resolve) => button.addEventListener('click', resolve, { once: true }));
  button.hidden = true;
  // A window is usable too, so a browser that denies full screen does not stop the session.
  await document.documentElement.requestFullscreen().catch(() => {});
  getElement('#prompt').hidden = true;
}

/** Aborts when the subject may no longer see the screen, or presses Escape. */
function watchForInterruption(): AbortController {
  const controller = new AbortController();
  const options = { signal: controller.signal };
  document.addEventListener('visibilitychange', () => controller.abort(), options);
  document.addEventListener(
    'fullscreenchange',
    () => document.fullscreenElement ?? controller.abort(),
    options,
  );
  document.addEventListener('keydown', ({ key }) => key === 'Escape' && controller.abort(), options);
  return controller;
}

async function runTrial(
  { trials, graySeconds, cueSeconds }: SessionPlan,
  trialIndex: number,
): Promise<TrialStatus> {
  const interruption = watchForInterruption();
  const grayOnsetMs = await new Promise<number>(requestAnimationFrame);
  const grayScreen = sleep(1000 * graySeconds);
  const toTimestamp = await synchronizeClock();
  await sendMarker({ kind: 'gray', timestamp: toTimestamp(grayOnsetMs) });
  const clip = await (await sendRequest(`clip?trial=${trialIndex}`)).blob();
  await grayScreen;

  let videoMarker: Promise<Response> | undefined;
  let cueTimer: ReturnType<typeof setTimeout> | undefined;
  const playback = await playClip(getElement('video'), clip, {
    signal: interruption.signal,
    onFirstFrame(onsetMs) {
      videoMarker = sendMarker({ kind: 'video', timestamp: toTimestamp(onsetMs) });
      if (cueSeconds === 0) return;
      cue.textContent = trials[trialIndex].cue;
      cueTimer = setTimeout(() => cue.replaceChildren(), 1000 * cueSeconds);
    },
  });
  clearTimeout(cueTimer);
  cue.replaceChildren();
  interruption.abort();
  await videoMarker;
  if (playback === undefined) {
    await sendMarker({ kind: 'interrupted', timestamp: toTimestamp(performance.now()) });
    return 'interrupted';
  }

  const report: TrialReport = {
    trialIndex,
    timestamp: toTimestamp(playback.onsetMs),
    endTimestamp: toTimestamp(playback.endMs),
    droppedFrameCount: playback.droppedFrameCount,
    maxFrameDelaySeconds: playback.maxFrameDelayMs / 1000,
  };
  const { isAccepted }: TrialResponse = await (await sendRequest('trial', report)).json();
  return isAccepted ? 'completed' : 'signalLost';
}

async function runSession(): Promise<void> {
  const plan: SessionPlan = await (await sendRequest('session')).json();
  const { trials, nextTrialIndex } = plan;
  for (let trialIndex = nextTrialIndex; trialIndex < trials.length; trialIndex++) {
    const progress = `Trial ${trialIndex + 1} of ${trials.length} is next.`;
    if (trialIndex === nextTrialIndex)
      await waitForSubject('Ready', `${progress} Escape pauses the session.`);
    else if (trials[trialIndex].followsPause) {
      await sendMarker({ kind: 'pause', timestamp: (await synchronizeClock())(performance.now()) });
      await waitForSubject('Rest', progress);
    }
    for (
      let status = await runTrial(plan, trialIndex);
      status !== 'completed';
      status = await runTrial(plan, trialIndex)
    ) {
      await waitForSubject(status === 'signalLost' ? 'The EEG signal was interrupted' : 'Paused', progress);
    }
  }
  showMessage('The session is complete', 'You can close this window.');
}

runSession().catch((error: Error) => {
  const instructions =
    'Completed trials are saved. To resume, start mi collect again if it has stopped, and reload this page.';
  showMessage('The session has stopped', `${instructions} Cause: ${error.message}`);
});
