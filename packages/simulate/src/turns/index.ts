export { type Controls, SimulatedCar } from './car';
export { type SimulateTurnsOptions, simulateTurns } from './protocol';
export { type RouteLeg, type RouteOptions, type SimulatedDrive, simulateRoute } from './route';
