import { childSeed, Random } from '@mi/core';
import { SCENE_SECONDS, type TunnelScene } from './scenes';

// Lengths are meters: x to the left of the center line, y up from the camera, z along the tunnel.
const FLOOR_Y = -1.4;
const ROOF_Y = 1.7;
const MAX_VIEW_SLOPE = 0.7;
const MAX_DEPTH = 40;
const RAY_MARCH_STEP = 0.25;
/** The maneuver starts at z = 0, as the bend does. The obstacle lies this far beyond. */
const OBSTACLE_Z = 3;
const BEND_LENGTH = 9;
const OBSTACLE_WIDTH = 1.2;
const OBSTACLE_TOP_Y = FLOOR_Y + 1.3;

const LAMP_POWER = 70;
const ROCK_ALBEDO = 0.3;
const OBSTACLE_ALBEDO = 0.3;
/** The distance between the steel support arches, in meters. */
const ARCH_SPACING = 1.5;
const ARCH_WIDTH = 0.3;
const ARCH_ALBEDO_FACTOR = 2.2;
const TINT = [255, 232, 190];
const TEXTURE_SIZE = 64;
const NOISE_TABLE_LENGTH = 4096;

/** Where the rays of one image column meet a wall and the obstacle, as depths in front of the camera. */
interface Column {
  slope: number;
  wallDepth: number;
  /** The cosine between the ray and the wall's normal. */
  incidenceCosine: number;
  obstacleDepth: number;
}

/** A pinhole camera between the headlamps of a vehicle that drives through a scene. */
export class Camera {
  readonly #scene: TunnelScene;
  readonly #size: number;
  readonly #rockTexture: Float32Array;
  readonly #noiseTable: Float32Array;
  readonly #swayPhase: number;

  constructor(scene: TunnelScene, size: number) {
    const random = new Random(scene.seed);
    this.#scene = scene;
    this.#size = size;
    this.#swayPhase = random.uniform(0, 2 * Math.PI);
    this.#rockTexture = Float32Array.from({ length: TEXTURE_SIZE ** 2 }, () => random.uniform(0.55, 1.45));
    this.#noiseTable = Float32Array.from({ length: NOISE_TABLE_LENGTH }, () => random.normal());
  }

