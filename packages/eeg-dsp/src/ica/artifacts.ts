// Rule-based classification of ICA components. The thresholds are this package's own.
import type { SignalView } from '../signals';
import { type ComponentFeatures, computeComponentFeatures } from './component-features';

/** `'blink'` includes eye movements. */
export type ArtifactKind = 'blink' | 'muscle' | 'mains';

/** The classification of one component. */
export interface ComponentClassification {
  component: number;
  /** The kind with the highest score, if that is at least 0.5. */
  artifact: ArtifactKind | null;
  /** The highest of `scores`. */
  score: number;
  /** From 0 to 1, and 0.5 where a kind's weakest criterion is at its threshold. These are not probabilities. */
  scores: Record<ArtifactKind, number>;
  reason: string;
}

/** The feature values at which each criterion of `Ica.classify` scores 0.5. Fractions and correlations must be below 1. */
export interface ArtifactThresholds {
  /** The fraction of a blink's 1-40 Hz power that is below 5 Hz. The default is 0.5. */
  blinkPowerFraction: number;
  /** How many times stronger a blink's map is at the front. The default is 3. */
  blinkFrontalRatio: number;
  /** The excess kurtosis of a blink with a frontal map. The default is 2. */
  blinkKurtosis: number;
  /** The excess kurtosis of a blink in a montage without positions. The default is 5. */
  unpositionedBlinkKurtosis: number;
  /** The absolute skewness of a blink in a montage without positions. The default is 1.5. */
  unpositionedBlinkSkewness: number;
  /** The correlation of a blink with an EOG channel. The default is 0.5. */
  eogCorrelation: number;
  /** `blinkPowerFraction` for a component that correlates with EOG. The default is 0.4. */
  eogPowerFraction: number;
  /** The power density of muscle at 30-45 Hz divided by that at 7-20 Hz. The default is 1.25. */
  musclePowerRatio: number;
  /** The fraction of a muscle map's energy at one channel. The default is 0.5. */
  muscleEnergyFraction: number;
  /** `muscleEnergyFraction` for a channel on the rim of the cap. The default is 0.15. */
  rimMuscleEnergyFraction: number;
  /** The fraction of power within 1 Hz of 50 or 60 Hz and their harmonics. The default is 0.5. */
  mainsPowerFraction: number;
}

export const DEFAULT_THRESHOLDS: ArtifactThresholds = {
  blinkPowerFraction: 0.5,
  blinkFrontalRatio: 3,
  blinkKurtosis: 2,
  unpositionedBlinkKurtosis: 5,
  unpositionedBlinkSkewness: 1.5,
  eogCorrelation: 0.5,
  eogPowerFraction: 0.4,
  musclePowerRatio: 1.25,
  muscleEnergyFraction: 0.5,
  rimMuscleEnergyFraction: 0.15,
  mainsPowerFraction: 0.5,
};

// With fewer channels, every map is focal and every component also contains brain activity.
const MIN_MUSCLE_CHANNEL_COUNT = 10;

interface Evidence {
  score: number;
  reason: string;
}

/** Returns 0 at 0, 0.5 at `threshold`, and approaches 1 above it. */
function scoreAgainstThreshold(value: number, threshold: number): number {
  return value > 0 ? 1 / (1 + (threshold / value) ** 2) : 0;
}

/** Applies {@link scoreAgainstThreshold} to the odds of a fraction, so that a fraction of 1 scores 1. */
function scoreFraction(fraction: number, threshold: number): number {
  return scoreAgainstThreshold(fraction / Math.max(1 - fraction, 0), threshold / (1 - threshold));
}

const formatPercent = (fraction: number) => `${Math.round(100 * fraction)}%`;

function selectHighestScore<Item extends Evidence>(items: Item[]): Item {
  return items.reduce((best, item) => (item.score > best.score ? item : best));
}

