// The JSON that the player and the `mi collect` server exchange. Timestamps are seconds on the server's LSL clock.

/** One presentation of a clip, preceded by a gray screen. */
export interface PlannedTrial {
  clip: string;
  /** The text that is shown over the start of the clip. */
  cue: string;
  block: number;
  /** Whether the subject rests, until a key press, before this trial. */
  followsPause: boolean;
}

/** The response to `GET /session`. */
export interface SessionPlan {
  trials: PlannedTrial[];
  graySeconds: number;
  cueSeconds: number;
  nextTrialIndex: number;
}

/** The body of `POST /marker`: a screen was displayed, or a clip was interrupted. */
export interface MarkerRequest {
  kind: 'gray' | 'video' | 'pause' | 'interrupted';
  timestamp: number;
}

/** The body of `POST /trial`, sent when a clip has played to its end. */
export interface TrialReport {
  trialIndex: number;
  /** When the clip's first frame was displayed. */
  timestamp: number;
  /** When its last frame was displayed. */
  endTimestamp: number;
  droppedFrameCount: number;
  /** The largest delay of a frame relative to the first one and its own media time. */
  maxFrameDelaySeconds: number;
}

/** The response to `POST /trial`. */
export interface TrialResponse {
  /** False if the EEG was interrupted during the trial, which must then be repeated. */
  isAccepted: boolean;
}
