import type { Position } from '@mi/core';

/** Converts degrees from the vertex, degrees from the nose toward the right ear, and a radius to a position. */
export function toHeadPosition(polarDegrees: number, azimuthDegrees: number, radius = 1): Position {
  const [polar, azimuth] = [polarDegrees, azimuthDegrees].map((degrees) => (degrees * Math.PI) / 180);
  const horizontalRadius = radius * Math.sin(polar);
  return [
    horizontalRadius * Math.sin(azimuth),
    horizontalRadius * Math.cos(azimuth),
    radius * Math.cos(polar),
  ];
}

/** The paper's sixteen electrodes, on a spherical head. */
const ELECTRODES: Record<string, [polarDegrees: number, azimuthDegrees: number]> = {
  O1: [90, -162],
  O2: [90, 162],
  P7: [90, -126],
  P3: [60, -141],
  Pz: [45, 180],
  P4: [60, 141],
  P8: [90, 126],
  C3: [45, -90],
  Cz: [0, 0],
  C4: [45, 90],
  F7: [90, -54],
  F3: [60, -39],
  Fz: [45, 0],
  F4: [60, 39],
  F8: [90, 54],
  Fpz: [90, 0],
};

export const CHANNELS = /* @__PURE__ */ Object.keys(ELECTRODES);

/**
 * Returns each electrode's potential for a dipole in a uniform conductor, referenced to the right earlobe.
 * The largest gain is 1.
 */
export function computeDipoleGains(position: Position, direction: Position = position): number[] {
  const computePotential = (electrode: Position) => {
    const offset = electrode.map((coordinate, axis) => coordinate - position[axis]);
    return (
      offset.reduce((total, component, axis) => total + component * direction[axis], 0) /
      Math.hypot(...offset) ** 3
    );
  };
  const referencePotential = computePotential(toHeadPosition(120, 90));
  const gains = Object.values(ELECTRODES).map(
    (angles) => computePotential(toHeadPosition(...angles)) - referencePotential,
  );
  const maxGain = Math.max(...gains.map(Math.abs));
  return gains.map((gain) => gain / maxGain);
}
