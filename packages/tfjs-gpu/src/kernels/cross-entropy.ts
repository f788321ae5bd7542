import { assertShapes } from '@mi/tfjs-common';
import { DEFAULT_WORKGROUP_SIZE } from '../program/shader';
import type { FusedKernelTable } from './kernel';

/** The weighted softmax cross-entropy with its derivative. */
export const crossEntropyKernels: FusedKernelTable<'MiCrossEntropy'> = {
  MiCrossEntropy(builder, { logits, labels, weights }) {
    const [rowCount, classCount] = logits.shape;
    assertShapes('MiCrossEntropy', { logits, labels }, [rowCount, classCount]);
    assertShapes('MiCrossEntropy', { weights }, [rowCount]);
    const losses = builder.allocate([rowCount]);
    const derivatives = builder.allocate(logits.shape);
    const forEachClass = 'for (var index = start; index < start + args.classCount; index++)';
    // One thread per example, since a classifier has few classes and the cost is the dispatch's latency.
    builder.dispatch({
      label: `Cross-entropy [${logits.shape}]`,
      bindings: {
        logits: { operand: logits, elementType: 'f32', access: 'read' },
        labels: { operand: labels, elementType: 'f32', access: 'read' },
        weights: { operand: weights, elementType: 'f32', access: 'read' },
        losses: { operand: losses, elementType: 'f32', access: 'write' },
        derivatives: { operand: derivatives, elementType: 'f32', access: 'write' },
      },
      integers: { rowCount, classCount },
      workgroupSize: DEFAULT_WORKGROUP_SIZE,
      workgroupCount: Math.ceil(rowCount / DEFAULT_WORKGROUP_SIZE),
      body: `
        if (globalIndex >= args.rowCount) { return; }
        let start = globalIndex * args.classCount;
        var maximum = logits[start];
        ${forEachClass} { maximum = max(maximum, logits[index]); }
        var total = 0.0;
        var labelTotal = 0.0;
        ${forEachClass} {
          total += exp(logits[index] - maximum);
          labelTotal += labels[index];
        }
        let weight = weights[globalIndex];
        var loss = 0.0;
        ${forEachClass} {
          let logProbability = logits[index] - maximum - log(total);
          loss -= labels[index] * logProbability;
          derivatives[index] = weight * (labelTotal * exp(logProbability) - labels[index]);
        }
        losses[globalIndex] = weight * loss;`,
    });
    return [losses, derivatives];
  },
};
