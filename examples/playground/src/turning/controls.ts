import { clamp } from '@mi/core';
import type { Controls } from '@mi/simulate';
import { Slider } from '../page/elements';

// In degrees and deg/s at the steering wheel. At 30 km/h, these are a normal and a sharp turn of the simulated driver.
const NORMAL_KEY_STEERING = { angle: 70, rate: 45 };
const SHARP_KEY_STEERING = { angle: 180, rate: 180 };
const CENTERING = { angle: 0, rate: 45 };

// A shorter horizontal movement is a tap, or the start of a vertical scroll.
const MIN_DRAG_PIXELS = 8;
const KILOMETERS_PER_HOUR_PER_MPS = 3.6;
const KEY_DIRECTIONS: Record<string, number> = { ArrowLeft: -1, ArrowRight: 1 };
const KEY_SPEED_CHANGES: Record<string, number> = { ArrowUp: 1, ArrowDown: -1 };

function formatAngle(angle: number): string {
  return angle === 0 ? '0°' : `${Math.abs(angle)}° ${angle < 0 ? 'left' : 'right'}`;
}

/** The steering and speed sliders. Dragging on the road and the arrow keys also change them. */
export class DrivingControls {
  readonly #steering = new Slider('#steering', formatAngle);
  readonly #speed = new Slider('#speed', (speed) => `${speed} km/h`);
  readonly #maxAngle = Number(this.#steering.input.max);
  /** The steering angle in degrees, with right positive as on the screen. The slider displays it rounded. */
  #angle = 0;
  /** The held steering keys, in the order in which they were pressed. The last one sets the direction. */
  readonly #heldKeys = new Set<string>();
  #isShiftHeld = false;
  /** Whether the pointer or the slider holds the wheel, so that it does not center. */
  #isAngleHeld = false;
  #isEnabled = false;

  /** @param requestDriving Called on a steering input. It returns whether the input should steer the car. */
  constructor(road: HTMLElement, requestDriving: () => boolean) {
    this.#listenToPointer(road, requestDriving);
    this.#listenToKeys(requestDriving);
    this.#steering.input.addEventListener('input', () => {
      requestDriving();
      this.#angle = this.#steering.value;
      this.#isAngleHeld = true;
    });
  }

  set isEnabled(isEnabled: boolean) {
    this.#isEnabled = isEnabled;
    for (const slider of [this.#steering, this.#speed]) slider.hidden = !isEnabled;
  }

  centerSteering(): void {
    this.#angle = 0;
    this.#isAngleHeld = false;
  }

  /** Updates the steering angle for a time step of `seconds`, and returns the controls for the car. */
  updateSteering(seconds: number): Controls {
    if (!this.#isAngleHeld) {
      const direction = KEY_DIRECTIONS[[...this.#heldKeys].at(-1) ?? ''] ?? 0;
      const { angle, rate } =
        direction === 0 ? CENTERING : this.#isShiftHeld ? SHARP_KEY_STEERING : NORMAL_KEY_STEERING;
      this.#angle += clamp(direction * angle - this.#angle, -rate * seconds, rate * seconds);
    }
    this.#steering.value = this.#angle;
    return { steeringAngle: -this.#angle, speed: this.#speed.value / KILOMETERS_PER_HOUR_PER_MPS };
  }

  #listenToPointer(road: HTMLElement, requestDriving: () => boolean): void {
    let drag: { startX: number; startY: number; startAngle: number; isSteering: boolean } | undefined;
    road.addEventListener('pointerdown', ({ pointerId, clientX, clientY }) => {
      road.setPointerCapture(pointerId);
      drag = { startX: clientX, startY: clientY, startAngle: this.#angle, isSteering: false };
    });
    road.addEventListener('pointermove', ({ clientX, clientY }) => {
      if (drag === undefined) return;
      const distance = clientX - drag.startX;
      drag.isSteering ||=
        Math.abs(distance) > Math.max(MIN_DRAG_PIXELS, Math.abs(clientY - drag.startY)) && requestDriving();
      if (!drag.isSteering) return;
      this.#isAngleHeld = true;
      this.#angle = clamp(
        drag.startAngle + (2 * this.#maxAngle * distance) / road.clientWidth,
        -this.#maxAngle,
        this.#maxAngle,
      );
    });
    road.addEventListener('lostpointercapture', () => {
      drag = undefined;
      this.#isAngleHeld = false;
    });
  }

  #listenToKeys(requestDriving: () => boolean): void {
    document.addEventListener('keydown', (event) => {
      const { key, target } = event;
      this.#isShiftHeld = event.shiftKey;
      const isForOtherControl = (target as Element).matches('select, input:not([type="file"])');
      if (isForOtherControl || event.altKey || event.metaKey || event.ctrlKey) return;
      const isSteeringKey = key in KEY_DIRECTIONS;
      if (!(isSteeringKey || (key in KEY_SPEED_CHANGES && this.#isEnabled)) || !requestDriving()) return;
      event.preventDefault();
      if (isSteeringKey) {
        this.#heldKeys.add(key);
        this.#isAngleHeld = false;
      } else this.#speed.value += KEY_SPEED_CHANGES[key];
    });
    document.addEventListener('keyup', ({ key, shiftKey }) => {
      this.#isShiftHeld = shiftKey;
      this.#heldKeys.delete(key);
    });
    // A window without focus receives no keyup event.
    addEventListener('blur', () => this.#heldKeys.clear());
  }
}