function scoreBlink(features: ComponentFeatures, thresholds: ArtifactThresholds): Evidence {
  const { lowFrequencyPowerFraction, skewness, excessKurtosis, frontalRatio, eog } = features;
  const powerReason = `${formatPercent(lowFrequencyPowerFraction)} of its power is below 5 Hz`;
  const powerScore = scoreFraction(lowFrequencyPowerFraction, thresholds.blinkPowerFraction);
  const shapeEvidence =
    frontalRatio === undefined
      ? {
          score: Math.min(
            powerScore,
            scoreAgainstThreshold(excessKurtosis, thresholds.unpositionedBlinkKurtosis),
            scoreAgainstThreshold(Math.abs(skewness), thresholds.unpositionedBlinkSkewness),
          ),
          reason: `it has one-sided peaks (skewness ${Math.abs(skewness).toFixed(1)}), and ${powerReason}`,
        }
      : {
          score: Math.min(
            powerScore,
            scoreAgainstThreshold(excessKurtosis, thresholds.blinkKurtosis),
            scoreAgainstThreshold(frontalRatio, thresholds.blinkFrontalRatio),
          ),
          reason: `its map is ${frontalRatio.toFixed(1)} times stronger at the front, it has peaks (excess kurtosis ${excessKurtosis.toFixed(1)}), and ${powerReason}`,
        };
  if (!eog) return shapeEvidence;
  // EOG electrodes also record brain rhythms, so a correlation alone is insufficient.
  const score = Math.min(
    scoreFraction(eog.correlation, thresholds.eogCorrelation),
    scoreFraction(lowFrequencyPowerFraction, thresholds.eogPowerFraction),
  );
  const reason = `its correlation with ${eog.channel} is ${eog.correlation.toFixed(2)}, and ${powerReason}`;
  return selectHighestScore([shapeEvidence, { score, reason }]);
}

/** Scores a muscle artifact. Its power increases with frequency, unlike brain activity and sensor noise, and its map is focal. */
function scoreMuscle(
  features: ComponentFeatures,
  thresholds: ArtifactThresholds,
  channelCount: number,
): Evidence {
  if (channelCount < MIN_MUSCLE_CHANNEL_COUNT) {
    return { score: 0, reason: `muscle detection requires ${MIN_MUSCLE_CHANNEL_COUNT} channels` };
  }
  const { highFrequencyPowerRatio, peakEnergyFraction, peaksAtRim } = features;
  const energyThreshold = peaksAtRim ? thresholds.rimMuscleEnergyFraction : thresholds.muscleEnergyFraction;
  return {
    score: Math.min(
      scoreAgainstThreshold(highFrequencyPowerRatio, thresholds.musclePowerRatio),
      scoreFraction(peakEnergyFraction, energyThreshold),
    ),
    reason: `its power at 30-45 Hz is ${highFrequencyPowerRatio.toFixed(2)} times that at 7-20 Hz, and ${formatPercent(peakEnergyFraction)} of its map is at one channel${peaksAtRim ? ' on the rim' : ''}`,
  };
}

function scoreMains({ mains }: ComponentFeatures, thresholds: ArtifactThresholds): Evidence {
  return {
    score: scoreFraction(mains.powerFraction, thresholds.mainsPowerFraction),
    reason: `${formatPercent(mains.powerFraction)} of its power is at ${mains.frequencyHz} Hz and its harmonics`,
  };
}

/**
 * Scores every component for each artifact kind.
 *
 * @param view The signals that were unmixed.
 * @param fittedIndices The indices in `view` of the fitted channels.
 * @param sources The component signals.
 * @param maps [componentCount][fitted channel count].
 * @param thresholds The criteria.
 */
export function classifyComponents(
  view: SignalView,
  fittedIndices: number[],
  sources: SignalView,
  maps: number[][],
  thresholds: ArtifactThresholds,
): ComponentClassification[] {
  return computeComponentFeatures(view, fittedIndices, sources, maps).map((features, component) => {
    const evidence = {
      blink: scoreBlink(features, thresholds),
      muscle: scoreMuscle(features, thresholds, fittedIndices.length),
      mains: scoreMains(features, thresholds),
    };
    const { kind, score, reason } = selectHighestScore(
      Object.entries(evidence).map(([name, item]) => ({ kind: name as ArtifactKind, ...item })),
    );
    return {
      component,
      artifact: score >= 0.5 ? kind : null,
      score,
      scores: { blink: evidence.blink.score, muscle: evidence.muscle.score, mains: evidence.mains.score },
      reason: score >= 0.5 ? reason : `below the threshold for a ${kind} artifact: ${reason}`,
    };
  });
}
