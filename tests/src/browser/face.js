// @ts-check
// Gives the page a camera that films a drawn face. The face looks at the warm-up's firefly or at
// a target, wherever the page has really put it, and otherwise at `drawnFace.gaze`.

/**
 * @typedef {object} Ellipse
 * @property {number} x
 * @property {number} y
 * @property {number} radius_x
 * @property {number} radius_y
 * @property {number[]} colour
 * @property {number} softness
 * @property {number | null} inside
 */

/** @typedef {Ellipse[][][]} Poses The face's ellipses by row and column of a grid on the screen. */

(() => {
  const FRAME_MS = 1000 / 30;
  /** The frames take so many pictures of a sensor's noise in turn. */
  const NOISES = 7;
  const SHAPE = /** @type {const} */ (["x", "y", "radius_x", "radius_y"]);

  const drawnFace = {
    /** In fractions of the screen. */
    gaze: [0.5, 0.5],
    present: true,
    /** Whether it follows the firefly. */
    attentive: true,
    /** The camera then repeats one picture. */
    frozen: false,
    /** The warm-up's sky lights the face this much later, if this is set. */
    lightLagMs: NaN,
    /** @type {MediaStreamTrack[]} */
    tracks: [],
    install,
  };
  Object.assign(window, { drawnFace });

  /**
   * @param {Poses} poses
   * @param {number} width
   * @param {number} height
   */
  function install(poses, width, height) {
    const moves = poses[0][0].findIndex((ellipse, index) =>
      poses.flat().some((pose) => SHAPE.some((key) => pose[index][key] !== ellipse[key])),
    );
    const heads = Array.from({ length: NOISES }, () => {
      const head = brush(width, height);
      paint(head, poses[0][0].slice(0, moves), 0);
      addNoise(head);
      return head.canvas;
    });
    /** @type {{ timeMs: number, day: number }[]} */
    const skies = [];
    new MutationObserver(() => {
      const sky = /** @type {HTMLElement | null} */ (document.querySelector(".sky"));
      const day = Number(sky?.style.getPropertyValue("--day") ?? 0);
      if (skies.at(-1)?.day !== day) skies.push({ timeMs: performance.now(), day });
    }).observe(document.body, { subtree: true, attributeFilter: ["style"] });

    navigator.mediaDevices.getUserMedia = async () => {
      const film = brush(width, height);
      const stream = film.canvas.captureStream();
      const [track] = stream.getVideoTracks();
      drawnFace.tracks.push(track);
      let frame = 0;
      const timer = setInterval(() => {
        if (track.readyState === "ended") {
          clearInterval(timer);
        } else if (drawnFace.frozen) {
          film.drawImage(film.canvas, 0, 0);
        } else if (drawnFace.present) {
          film.drawImage(heads[frame++ % NOISES], 0, 0);
          paint(film, blend(poses, gaze()), moves);
          const shownMs = performance.now() - drawnFace.lightLagMs;
          const sky = skies.findLast(({ timeMs }) => timeMs <= shownMs);
          if (sky) {
            film.fillStyle = `rgb(0 0 0 / ${0.15 * (1 - sky.day)})`;
            film.fillRect(0, 0, width, height);
          }
        } else {
          film.fillStyle = "#999";
          film.fillRect(0, 0, width, height);
        }
      }, FRAME_MS);
      return stream;
    };
  }

  /**
   * @param {number} width
   * @param {number} height
   */
  function brush(width, height) {
    const canvas = Object.assign(document.createElement("canvas"), { width, height });
    return /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  }

  /** @param {CanvasRenderingContext2D} context */
  function addNoise(context) {
    const picture = context.getImageData(0, 0, context.canvas.width, context.canvas.height);
    for (let index = 1; index < picture.data.length; index += 4) {
      picture.data[index] += 3 * (Math.random() - 0.5);
    }
    context.putImageData(picture, 0, 0);
  }

  function gaze() {
    const box = document.querySelector(".firefly, .target")?.getBoundingClientRect();
    if (!box?.width || !drawnFace.attentive) return drawnFace.gaze;
    return [(box.x + box.width / 2) / innerWidth, (box.y + box.height / 2) / innerHeight];
  }

  /**
   * @param {Poses} poses
   * @param {number[]} point
   */
  function blend(poses, point) {
    const cells = poses.length - 1;
    const [column, row] = point.map((share) => Math.min(Math.floor(share * cells), cells - 1));
    /** @type {(from: Ellipse[], to: Ellipse[], share: number) => Ellipse[]} */
    const mix = (from, to, share) =>
      from.map((ellipse, index) => {
        const mixed = { ...ellipse };
        for (const key of SHAPE) mixed[key] += (to[index][key] - ellipse[key]) * share;
        return mixed;
      });
    const [upper, lower] = [poses[row], poses[row + 1]].map((line) =>
      mix(line[column], line[column + 1], point[0] * cells - column),
    );
    return mix(upper, lower, point[1] * cells - row);
  }

  /**
   * @param {CanvasRenderingContext2D} context
   * @param {Ellipse[]} ellipses
   * @param {number} first
   */
  function paint(context, ellipses, first) {
    for (const { x, y, radius_x, radius_y, colour, softness, inside } of ellipses.slice(first)) {
      context.save();
      if (inside !== null) {
        const mask = ellipses[inside];
        context.beginPath();
        context.ellipse(mask.x, mask.y, mask.radius_x, mask.radius_y, 0, 0, 2 * Math.PI);
        context.clip();
      }
      context.transform(radius_x, 0, 0, radius_y, x, y);
      const shade = context.createRadialGradient(0, 0, 0, 0, 0, 1);
      shade.addColorStop(1 - softness, `rgb(${colour.join(" ")})`);
      shade.addColorStop(1, `rgb(${colour.join(" ")} / 0)`);
      context.fillStyle = shade;
      context.fillRect(-1, -1, 2, 2);
      context.restore();
    }
  }
})();
