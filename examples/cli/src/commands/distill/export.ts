import { exportOnnx } from '@mi/models';
import { loadClassifier } from '@mi/models/node';
import type { CommandResult, OutputOptions } from '../../shell/command';
import type { DeviceFlags } from '../../shell/compute-options';
import { startDevice } from '../../shell/device';
import { openOutput } from '../../shell/output';

/** Runs `mi distill export`. */
export async function runCommand(
  modelPath: string,
  flags: OutputOptions & DeviceFlags,
): Promise<CommandResult> {
  const output = openOutput(flags, ['model.onnx'], [modelPath]);
  // Exporting computes nothing, so `auto` does not start a GPU.
  await startDevice({ ...flags, device: flags.device === 'gpu' ? 'gpu' : 'cpu' });
  const classifier = await loadClassifier(modelPath);
  const { classes, preprocessor, network } = classifier;
  const onnxPath = await output.write('model.onnx', await exportOnnx(classifier));
  const inputShape = network.inputs[0].shape.slice(1);
  return {
    json: { input: inputShape, classes, preprocessor, files: { onnx: onnxPath } },
    lines: [
      `Input:   [batch, ${inputShape.join(', ')}], unscaled; the model standardizes it`,
      `Outputs: logits and calibrated probabilities of ${classes.join(', ')}`,
      `ONNX:    ${onnxPath}`,
    ],
  };
}
