// Cluster a fleet's simulated trips, some with a missing value, and find the most anomalous new trip.
import { argMax, Random, range, toNested } from '@mi/core';
import { GaussianMixture, selectModel } from '@mi/gmm';

const random = new Random(3);
const tripTypes = [
  { kilometers: 6, litersPer100: 9 },
  { kilometers: 35, litersPer100: 5.5 },
  { kilometers: 120, litersPer100: 7 },
];
const trips = range(900).map((trip) => {
  const { kilometers, litersPer100 } = tripTypes[trip % 3];
  return [
    random.normal(kilometers, kilometers / 6),
    trip % 20 === 0 ? Number.NaN : random.normal(litersPer100, 0.5),
  ];
});

const { model, scores } = selectModel([1, 2, 3, 4, 5], (components) =>
  GaussianMixture.fit(trips, { components }),
);
console.table(scores);
console.table(toNested(model.means));

const newTrips = [
  [7, 9.2],
  [33, Number.NaN],
  [118, 11],
];
const anomalyScores = model.logDensity(newTrips).data.map((logDensity) => -logDensity);
console.log('components', model.predict(newTrips), 'most anomalous', newTrips[argMax(anomalyScores)]);
