import { readFileSync } from 'node:fs';
import { mean, sum } from '@mi/core';
import { simulateTurns } from '@mi/simulate';
import { describe, expect, test } from 'vitest';
import { recognizedTurns, scoreTurns, TurnRecognizer } from '../src';
import {
  cloneRecognizer,
  createPolyline,
  getAccuracyAt2s,
  heldOut,
  keepSignals,
  mapSignals,
  relabelDrives,
  training,
} from './drives';

const recognizer = TurnRecognizer.fit(training);

describe('TurnRecognizer.fit', () => {
  test.each([
    [['yawRate']],
    [['steeringAngle']],
    [['steeringRate']],
    [['steeringTorque']],
    [['lateralAcceleration', 'speed']],
    [['speed', 'yawRate', 'lateralAcceleration']],
  ] as const)('classifies turns from %s alone', (signals) => {
    const [testDrive, ...drives] = [heldOut, ...training].map(({ log, turns }) => ({
      log: keepSignals(log, ...signals),
      turns,
    }));
    expect(getAccuracyAt2s(TurnRecognizer.fit(drives), [testDrive])).toBeGreaterThan(0.7);
  });

  test.each([1, 100])('detects and classifies turns at %d Hz', (sampleRate) => {
    const [testDrive, ...drives] = simulateTurns({ turns: 80, drives: 4, sampleRate });
    const scores = scoreTurns(TurnRecognizer.fit(drives), [testDrive], { times: [2] });
    expect(scores.accuracy.hybrid[0].estimate).toBeGreaterThan(0.75);
    expect([scores.missedTurns, scores.falseCommitmentsPerHour]).toEqual([0, 0]);
  });

  test('accepts any text as a label', () => {
    const getLabel = ({ start, label }, _, log) =>
      label === 'sharp' ? '__proto__' : log.signals.speed[Math.round(10 * start)] < 7 ? '<slow>' : '7';
    const model = cloneRecognizer(TurnRecognizer.fit(relabelDrives(training, getLabel)));
    expect(model.classes).toEqual(['7', '<slow>', '__proto__']);
    expect(getAccuracyAt2s(model, relabelDrives([heldOut], getLabel))).toBeGreaterThan(0.7);
  });

  test('binds labels that name a side to that side', () => {
    const getSidedLabel = ({ start, end, label }, _, { signals }) =>
      `${label} ${signals.yawRate[Math.round(5 * (start + end))] > 0 ? 'left' : 'right'}`;
    const [testDrive, ...drives] = relabelDrives([heldOut, ...training], getSidedLabel);
    const sided = cloneRecognizer(TurnRecognizer.fit(drives));
    const { hybrid, ghmm } = scoreTurns(sided, [testDrive], { times: [2] }).accuracy;
    expect(Math.min(hybrid[0].estimate, ghmm[0].estimate)).toBeGreaterThan(0.7);
    for (const { direction, intention, probabilities } of sided.recognize(testDrive.log)) {
      if (direction) expect(intention).toContain(direction);
      expect(sum(Object.values(probabilities))).toBeCloseTo(1, 9);
    }
  });

  test.each(['speed', 'steeringAngle'])('ignores a %s column of zeros', (zeroSignal) => {
    const [testDrive, ...drives] = [heldOut, ...training].map(({ log, turns }) => ({
      log: mapSignals(log, (values, name) => (name === zeroSignal ? values.fill(0) : values)),
      turns,
    }));
    const model = TurnRecognizer.fit(drives);
    expect(model.signals).not.toContain(zeroSignal);
    expect(getAccuracyAt2s(model, [testDrive])).toBeGreaterThan(0.7);
  });

  test('fits a single turn', () => {
    const yawRate = createPolyline([0, 0], [3, 0], [4, 20], [6, 20], [7, 0], [9, 0]);
    const log = { sampleRate: 10, signals: { yawRate } };
    const model = TurnRecognizer.fit([{ log, turns: [{ start: 3.2, end: 6.8, label: 'sharp' }] }]);
    expect(model.recognize(log)[50].probabilities).toEqual({ straight: 0, sharp: 1 });
    expect(model.report.notes[0]).toMatch(/every turn is labeled "sharp"/);
  });

  test('reports a class with one example', () => {
    const rare = TurnRecognizer.fit(
      relabelDrives([heldOut], ({ label }, index) => (index === 3 ? 'rare' : label)),
    );
    expect(rare.report.notes[0]).toMatch(/"rare" has 1 example/);
  });

  test('gives low confidence for random labels', () => {
    const model = TurnRecognizer.fit(relabelDrives(training, (_, index) => 'ab'[index % 2]));
    const inTurns = model.recognize(heldOut.log).filter(({ direction }) => direction);
    expect(mean(inTurns.map(({ probabilities, intention }) => probabilities[intention]))).toBeLessThan(0.65);
  });

  test('follows the printed method under the paper preset', () => {
    const paper = cloneRecognizer(TurnRecognizer.fit(training, { preset: 'paper' }));
    expect(paper.report.features).toEqual(['steeringAngle', 'steeringRate', 'steeringTorque']);
    expect(paper.upper.network.features).toBe(4);
    const { hybrid, ghmm } = scoreTurns(paper, simulateTurns({ turns: 150, seed: 2 }), {
      times: [2],
    }).accuracy;
    expect(hybrid[0].estimate).toBeGreaterThan(ghmm[0].estimate - 0.05);
    const decisions = paper.recognize(heldOut.log);
    const lateDecisions = decisions.filter(({ stage }) => stage === 'keeping' || stage === 'reversal');
    expect(lateDecisions.length).toBeGreaterThan(500);
    for (const { time, probabilities } of lateDecisions)
      expect(probabilities).toBe(decisions[Math.round(10 * time) - 1].probabilities);
  });

  const { log, turns } = heldOut;
  test.each([
    [[], undefined, /at least one/],
    [[{ log, turns: [] }], undefined, /no drive has a labeled turn/],
    [[{ log: keepSignals(log, 'speed'), turns }], undefined, /they share speed/],
    [[{ log: { ...log, sampleRate: 0 }, turns }], undefined, /drives\[0\].log.sampleRate/],
    [[{ log: { sampleRate: 10, signals: { speed: [1], yawRate: [1, 2] } }, turns }], undefined, /one length/],
    [[{ log: { sampleRate: 10, signals: { yaw: [1] } }, turns }], undefined, /unknown field/],
    [[{ log, turns: [{ start: 5, end: 4, label: 'a' }] }], undefined, /turns\[0\].end/],
    [[{ log, turns: [{ start: 1e6, end: 2e6, label: 'a' }] }], undefined, /seconds from the log's start/],
    [[{ log, turns: [{ start: 5, end: 9, label: 'unknown' }] }], undefined, /rename the class/],
    [
      [{ log: keepSignals(log, 'yawRate'), turns }],
      { signals: ['speed'] },
      /signals includes "speed", which drives\[0\] lacks/,
    ],
  ])('throws for invalid input %#', (drives, options, message) => {
    expect(() => TurnRecognizer.fit(drives as never, options as never)).toThrow(message);
  });
});

describe('TurnRecognizer.learn', () => {
  const [turn] = heldOut.turns.filter(({ label }) => label === 'normal');
  const getSharpProbability = (model) =>
    model.recognize(heldOut.log)[Math.round(10 * turn.start) + 15].probabilities.sharp;

  test('changes the label only after repeated corrections', () => {
    const model = cloneRecognizer(recognizer);
    model.learn(heldOut.log, { ...turn, label: 'sharp' });
    expect(getSharpProbability(model)).toBeGreaterThan(getSharpProbability(recognizer));
    expect(getAccuracyAt2s(model, training)).toBeGreaterThan(getAccuracyAt2s(recognizer, training) - 0.07);
    for (let repeat = 0; repeat < 15; repeat++) model.learn(heldOut.log, { ...turn, label: 'sharp' });
    expect([getSharpProbability(recognizer) < 0.5, getSharpProbability(model) > 0.5]).toEqual([true, true]);
  });

  test('continues identically after a JSON round trip', () => {
    const model = TurnRecognizer.fit(training);
    model.learn(heldOut.log, heldOut.turns[0]);
    const copy = cloneRecognizer(model);
    for (const instance of [model, copy]) instance.learn(heldOut.log, heldOut.turns[1]);
    expect(copy.toJSON()).toEqual(model.toJSON());
  });

  test('throws for an unknown label', () => {
    expect(() => recognizer.learn(heldOut.log, { ...turn, label: 'new' })).toThrow(
      /turn.label must be one of "normal", "sharp"/,
    );
  });
});

describe('TurnRecognizer.fromJSON', () => {
  test.each([1, 2])('loads version %d', (version) => {
    const saved = JSON.parse(
      readFileSync(new URL(`fixtures/recognizer-v${version}.json`, import.meta.url), 'utf8'),
    );
    const yawRate = createPolyline(
      [0, 0],
      [2, 0],
      [4, 12],
      [7, 12],
      [9, 0],
      [11, 0],
      [12, -40],
      [14, -40],
      [15, 0],
      [16, 0],
    );
    const results = recognizedTurns(
      TurnRecognizer.fromJSON(saved).recognize({ sampleRate: 10, signals: { yawRate } }),
    );
    expect(results.map(({ direction, label }) => `${label} ${direction}`)).toEqual([
      'normal left',
      'sharp right',
    ]);
    const sided = TurnRecognizer.fromJSON({ ...saved, directions: ['right', 'left'] });
    const labels = recognizedTurns(sided.recognize({ sampleRate: 10, signals: { yawRate } })).map(
      ({ label }) => label,
    );
    expect(labels).toEqual(['sharp', 'normal']);
  });

  test('throws if the classes of the layers differ', () => {
    const saved = recognizer.toJSON();
    saved.upper.network.classes.reverse();
    expect(() => TurnRecognizer.fromJSON(saved)).toThrow(/lower.classes .* must equal upper.classes/);
  });
});
