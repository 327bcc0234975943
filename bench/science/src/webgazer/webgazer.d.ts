// The part of WebGazer that the benchmarks use.

type Point = { x: number; y: number };

export interface WebGazer {
  params: { camConstraints: MediaStreamConstraints };
  reg: {
    RidgeReg: new () => {
      addData(eyes: unknown, point: [number, number], type: 'click'): void;
      predict(eyes: unknown): Point | null;
    };
  };
  applyKalmanFilter(on: boolean): WebGazer;
  begin(): Promise<WebGazer>;
  getCurrentPrediction(): Promise<Point | null>;
  getTracker(): {
    getEyePatches(from: HTMLElement, canvas: HTMLCanvasElement, width: number, height: number): Promise<object | false | null>;
    getPositions(): number[][] | null;
  };
  pause(): WebGazer;
  recordScreenPosition(x: number, y: number, type: 'click'): WebGazer;
  saveDataAcrossSessions(on: boolean): WebGazer;
  showPredictionPoints(on: boolean): WebGazer;
  showVideoPreview(on: boolean): WebGazer;
}
