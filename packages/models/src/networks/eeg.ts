import { readOptions, rule } from '@mi/core';
import * as tf from '@tensorflow/tfjs';
import { chain, createNetworkRules, defineNetwork, type NetworkOptions, type Scope } from './scope';
import {
  applyRecurrentStack,
  applyTransformerEncoder,
  attentionBlock,
  convolutionStages,
  denseHead,
  embedBandTokens,
  type SequenceBlockOptions,
  temporalBlocks,
} from './sequence-blocks';

/** Options of the EEG builders. */
export interface EegModelOptions extends NetworkOptions {
  /** The number of features; 288 by default. The input is [batch, features, 1]. */
  features?: number;
  /** The channel count of the first stage, which scales all other sizes. 32 by default. */
  width?: number;
  /** Whether the network has dropout layers. True by default. */
  dropout?: boolean;
}

/** Builds a network that maps [batch, features, 1] to logits. */
export type EegModelBuilder = (options?: EegModelOptions) => tf.LayersModel;

type Block = (input: tf.SymbolicTensor, scope: Scope, options: SequenceBlockOptions) => tf.SymbolicTensor;

/** Creates a builder that applies `blocks` in sequence, each in the scope of its key, and then the dense head. */
function createEegBuilder(name: string, blocks: Record<string, Block>): EegModelBuilder {
  return (options) => {
    const { features, width, dropout, ...networkOptions } = readOptions(name, options, {
      ...createNetworkRules(),
      features: rule.integer({ min: 1, max: 100_000 }).default(288),
      width: rule.integer({ min: 1, max: 1024 }).default(32),
      dropout: rule.boolean().default(true),
    });
    return defineNetwork(name, [features, 1], networkOptions, (input, scope) =>
      Object.entries({ ...blocks, head: denseHead }).reduce(
        (x, [key, block]) => block(x, scope.within(key), { width, dropout }),
        input,
      ),
    );
  };
}

const applyLstm: Block = (x, scope, { width }) =>
  applyRecurrentStack(x, scope, { cell: 'lstm', units: 4 * width });

const applyLastStepLstm: Block = (x, scope, { width }) =>
  applyRecurrentStack(x, scope, { cell: 'lstm', units: 4 * width, output: 'last' });

const applyBiGru: Block = (x, scope, { width }) =>
  applyRecurrentStack(x, scope, { cell: 'gru', units: 2 * width, bidirectional: true });

/** Figure 8: both stacks read the input, and their outputs are concatenated along the length. */
const applyTcnCnnBranches: Block = (x, scope, options) =>
  chain(
    [temporalBlocks(x, scope.within('tcn'), options), convolutionStages(x, scope.within('cnn'), options)],
    tf.layers.concatenate({ axis: 1, name: scope.layer('join').name }),
  );

/** Builds TCN_CNN, the paper's teacher: a temporal convolutional network in parallel with a plain one. */
export const tcnCnn: EegModelBuilder = /* @__PURE__ */ createEegBuilder('TCN_CNN', {
  branches: applyTcnCnnBranches,
});

/** The twelve networks of Tables 3 and 4, by the paper's names. */
export const eegModels = {
  CNN: /* @__PURE__ */ createEegBuilder('CNN', { cnn: convolutionStages }),
  LSTM: /* @__PURE__ */ createEegBuilder('LSTM', { tokens: embedBandTokens, lstm: applyLstm }),
  CNN_LSTM: /* @__PURE__ */ createEegBuilder('CNN_LSTM', { cnn: convolutionStages, lstm: applyLastStepLstm }),
  CNN_BiGRU: /* @__PURE__ */ createEegBuilder('CNN_BiGRU', { cnn: convolutionStages, gru: applyBiGru }),
  Transformer: /* @__PURE__ */ createEegBuilder('Transformer', {
    tokens: embedBandTokens,
    transformer: applyTransformerEncoder,
  }),
  CNN_Attention: /* @__PURE__ */ createEegBuilder('CNN_Attention', {
    cnn: convolutionStages,
    attention: attentionBlock,
  }),
  CNN_Transformer: /* @__PURE__ */ createEegBuilder('CNN_Transformer', {
    cnn: convolutionStages,
    transformer: applyTransformerEncoder,
  }),
  LSTM_Attention: /* @__PURE__ */ createEegBuilder('LSTM_Attention', {
    tokens: embedBandTokens,
    lstm: applyLstm,
    attention: attentionBlock,
  }),
  CNN_TCN: /* @__PURE__ */ createEegBuilder('CNN_TCN', { cnn: convolutionStages, tcn: temporalBlocks }),
  TCN_CNN: tcnCnn,
  TCN_Attention: /* @__PURE__ */ createEegBuilder('TCN_Attention', {
    tcn: temporalBlocks,
    attention: attentionBlock,
  }),
  TCN_LSTM: /* @__PURE__ */ createEegBuilder('TCN_LSTM', { tcn: temporalBlocks, lstm: applyLastStepLstm }),
} satisfies Record<string, EegModelBuilder>;

/** A name from Tables 3 and 4. */
export type EegModelName = keyof typeof eegModels;
