import { countElements, sum } from '@mi/core';
import {
  ADAM_HYPERPARAMETER_COUNT,
  type AdamParameter,
  type AdamWAttributes,
  assertAdamGroups,
  assertShapes,
  computeAdamHyperparameters,
  getAdamParameters,
} from '@mi/tfjs-common';
import { emitElementwise } from '../compute/elementwise';
import { createSliceView, emitCopy } from '../compute/layout';
import type { ProgramBuilder } from '../program/builder';
import type { Operand } from '../program/operand';
import { DEFAULT_WORKGROUP_SIZE, type Shader, unroll } from '../program/shader';
import type { FusedKernelTable } from './kernel';

/** An in-place update of many tuples of equally shaped tensors. */
interface MultiTensorUpdate extends Pick<Shader, 'label' | 'floats'> {
  /** Each tuple's tensors by role, and its own arguments. */
  tuples: {
    updated: Record<string, Operand>;
    read: Record<string, Operand>;
    floats: Record<string, number>;
  }[];
  /** Read-only `vec4f` arrays that all tuples share. */
  sharedInputs?: Record<string, Operand>;
  /** If this scalar is not finite, nothing is updated. */
  guard?: Operand;
  /** Statements on `vec4f` variables named by role, and on the tuple's arguments by name. */
  statements: string;
}

/** Keeps the arguments of one dispatch within its 256-byte uniform buffer. */
const MAX_TUPLES_PER_DISPATCH = 8;

/**
 * Updates as many tuples per dispatch as the adapter's binding limit allows. Pooled buffers are padded to whole
 * vectors, so a tensor's last vector needs no scalar loop.
 */
function emitMultiTensorUpdate(builder: ProgramBuilder, update: MultiTensorUpdate): void {
  const { label, tuples, sharedInputs = {}, guard, statements } = update;
  if (tuples.length === 0) return;
  const [updatedRoles, readRoles, floatNames] = [tuples[0].updated, tuples[0].read, tuples[0].floats].map(
    Object.keys,
  );
  const roles = [...updatedRoles, ...readRoles];
  const freeBindingCount =
    builder.limits.maxStorageBuffersPerShaderStage - Object.keys(sharedInputs).length - 1;
  const groupSize = Math.min(Math.floor(freeBindingCount / roles.length), MAX_TUPLES_PER_DISPATCH);
  for (let start = 0; start < tuples.length; start += groupSize) {
    const group = tuples.slice(start, start + groupSize);
    const bindings: Shader['bindings'] = guard
      ? { guard: { operand: guard, elementType: 'u32', access: 'read' } }
      : {};
    for (const [name, operand] of Object.entries(sharedInputs))
      bindings[name] = { operand, elementType: 'vec4f', access: 'read' };
    const [integers, floats]: Record<string, number>[] = [{}, { ...update.floats }];
    const elementCounts = group.map(({ updated }) => countElements(updated[roles[0]].shape));
    for (const [index, tuple] of group.entries()) {
      for (const role of roles) {
        const access = role in tuple.updated ? 'update' : 'read';
        bindings[role + index] = {
          operand: tuple.updated[role] ?? tuple.read[role],
          elementType: 'vec4f',
          access,
        };
      }
      for (const name of floatNames) floats[name + index] = tuple.floats[name];
      integers[`vectorCount${index}`] = Math.ceil(elementCounts[index] / 4);
    }
    const updateTuple = (index: number) => `
      if (vector < args.vectorCount${index}) {
        ${roles.map((role) => `var ${role} = ${role}${index}[vector];`).join('\n')}
        ${floatNames.map((name) => `let ${name} = args.${name}${index};`).join('\n')}
        ${statements}
        ${updatedRoles.map((role) => `${role}${index}[vector] = ${role};`).join('\n')}
        return;
      }
      vector -= args.vectorCount${index};`;
    builder.dispatch({
      label: `${label} [${sum(elementCounts)}]`,
      bindings,
      integers,
      floats,
      workgroupSize: DEFAULT_WORKGROUP_SIZE,
      workgroupCount: Math.ceil(sum(Object.values(integers)) / DEFAULT_WORKGROUP_SIZE),
      // Shader compilers may assume that floats are finite, so the guard's exponent bits are tested.
      body: `
        ${guard ? 'if ((guard[0] & 0x7f800000u) == 0x7f800000u) { return; }' : ''}
        var vector = globalIndex;
        ${unroll(group.length, updateTuple)}`,
    });
  }
}

