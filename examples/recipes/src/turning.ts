// Label simulated logs by rule, fit a recognizer to yaw rate and speed, and follow another drive live.
import { simulateTurns } from '@mi/simulate';
import { describeLabelRule, labelTurns, TurnRecognizer } from '@mi/turning';

const [live, ...logs] = simulateTurns({ turns: 60, drives: 6 }).map(({ log }) => log);
console.log(describeLabelRule(live));

const drives = logs.map((log) => ({ log, turns: labelTurns(log) }));
const recognizer = TurnRecognizer.fit(drives, { signals: ['yawRate', 'speed'] });

const stream = recognizer.stream({ confidence: 0.9 });
for (const [index, yawRate] of live.signals.yawRate.entries()) {
  for (const event of stream.push({ yawRate, speed: live.signals.speed[index] }).events) {
    const detail = event.type === 'start' ? event.direction : event.label;
    console.log(`simulated, ${event.time.toFixed(1)} s: ${event.type} ${detail}`);
  }
}
