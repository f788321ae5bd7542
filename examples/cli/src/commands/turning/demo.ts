import { simulateTurns } from '@mi/simulate';
import { type SavedTurnRecognizer, scoreTurns, TurnRecognizer } from '@mi/turning';
import type { Section } from '../../report';
import { createDriveSection, createModelSection, describeModel } from './model-report';
import { createScoreSection, formatScoreLines, summarizeScores } from './scores';

export interface TurningDemo {
  model: SavedTurnRecognizer;
  json: unknown;
  lines: string[];
  sections: Section[];
}

/** Simulates the paper's protocol: 75% of the drives for training, and the rest, which include all three drivers, for testing. */
export function simulateProtocol(seed?: number) {
  const drives = simulateTurns({ seed });
  const trainingCount = (3 * drives.length) / 4;
  return { training: drives.slice(0, trainingCount), test: drives.slice(trainingCount) };
}

/** Trains a recognizer on simulated turns, and scores it on other simulated drives. */
export function runTurningDemo({ seed }: { seed?: number } = {}): TurningDemo {
  const { training, test } = simulateProtocol(seed);
  const recognizer = TurnRecognizer.fit(training, { seed });
  const scores = scoreTurns(recognizer, test, { seed });
  return {
    model: recognizer.toJSON(),
    json: { simulated: true, ...summarizeScores(scores) },
    lines: [
      `Simulated turns: ${training.length} drives to train on, and ${test.length} held out.`,
      describeModel(recognizer),
      ...formatScoreLines(scores),
    ],
    sections: [
      { ...createScoreSection(scores), title: 'Turning: accuracy on held-out simulated drives' },
      createDriveSection(recognizer, test[0], 'Turning: a held-out simulated drive'),
      { ...createModelSection(recognizer, training), title: 'Turning: the model' },
    ],
  };
}
