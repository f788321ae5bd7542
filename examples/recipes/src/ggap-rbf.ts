// Fits a sensor's calibration surface in batch, then follows its drift one reading at a time.
import { Random, range } from '@mi/core';
import { rootMeanSquareError } from '@mi/eval';
import { GgapRbf } from '@mi/ggap-rbf';

// Simulated: a pressure in kPa that depends on a voltage and a temperature, with noise of 1 kPa.
const random = new Random(1);
function simulateReadings(rowCount: number, drift: number) {
  const inputs = range(rowCount).map(() => [5 * random.uniform(), 100 * random.uniform() - 20]);
  const targets = inputs.map(
    ([volts, celsius]) => (40 + drift) * volts + 15 * Math.sin(volts + celsius / 30) + random.normal(),
  );
  return { inputs, targets };
}

const calibrationSet = simulateReadings(1000, 0);
const network = GgapRbf.fit(calibrationSet.inputs, calibrationSet.targets, { maxNeurons: 20 });

function printError(stage: string, drift: number) {
  const { inputs, targets } = simulateReadings(1000, drift);
  const error = rootMeanSquareError(targets, network.predict(inputs));
  console.log(`${stage}: ${network.size} neurons, error ${error.toFixed(2)} kPa (simulated)`);
}

printError('New', 0);
printError('After drifting', 4);
const fieldSet = simulateReadings(2000, 4);
for (const [row, input] of fieldSet.inputs.entries()) network.learn(input, fieldSet.targets[row]);
printError('After 2,000 online steps', 4);
