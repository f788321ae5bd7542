import {
  computeContrastiveLoss,
  computeCrossEntropy,
  computeDecoupledLoss,
  computeFeatureLoss,
  computeHintonDivergence,
  computeRelationalLoss,
  computeSignalLoss,
} from '@mi/cmkd';
import { rule } from '@mi/core';
import { computeWeightedCrossEntropy } from '@mi/models';
import * as tf from '@tensorflow/tfjs';
import type { Distillation } from './run';

/** What a student can learn from its teacher. */
export const TARGET_NAMES = ['softLabels', 'features', 'signal'] as const;

/** One of {@link TARGET_NAMES}. */
export type TargetName = (typeof TARGET_NAMES)[number];

/**
 * A batch's tensors by name. Outputs are `logits`, and the linear heads `features` and `signal` if the loss uses those
 * targets. Targets are `labels` (one-hot; zeros if unlabeled), `mask` ([batch]; 1 if the clip has a teacher) and those
 * that the loss uses. Features and signals are [batch, frames, channelCount], or [batch, channelCount] if the student
 * has no per-frame features.
 */
export type NamedTensors = Record<string, tf.Tensor>;

/** A user-defined distillation loss. */
export interface CustomLoss {
  /** Identifies it in reports. */
  name: string;
  /** If given, stored runs with the same name and version are reused, so change it whenever `compute` changes. */
  version?: string;
  targets: readonly TargetName[];
  /**
   * Computes each example's loss, [batch]. The result is added to the cross-entropy of the labels or, if `targets`
   * includes `softLabels`, mixed with it by lambda.
   */
  compute(outputs: NamedTensors, targets: NamedTensors, setting: { temperature?: number }): tf.Tensor;
}

type LossTerm = Pick<CustomLoss, 'targets' | 'compute'>;

function createSequenceTerm(
  target: 'features' | 'signal',
  weight: number,
  computeLoss: typeof computeFeatureLoss,
): LossTerm {
  return {
    targets: [target],
    compute: (outputs, targets) =>
      tf.mul(computeLoss(outputs[target], targets[target], { mask: targets.mask }), weight),
  };
}

const LOSS_TERMS: Record<string, LossTerm> = {
  features: /* @__PURE__ */ createSequenceTerm('features', 4, computeFeatureLoss),
  signal: /* @__PURE__ */ createSequenceTerm('signal', 4, computeSignalLoss),
  relational: /* @__PURE__ */ createSequenceTerm('features', 25, computeRelationalLoss),
  contrastive: /* @__PURE__ */ createSequenceTerm('features', 1, computeContrastiveLoss),
  hinton: {
    targets: ['softLabels'],
    compute: ({ logits }, { softLabels }, setting) => computeHintonDivergence(logits, softLabels, setting),
  },
  paper: {
    targets: ['softLabels'],
    compute: ({ logits }, { softLabels }) => computeCrossEntropy(logits, softLabels),
  },
  decoupled: {
    targets: ['softLabels'],
    compute: ({ logits }, { softLabels, labels }, setting) =>
      computeDecoupledLoss(logits, softLabels, labels, setting),
  },
};

const usesSoftLabels = ({ targets }: LossTerm) => targets.includes('softLabels');

/** Returns whether `loss` is one or more different built-in losses joined by `+`, at most one of them on soft labels. */
export function isBuiltInLoss(loss: unknown): boolean {
  const names = typeof loss === 'string' ? loss.split('+') : [''];
  return (
    new Set(names).size === names.length &&
    names.every((name) => Object.hasOwn(LOSS_TERMS, name)) &&
    names.filter((name) => usesSoftLabels(LOSS_TERMS[name])).length <= 1
  );
}

/** Creates a rule for the name of a built-in loss. */
export function createLossNameRule() {
  const expected = `one of ${Object.keys(LOSS_TERMS).join(', ')}, or a sum such as "features+hinton" with at most one of the last three`;
  return rule.predicate<string>(expected, isBuiltInLoss);
}

function getLossTerms(loss: string, custom?: CustomLoss): LossTerm[] {
  return custom ? [custom] : loss.split('+').map((name) => LOSS_TERMS[name]);
}

/** Returns the targets that the built-in or custom `loss` uses. */
export function getLossTargets(loss: string, customLosses: ReadonlyMap<string, CustomLoss>): Set<TargetName> {
  return new Set(getLossTerms(loss, customLosses.get(loss)).flatMap(({ targets }) => targets));
}

/** Averages per-frame targets over time where the student's head has no frame axis. */
function matchHeadRanks(outputs: NamedTensors, targets: NamedTensors): NamedTensors {
  const pooled = ['features', 'signal'].filter((name) => outputs[name]?.rank === 2);
  return { ...targets, ...Object.fromEntries(pooled.map((name) => [name, tf.mean(targets[name], 1)])) };
}

/**
 * Creates the trainer's objective. Without `distillation` it is the weighted cross-entropy of the labels, so that a
 * baseline differs from a distilled student only in the teacher's terms.
 *
 * @returns A function from a batch's outputs and targets to each example's loss.
 */
export function createObjective(distillation?: Distillation, custom?: CustomLoss) {
  const terms = distillation ? getLossTerms(distillation.loss, custom) : [];
  const { temperature, imitation = 0 } = distillation ?? {};
  return (outputs: NamedTensors, batchTargets: NamedTensors): tf.Tensor => {
    const targets = matchHeadRanks(outputs, batchTargets);
    const { labels, labelWeights, mask } = targets;
    const labelLoss = computeWeightedCrossEntropy(outputs, targets);
    const termLosses = terms.map((term) => {
      const loss = term.compute(outputs, targets, { temperature });
      if (!usesSoftLabels(term)) return tf.mul(loss, mask);
      // Soft labels replace a fraction lambda of the label's loss. Unlabeled examples have weight 1.
      const weights = tf.add(labelWeights, tf.sub(1, tf.sum(labels, -1)));
      return tf.mul(tf.sub(tf.mul(loss, weights), labelLoss), tf.mul(mask, imitation));
    });
    return termLosses.reduce((total, loss) => tf.add(total, loss), labelLoss);
  };
}
