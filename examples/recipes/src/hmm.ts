// Classify two simulated gestures, from whole recordings and then live, while they are being drawn.
import { Random, range } from '@mi/core';
import { HmmClassifier } from '@mi/hmm';

const random = new Random(5);

/** Returns a pen's velocity at each of 20 to 39 frames. */
function simulateGesture(gesture: string): number[][] {
  const frameCount = 20 + random.integer(20);
  return range(frameCount).map((frame) => {
    const heading =
      gesture === 'circle' ? (2 * Math.PI * frame) / frameCount : frame < frameCount / 2 ? 0 : Math.PI / 2;
    return [random.normal(Math.cos(heading), 0.3), random.normal(Math.sin(heading), 0.3)];
  });
}

const labels = range(40).map((index) => (index % 2 === 0 ? 'circle' : 'corner'));
const fitted = HmmClassifier.fit(labels.map(simulateGesture), labels, { states: 4, topology: 'leftRight' });
const classifier = HmmClassifier.fromJSON(JSON.parse(JSON.stringify(fitted)));
console.log(classifier.predict(simulateGesture('corner')));

const stream = classifier.stream();
for (const [index, frame] of simulateGesture('circle').entries()) {
  const { label, probabilities } = stream.push(frame);
  if (index % 4 === 0) console.log(`frame ${index}: ${label}, ${Math.max(...probabilities).toFixed(3)}`);
}
