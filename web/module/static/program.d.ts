// What `src/main.rs` exports to `tacit.js`.
import type { Camera, Gaze, Sample } from './tacit.d.ts';

export interface Program {
  cameras(): Promise<Camera[]>;
  Running: {
    start(
      base: string,
      camera: string | undefined,
      emit: (name: string, value: never) => void,
    ): Promise<{ stream(): MediaStream; free(): void }>;
  };
  Calibrated: new (document: object) => { gaze(sample: Sample): Gaze };
}
