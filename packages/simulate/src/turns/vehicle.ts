export const DEGREES_PER_RADIAN = 180 / Math.PI;

/** The speeds in m/s, and the time step in seconds, within which the model is stable. */
export const MIN_SPEED = 3;
export const MAX_SPEED = 40;
export const MAX_STEP_SECONDS = 0.02;
/** The acceleration toward a new target speed, in m/s^2. */
export const APPROACH_ACCELERATION = 1.5;

/** Standard deviations, in the order of SIGNAL_NAMES. */
export const SENSOR_NOISE = [0.1, 1.5, 0.15, 0.03, 0.2, 0.08];

const GRAVITY = 9.81;

// A mid-size sedan, in SI units. Stiffness is per axle and per radian of slip.
const MASS = 1500;
const YAW_INERTIA = 2500;
const FRONT_AXLE_DISTANCE = 1.2;
const REAR_AXLE_DISTANCE = 1.5;
const WHEELBASE = FRONT_AXLE_DISTANCE + REAR_AXLE_DISTANCE;
const FRONT_STIFFNESS = 95_000;
const REAR_STIFFNESS = 105_000;
const FRICTION = 1.1;
const STEERING_RATIO = 16;
const UNDERSTEER_GRADIENT =
  (MASS / WHEELBASE) * (REAR_AXLE_DISTANCE / FRONT_STIFFNESS - FRONT_AXLE_DISTANCE / REAR_STIFFNESS);

/** The state of a bicycle model, in radians, meters and seconds. Left is positive. */
export interface Vehicle {
  speed: number;
  lateralSpeed: number;
  yawRate: number;
  lateralAcceleration: number;
  frontForce: number;
  wheelAngle: number;
  wheelRate: number;
}

/** Creates the state of straight driving at `speed` m/s. */
export function createVehicle(speed: number): Vehicle {
  return {
    speed,
    lateralSpeed: 0,
    yawRate: 0,
    lateralAcceleration: 0,
    frontForce: 0,
    wheelAngle: 0,
    wheelRate: 0,
  };
}

function computeTireForce(slip: number, stiffness: number, loadFraction: number): number {
  const maxForce = FRICTION * MASS * GRAVITY * loadFraction;
  return maxForce * Math.tanh((stiffness * slip) / maxForce);
}

/** Advances the lateral and yaw motion by `stepSeconds`. */
export function advanceVehicle(vehicle: Vehicle, stepSeconds: number): void {
  const { speed, lateralSpeed, yawRate, wheelAngle } = vehicle;
  const frontSlip = wheelAngle / STEERING_RATIO - (lateralSpeed + FRONT_AXLE_DISTANCE * yawRate) / speed;
  const rearSlip = (REAR_AXLE_DISTANCE * yawRate - lateralSpeed) / speed;
  const frontForce = computeTireForce(frontSlip, FRONT_STIFFNESS, REAR_AXLE_DISTANCE / WHEELBASE);
  const rearForce = computeTireForce(rearSlip, REAR_STIFFNESS, FRONT_AXLE_DISTANCE / WHEELBASE);
  vehicle.frontForce = frontForce;
  vehicle.lateralAcceleration = (frontForce + rearForce) / MASS;
  vehicle.lateralSpeed += stepSeconds * (vehicle.lateralAcceleration - speed * yawRate);
  vehicle.yawRate +=
    (stepSeconds * (FRONT_AXLE_DISTANCE * frontForce - REAR_AXLE_DISTANCE * rearForce)) / YAW_INERTIA;
}

/** The steering wheel angle that holds `curvature` at `speed` while the tires are linear. */
export function computeSteadyWheelAngle(curvature: number, speed: number): number {
  return STEERING_RATIO * curvature * (WHEELBASE + UNDERSTEER_GRADIENT * speed ** 2);
}

/** The steering wheel torque: the aligning moment after power assistance, damping and friction. */
function computeSteeringTorque({ frontForce, wheelRate }: Vehicle): number {
  const aligningTorque = 2.2 * Math.asinh(frontForce / 1200);
  return aligningTorque + 0.25 * wheelRate + 0.4 * Math.tanh(wheelRate / 0.2);
}

/** Returns the noise-free signals, in the order and units of SIGNAL_NAMES. */
export function computeSignals(vehicle: Vehicle): number[] {
  const { wheelAngle, wheelRate, speed, yawRate, lateralAcceleration } = vehicle;
  const torque = computeSteeringTorque(vehicle);
  return [
    wheelAngle * DEGREES_PER_RADIAN,
    wheelRate * DEGREES_PER_RADIAN,
    torque,
    speed,
    yawRate * DEGREES_PER_RADIAN,
    lateralAcceleration,
  ];
}
