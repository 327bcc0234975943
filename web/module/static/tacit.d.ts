/** Why a camera frame has no features. */
export type Gap =
  | 'no_face'
  | 'blink'
  | 'eyes_hidden'
  | 'too_far'
  | 'too_dark'
  | 'dropped'
  | 'hidden'
  | 'unreadable'
  | 'other_face'
  | 'frozen_camera'
  | 'eye_covered';

/** The one thing that would help most. Left and right are the person's own. */
export type Advice =
  | 'good'
  | 'no_face'
  | 'more_light'
  | 'backlit'
  | 'move_closer'
  | 'move_back'
  | 'move_left'
  | 'move_right'
  | 'move_up'
  | 'move_down';

/** From midway between an eye's corners, in units of their distance. */
export interface EyePoint {
  x: number;
  y: number;
}

export interface Eye {
  iris: EyePoint;
  lids: EyePoint[];
  openness: number;
  /** A coarse grey picture of the eye, row by row. It is personal data. */
  grid: number[][];
}

/** Where an eye seems to look, before any calibration. */
export interface EyeEstimate {
  /** From the line between the eye and the camera: towards the image's right, then down. */
  angles_rad: [number, number];
  deviation_rad: [number, number];
  /** The probability that an open eye is there. */
  presence: number;
  embedding: number[];
}

export interface Features {
  head: {
    /** Millimetres from the camera. */
    position: { x: number; y: number; z: number };
    yaw_rad: number;
    pitch_rad: number;
    roll_rad: number;
  };
  eyes: [Eye, Eye];
  confidence: number;
  /** One for each of `eyes`. */
  estimates: [EyeEstimate, EyeEstimate];
}

/** One camera frame's outcome, as the REST API takes it. */
export interface Sample {
  /** On the clock of `performance.now()`. */
  time_ms: number;
  reading: { webcam: Features } | { gap: Gap };
}

/** `x` and `y` are in the pixels of the calibration's screen, from its top left corner. */
export type Gaze =
  | { status: 'ok' | 'off_screen'; x: number; y: number }
  | { status: Gap | 'uncalibrated'; x?: undefined; y?: undefined };

/** Its `message` says what the person can do. */
export interface TrackerError extends Error {
  name:
    | 'insecure_page'
    | 'unsupported'
    | 'camera_refused'
    | 'no_camera'
    | 'camera_busy'
    | 'camera_lost'
    | 'download'
    | 'model';
}

export interface Camera {
  id: string;
  label: string;
}

export interface Options {
  /** A camera's id; by default the browser chooses. */
  camera?: string;
  /** Called once for each camera frame, at increasing times. */
  onSample: (sample: Sample) => void;
  /** Called when the advice changes. */
  onAdvice?: (advice: Advice) => void;
  /** The download, from 0 to 1. */
  onProgress?: (fraction: number) => void;
  /** Tracking has failed after it started, and the camera is off. */
  onError?: (error: TrackerError) => void;
}

export interface Tracker {
  /** For a preview. */
  stream: MediaStream;
  /** Switches the camera off. */
  stop(): void;
}

/** Downloads the tracker, asks for the camera and starts. Rejects with a {@link TrackerError}. */
export function startTracker(options: Options): Promise<Tracker>;

/** Browsers give labels only once a camera has been allowed. */
export function listCameras(): Promise<Camera[]>;

/**
 * Turns a calibration document of the REST API into a function from samples to gaze. Rejects with
 * an error named `invalid_calibration`.
 */
export function loadCalibration(document: object): Promise<(sample: Sample) => Gaze>;