function emitAdam(
  builder: ProgramBuilder,
  parameters: AdamParameter<Operand>[],
  { hyperparameters, guard }: { hyperparameters: Operand; guard?: Operand },
  { beta1, beta2, groupIndices }: AdamWAttributes,
): void {
  assertAdamGroups(hyperparameters.shape, groupIndices);
  emitMultiTensorUpdate(builder, {
    label: 'AdamW',
    tuples: parameters.map(({ gradient, ...updated }, index) => {
      assertShapes('MiAdamW', { gradient, ...updated }, updated.value.shape);
      return { updated, read: { gradient }, floats: { groupIndex: groupIndices[index] } };
    }),
    sharedInputs: { hyperparameters },
    guard,
    floats: { firstMomentRate: 1 - beta1, secondMomentRate: 1 - beta2 },
    statements: `
      let coefficients = hyperparameters[i32(groupIndex)];
      gradient += coefficients.w * value;
      firstMoment += args.firstMomentRate * (gradient - firstMoment);
      secondMoment += args.secondMomentRate * (gradient * gradient - secondMoment);
      value = coefficients.y * value - coefficients.x * firstMoment / (sqrt(secondMoment) + coefficients.z);`,
  });
}

/** The updates of weights and of running statistics. */
export const updateKernels: FusedKernelTable<'MiAdam' | 'MiAdamW' | 'MiBlend' | 'MiUpdateStatistics'> = {
  MiAdamW(builder, inputs, attributes) {
    emitAdam(builder, getAdamParameters(inputs, attributes.groupIndices.length), inputs, attributes);
    return [];
  },

  MiAdam(builder, inputs, attributes) {
    const [stepSize, decayFactor, epsilon, l2] = computeAdamHyperparameters(attributes, [attributes]);
    const hyperparameters = emitElementwise(builder, {
      label: 'Adam hyperparameters',
      shape: [1, ADAM_HYPERPARAMETER_COUNT],
      floats: { stepSize, decayFactor, epsilon, l2 },
      expression: 'vec4f(args.stepSize, args.decayFactor, args.epsilon, args.l2)[elementIndex]',
    });
    const [value, firstMoment, secondMoment] = [inputs.value, inputs.firstMoment, inputs.secondMoment].map(
      (x) => emitCopy(builder, 'Copy', createSliceView(x, []), x.shape),
    );
    const parameter = { value, firstMoment, secondMoment, gradient: inputs.gradient };
    emitAdam(builder, [parameter], { hyperparameters }, { ...attributes, groupIndices: [0] });
    return [value, firstMoment, secondMoment];
  },

  MiBlend(builder, { a, b }, { keep: oldWeight, share: newWeight }) {
    assertShapes('MiBlend', { b }, a.shape);
    const expression = 'args.oldWeight * a + args.newWeight * b';
    return emitElementwise(builder, {
      label: 'Blend',
      shape: a.shape,
      inputs: { a, b },
      floats: { oldWeight, newWeight },
      expression,
    });
  },

  MiUpdateStatistics(builder, inputs, { coefficients }) {
    emitMultiTensorUpdate(builder, {
      label: 'Running statistics',
      tuples: coefficients.map(({ oldWeight, newWeight }, index) => {
        const [running, batch] = [inputs[`running${index}`], inputs[`batch${index}`]];
        assertShapes('MiUpdateStatistics', { batch }, running.shape);
        return { updated: { running }, read: { batch }, floats: { oldWeight, newWeight } };
      }),
      guard: inputs.guard,
      statements: 'running = oldWeight * running + newWeight * batch;',
    });
    return [];
  },
};
