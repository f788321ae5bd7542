// Anticipate braking and lane changes from any named signals, and follow another drive live.
import { Random, range } from '@mi/core';
import { ManeuverRecognizer } from '@mi/maneuver';

// Simulated: the throttle is released before braking, and the indicator is set before a lane change.
function simulateDrive(seed: number) {
  const random = new Random(seed);
  const maneuvers = range(8).map((index) => {
    const start = 20 * index + random.uniform(8, 12);
    return { start, end: start + 3, label: index % 2 ? 'brake' : 'lane change' };
  });
  const isNear = (label: string, time: number) =>
    maneuvers.some(
      (maneuver) => maneuver.label === label && time > maneuver.start - 2 && time < maneuver.end,
    );
  const times = range(800).map((index) => index / 5);
  const throttle = times.map((time) => random.normal(isNear('brake', time) ? 0 : 30, 5));
  const indicator = times.map((time) => Number(isNear('lane change', time)));
  return { log: { sampleRate: 5, signals: { throttle, indicator } }, maneuvers };
}

const [testDrive, ...drives] = range(4).map(simulateDrive);
const recognizer = ManeuverRecognizer.fit(drives, { horizonSeconds: 2, precision: 0.9 });

const stream = recognizer.stream();
const { throttle, indicator } = testDrive.log.signals;
for (const index of range(throttle.length)) {
  for (const event of stream.push({ throttle: throttle[index], indicator: indicator[index] }).events) {
    console.log(`simulated, ${event.time.toFixed(1)} s: ${event.type} ${event.label}`);
  }
}
console.log('simulated, median lead:', recognizer.score([testDrive]).leadSeconds.toFixed(1), 's');
