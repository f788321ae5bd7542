// Fit a decoder to two thirds of a simulated recording, and decode the rest, offline and as a stream.
import { EegDecoder } from '@mi/eeg-dsp';
import { accuracy } from '@mi/eval';
import { simulateEeg, simulateScenes } from '@mi/simulate';

const recording = simulateEeg(simulateScenes({ count: 120 }), { blocks: 1, eventLabels: 'label' });
const [training, heldOut] = [recording.events.slice(0, 80), recording.events.slice(80)];

const decoder = EegDecoder.fit([{ recording: { ...recording, events: training } }], { start: 1, end: 4 });
console.table(decoder.report.features);

const decisions = decoder.predict({ ...recording, events: heldOut });
const score = accuracy(
  heldOut.map(({ label }) => label),
  decisions.map(({ label }) => label),
);
console.log(`Simulated accuracy on ${decisions.length} trials: ${score.toFixed(2)}`);

const stream = decoder.stream({ channels: recording.channels, trigger: 'events' });
console.log('The first of them, from a stream:', stream.push(recording.data, heldOut)[0]);
