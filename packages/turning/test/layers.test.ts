import { mean } from '@mi/core';
import { describe, expect, test } from 'vitest';
import { extractTurns, FRAME_COLUMNS, GhmmLayer, RbfLayer, TurnGate, TurnStages } from '../src';
import { createPolyline, heldOut, training } from './drives';

const gate = TurnGate.fit(training);
const stages = TurnStages.fit(extractTurns(training, { gate }));
const [turns, testTurns] = [training, [heldOut]].map((drives) =>
  extractTurns(drives, { gate }).map((turn) => stages.trim(turn)),
);

describe('TurnStages', () => {
  test('changes stage near the corners of a trapezoid', () => {
    const log = {
      sampleRate: 10,
      signals: { steeringAngle: createPolyline([0, 0], [2, 0], [4, 120], [8, 120], [10, 0], [12, 0]) },
    };
    const [turn] = extractTurns([{ log, turns: [{ start: 2, end: 10, label: 'a' }] }], { gate });
    const getStageStart = (name) =>
      turn.onset + stages.split(turn).findIndex(({ stage }) => stage === name) / 10;
    expect(Math.abs(getStageStart('keeping') - 4)).toBeLessThan(0.45);
    expect(Math.abs(getStageStart('reversal') - 8.5)).toBeLessThan(0.5);
  });
});

describe('GhmmLayer.fit', () => {
  test('gives a constant feature a scale of 1', () => {
    const constantSpeedTurns = turns.map((turn) => ({
      ...turn,
      frames: turn.frames.map((frame) => frame.with(FRAME_COLUMNS.indexOf('speed'), 8.33)),
    }));
    const { features, scale } = GhmmLayer.fit(constantSpeedTurns).toJSON();
    expect(scale[features.indexOf('speed')]).toBe(1);
  });
});

describe('GhmmLayer.heldOutTraces', () => {
  test('scores each turn with GHMMs that were fitted without it', () => {
    // Models that had seen this turn would have a Gaussian for it.
    const outlier = { ...turns[0], frames: turns[0].frames.map((frame) => frame.map((value) => 20 * value)) };
    const turnsWithOutlier = [outlier, ...turns.slice(1)];
    const getMeanLogLikelihood = (trace) => trace.at(-1)[outlier.label === 'normal' ? 0 : 1] / trace.length;
    expect(getMeanLogLikelihood(GhmmLayer.heldOutTraces(turnsWithOutlier)[0])).toBeLessThan(
      getMeanLogLikelihood(GhmmLayer.fit(turnsWithOutlier).trace(outlier)) - 100,
    );
  });

  test('throws for a turn that is not from extractTurns', () => {
    expect(() => GhmmLayer.heldOutTraces([{}] as never)).toThrow(
      /turns\[0\] must be a turn from extractTurns/,
    );
  });
});

describe('RbfLayer', () => {
  test('classifies turns from the traces of a separately fitted GhmmLayer', () => {
    const lower = GhmmLayer.fit(turns, { features: 'pca' });
    const upper = RbfLayer.fit(turns, GhmmLayer.heldOutTraces(turns, { features: 'pca' }));
    const isCorrect = (turn) =>
      upper.probabilities(turn, lower.trace(turn)).at(-1)[upper.classes.indexOf(turn.label)] > 0.5;
    expect(mean(testTurns.map(isCorrect).map(Number))).toBeGreaterThan(0.75);
  });

  test('throws for a missing trace', () => {
    expect(() => RbfLayer.fit(turns, [])).toThrow(/traces\[0\] must have 2 log-likelihoods/);
  });
});
