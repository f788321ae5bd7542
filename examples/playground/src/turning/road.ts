import type { DriveSample } from '@mi/core';
import { getLabelColor } from '../page/displays';
import type { RecognizedSample } from './worker';

const PIXELS_PER_METER = 3.5;
const GRID_METERS = 10;

interface Pose {
  x: number;
  y: number;
  heading: number;
}

/** Returns the yaw rate in rad/s, from the lateral acceleration if it is not measured. */
function getYawRate({ speed = 0, yawRate, lateralAcceleration = 0 }: DriveSample): number {
  return yawRate === undefined ? lateralAcceleration / Math.max(speed, 1) : (yawRate * Math.PI) / 180;
}

function advancePose({ x, y, heading }: Pose, sample: DriveSample, seconds: number): Pose {
  const newHeading = heading + (getYawRate(sample) || 0) * seconds;
  const meters = (sample.speed || 0) * seconds;
  return { x: x + meters * Math.cos(newHeading), y: y + meters * Math.sin(newHeading), heading: newHeading };
}

/** The car from above, pointing up, with its path colored by the intention at the time. */
export class Road {
  #pose: Pose = { x: 0, y: 0, heading: 0 };
  #time = 0;

  constructor(readonly canvas: HTMLCanvasElement) {}

  draw(samples: RecognizedSample[]): void {
    const { canvas } = this;
    const { clientWidth: width, clientHeight: height } = canvas;
    canvas.width = width * devicePixelRatio;
    canvas.height = height * devicePixelRatio;
    const context = canvas.getContext('2d') as CanvasRenderingContext2D;
    context.scale(devicePixelRatio, devicePixelRatio);
    context.translate(width / 2, height / 3);

    const { sample, decision } = samples[samples.length - 1];
    if (sample.speed === undefined || (sample.yawRate ?? sample.lateralAcceleration) === undefined) {
      Object.assign(context, { fillStyle: 'white', font: '14px system-ui', textAlign: 'center' });
      context.fillText('The path needs speed and yaw rate.', 0, 40, width - 16);
      return;
    }
    this.#pose = advancePose(this.#pose, sample, decision.time - this.#time);
    this.#time = decision.time;

    context.scale(PIXELS_PER_METER, -PIXELS_PER_METER);
    context.save();
    context.rotate(Math.PI / 2 - this.#pose.heading);
    context.translate(-this.#pose.x, -this.#pose.y);
    this.#drawGround(context, Math.hypot(width, height) / PIXELS_PER_METER / 1.5);
    this.#drawPath(context, samples);
    context.restore();

    context.fillStyle = 'white';
    context.beginPath();
    context.roundRect(-1.8, -3, 3.6, 7.5, 1.2);
    context.fill();
    context.fillStyle = '#344155';
    context.fillRect(-1.3, 1, 2.6, 1.5);
  }

  #drawGround(context: CanvasRenderingContext2D, radius: number): void {
    const radiusInCells = Math.ceil(radius / GRID_METERS);
    const [x, y] = [this.#pose.x, this.#pose.y].map((meters) => Math.round(meters / GRID_METERS));
    context.fillStyle = '#344155';
    for (let column = x - radiusInCells; column <= x + radiusInCells; column++) {
      for (let row = y - radiusInCells; row <= y + radiusInCells; row++)
        context.fillRect(column * GRID_METERS, row * GRID_METERS, 0.7, 0.7);
    }
  }

  // The path is integrated backward from the current pose, so that earlier poses need not be stored.
  #drawPath(context: CanvasRenderingContext2D, samples: RecognizedSample[]): void {
    Object.assign(context, { lineWidth: 2.4, lineCap: 'round' });
    let pose = this.#pose;
    for (let index = samples.length - 1; index > 0; index--) {
      const { sample, decision } = samples[index];
      context.strokeStyle = getLabelColor(decision.intention);
      context.beginPath();
      context.moveTo(pose.x, pose.y);
      pose = advancePose(pose, sample, samples[index - 1].decision.time - decision.time);
      context.lineTo(pose.x, pose.y);
      context.stroke();
    }
  }
}
