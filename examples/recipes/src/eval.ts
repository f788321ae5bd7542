// Shows how a split that ignores groups inflates a score through leakage, and compares it with a grouped split.
import { argMax, Random, range } from '@mi/core';
import { balancedAccuracy, groupedFolds, metricInterval, type Split, stratifiedFolds } from '@mi/eval';

// Simulated: 40 drives of 10 windows. The feature identifies the drive but only weakly predicts its class.
const random = new Random(1);
const windows = range(40).flatMap((drive) => {
  const label = drive % 2;
  const center = random.normal(label, 1);
  return range(10).map(() => ({ drive, label, feature: random.normal(center, 0.005) }));
});
const labels = windows.map(({ label }) => label);
const drives = windows.map(({ drive }) => drive);

function scoreNearestNeighbor(folds: Split[]): string {
  const predicted: number[] = [];
  for (const { train, test } of folds) {
    for (const index of test) {
      const closeness = train.map((other) => -Math.abs(windows[other].feature - windows[index].feature));
      predicted[index] = labels[train[argMax(closeness)]];
    }
  }
  const { estimate, low, high } = metricInterval(balancedAccuracy, labels, predicted, { groups: drives });
  return `${estimate.toFixed(2)} (95% interval ${low.toFixed(2)} to ${high.toFixed(2)})`;
}

console.log('Balanced accuracy on simulated data');
console.log('  windows shuffled:', scoreNearestNeighbor(stratifiedFolds(labels)));
console.log('  drives held out: ', scoreNearestNeighbor(groupedFolds(drives, { labels })));
