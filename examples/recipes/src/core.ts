// Fit a scaler on training rows, save it, and apply it to a strided view without copying that view first.
import { Random, range, Scaler, toNdArray, toNested } from '@mi/core';

const random = new Random(7);
const training = range(200).map(() => [random.normal(90, 20), random.normal(0, 0.1)]);
const saved = JSON.stringify(Scaler.fit(training));

const byColumn = toNdArray(Float64Array.of(70, 90, 110, -0.1, 0, 0.1), [2, 3]);
const scaled = Scaler.fromJSON(JSON.parse(saved)).transform(byColumn.transpose(1, 0));
console.table(toNested(scaled));
