// Distills a teacher's noisy trials into a student with other inputs, in a plain TensorFlow.js loop.
import { Calibration, consensusSoftLabels, hintonLoss, softLabelRows, subjectAgreement } from '@mi/cmkd';
import { Random, range } from '@mi/core';
import * as tf from '@tensorflow/tfjs';

const random = new Random(1);
const clips = range(80);
const latentValues = clips.map(() => random.normal());
const labels = latentValues.map((value) => Number(value > 0));
const inputs = tf.tensor2d(latentValues.map((value) => [random.normal(value, 0.5), random.normal()]));

// Five subjects saw the first 60 clips. The rest are for validation.
const stimuli = range(300).map((trial) => trial % 60);
const trials = { stimuli, logits: stimuli.map((clip) => [0, random.normal(2 * latentValues[clip], 1.5)]) };
const { softLabels } = softLabelRows(consensusSoftLabels(trials, { temperature: 2 }), range(60));
const disputed = [...subjectAgreement(trials)].filter(([clip, { majority }]) => majority !== labels[clip]);

const weights = tf.variable(tf.zeros([2, 2]));
const optimizer = tf.train.adam(0.1);
const targets = { labels: labels.slice(0, 60), softLabels, temperature: 2 };
for (const _ of range(50)) optimizer.minimize(() => hintonLoss(inputs.slice(0, 60).matMul(weights), targets));

const logits = inputs.slice(60).matMul(weights).arraySync() as number[][];
console.log(`${disputed.length} clips are disputed;`, Calibration.fit(logits, labels.slice(60)).report);