  /** Draws the view at `time` into `pixels`, which is [size, size, 3]. */
  renderFrame(time: number, pixels: Uint8ClampedArray): void {
    const { lamp, dust, speed, seed } = this.#scene;
    const size = this.#size;
    const z = speed * (time - SCENE_SECONDS);
    const x = 0.2 * Math.sin(0.9 * time + this.#swayPhase);
    const yaw = 0.04 * Math.cos(0.9 * time + this.#swayPhase);
    const pitch = 0.012 * Math.sin(11 * time + 3 * this.#swayPhase);
    const noise = new Random(childSeed(seed, Math.round(1000 * time)));
    const computeViewSlope = (index: number) => MAX_VIEW_SLOPE * (1 - (2 * index + 1) / size);

    for (let columnIndex = 0; columnIndex < size; columnIndex++) {
      const column = this.#castColumn(x, z, computeViewSlope(columnIndex) + yaw);
      const noiseOffset = noise.integer(NOISE_TABLE_LENGTH - size);
      for (let rowIndex = 0; rowIndex < size; rowIndex++) {
        const verticalSlope = computeViewSlope(rowIndex) + pitch;
        const planeDepth = Math.abs((verticalSlope < 0 ? FLOOR_Y : ROOF_Y) / verticalSlope);
        let depth = Math.min(column.wallDepth, planeDepth);
        const isOnArch =
          Math.abs((z + depth) % ARCH_SPACING) < ARCH_WIDTH &&
          (verticalSlope > 0 || column.wallDepth < planeDepth);
        const albedo = isOnArch ? ARCH_ALBEDO_FACTOR * ROCK_ALBEDO : ROCK_ALBEDO;
        let reflectance: number;
        if (column.obstacleDepth < depth && verticalSlope * column.obstacleDepth < OBSTACLE_TOP_Y) {
          depth = column.obstacleDepth;
          reflectance =
            OBSTACLE_ALBEDO * this.#sampleTexture(x + column.slope * depth, verticalSlope * depth);
        } else if (planeDepth < column.wallDepth) {
          reflectance =
            albedo *
            (0.15 + Math.abs(verticalSlope)) *
            this.#sampleTexture(x + column.slope * depth, z + depth);
        } else {
          reflectance =
            albedo * (0.15 + column.incidenceCosine) * this.#sampleTexture(verticalSlope * depth, z + depth);
        }

        const offAxis = computeViewSlope(columnIndex) ** 2 + (computeViewSlope(rowIndex) + 0.1) ** 2;
        const beam = lamp / (1 + 3 * offAxis) ** 2;
        const transmitted = Math.exp(-2 * dust * depth);
        const backscatter = 0.15 * dust * (1 - transmitted);
        const light =
          beam * ((LAMP_POWER * reflectance * transmitted) / (4 + 0.5 * depth * depth) + backscatter);
        // The square root is the camera's gamma; after it, shot noise is about equal at all levels.
        const level = Math.sqrt(light) + 0.025 * this.#noiseTable[noiseOffset + rowIndex];
        const pixelOffset = 3 * (rowIndex * size + columnIndex);
        for (let color = 0; color < 3; color++) pixels[pixelOffset + color] = TINT[color] * level;
      }
    }
  }

  /** The center line: straight, then a parabola through the bend, then straight in the new direction. */
  #computeCenterLine(z: number): number {
    const curvature = (this.#scene.bend * Math.PI) / 180 / BEND_LENGTH;
    const distancePastStart = Math.max(z, 0);
    const distanceInBend = Math.min(distancePastStart, BEND_LENGTH);
    return curvature * distanceInBend * (distancePastStart - distanceInBend / 2);
  }

  #castColumn(x: number, z: number, slope: number): Column {
    const { halfWidth, clearance, obstacleSide } = this.#scene;
    const computeLateralOffset = (depth: number) => x + slope * depth - this.#computeCenterLine(z + depth);

    let wallDepth = RAY_MARCH_STEP;
    while (wallDepth < MAX_DEPTH && Math.abs(computeLateralOffset(wallDepth)) < halfWidth)
      wallDepth += RAY_MARCH_STEP;
    const lateralSlope =
      Math.abs(computeLateralOffset(wallDepth) - computeLateralOffset(wallDepth - RAY_MARCH_STEP)) /
      RAY_MARCH_STEP;
    if (wallDepth < MAX_DEPTH)
      wallDepth -= (Math.abs(computeLateralOffset(wallDepth)) - halfWidth) / lateralSlope;

    const obstacleDepth = OBSTACLE_Z - z;
    const distancePastEdge = obstacleSide * computeLateralOffset(obstacleDepth) - (clearance ?? Infinity);
    const hitsObstacle = distancePastEdge > 0 && distancePastEdge < OBSTACLE_WIDTH;
    return {
      slope,
      wallDepth,
      incidenceCosine: lateralSlope / Math.hypot(1, lateralSlope),
      obstacleDepth: hitsObstacle ? obstacleDepth : Infinity,
    };
  }

  /** Bilinear value noise with cells of a third of a meter. */
  #sampleTexture(u: number, v: number): number {
    const [row, column] = [Math.floor(3 * u), Math.floor(3 * v)];
    const [rowFraction, columnFraction] = [3 * u - row, 3 * v - column];
    const upperValue =
      (1 - columnFraction) * this.#getTexel(row, column) + columnFraction * this.#getTexel(row, column + 1);
    const lowerValue =
      (1 - columnFraction) * this.#getTexel(row + 1, column) +
      columnFraction * this.#getTexel(row + 1, column + 1);
    return upperValue + rowFraction * (lowerValue - upperValue);
  }

  #getTexel(row: number, column: number): number {
    return this.#rockTexture[(row & (TEXTURE_SIZE - 1)) * TEXTURE_SIZE + (column & (TEXTURE_SIZE - 1))];
  }
}
