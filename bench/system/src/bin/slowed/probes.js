// @ts-check
// What the benchmark measures inside the page.
Object.assign(window, {
  /** @returns {Promise<number>} The milliseconds that a fixed sum takes in a worker. */
  timeWorker() {
    const work = () => {
      const start = performance.now();
      let sum = 0;
      for (let step = 0; step < 3e8; step++) sum += Math.sqrt(step);
      postMessage([performance.now() - start, sum]);
    };
    const worker = new Worker(URL.createObjectURL(new Blob([`(${work})()`])));
    return new Promise((resolve) => (worker.onmessage = ({ data }) => resolve(data[0])));
  },

  /**
   * Lays out a video as a study does. A click plays it in full screen.
   * @param {string} url
   */
  async addVideo(url) {
    const src = URL.createObjectURL(await (await fetch(url)).blob());
    const video = Object.assign(document.createElement("video"), { className: "stimulus", src });
    const scene = Object.assign(document.createElement("div"), { className: "scene black" });
    video.style.pointerEvents = "auto";
    video.onclick = () => document.documentElement.requestFullscreen().then(() => video.play());
    document.body.appendChild(scene).append(video);
  },

  /** @returns {Promise<number>} The share of the video's frames that were dropped, near its end. */
  async droppedShare() {
    for (;;) {
      const video = document.querySelector("video.stimulus");
      if (video instanceof HTMLVideoElement && video.duration - video.currentTime < 1.5) {
        const { droppedVideoFrames, totalVideoFrames } = video.getVideoPlaybackQuality();
        return droppedVideoFrames / totalVideoFrames;
      }
      await new Promise((resolve) => setTimeout(resolve, 200));
    }
  },
});
