// A video in the viewer. One that this browser cannot play is converted, a stretch at a time.
import { at, path, request } from "../api.js";
import { button, element, frameUrl } from "../dom.js";
import { clock } from "../formatting.js";

const JUMP = 15;

/** @param {Photo} photo */
export function player(photo) {
  const properties = { poster: frameUrl(photo, "previews"), controls: true, autoplay: true, muted: true, playsInline: true };
  const video = element("video", { src: path`/api/v1/videos/${photo.id}#t=${photo.time ?? 0}`, ...properties });
  const bar = element("p", { className: "converted", role: "status", hidden: true });
  // A browser that knows only the sound's codec plays on, with no picture and no error.
  video.onloadedmetadata = () => video.videoWidth || convert(photo, video, bar);
  video.onerror = () => convert(photo, video, bar);
  return [video, bar];
}

/** @param {Photo} photo @param {HTMLVideoElement} video @param {HTMLElement} bar */
function convert(photo, video, bar) {
  const fetched = new Map();
  const words = element("span");
  let start = 0;

  /** @param {number} from */
  function stretch(from) {
    if (!fetched.has(from)) fetched.set(from, request("GET", at("stretches/{image}", { image: photo.id }), { start: from }).then((answer) => answer.blob()).catch((error) => error));
    for (const old of [...fetched.keys()].slice(0, -3)) fetched.delete(old);
    return fetched.get(from);
  }

  /** @param {number} from */
  async function play(from, isFirst = false) {
    const before = start;
    [start, words.textContent] = [from, "Converting for this browser…"];
    const made = await stretch(from);
    if (start !== from || !video.isConnected) return;
    if (made instanceof Error) {
      fetched.delete(from);
      [start, words.textContent] = [before, made.status === 400 && !isFirst ? "That is the end." : `It cannot be played. ${made.message}`];
      return;
    }
    URL.revokeObjectURL(video.src);
    video.src = URL.createObjectURL(made);
    words.textContent = `Converted, from ${clock(from)}`;
  }

  const next = () => +(start + video.duration).toFixed(2);
  /** @param {number} by */
  const jump = (by) => () => play(Math.max(Math.round(start + video.currentTime + by), 0));
  video.onloadedmetadata = () => stretch(next());
  video.onended = () => play(next());
  video.onerror = () => (words.textContent = "This browser cannot play it.");
  video.pause();
  bar.append(button(`−${JUMP} s`, jump(-JUMP)), words, button(`+${JUMP} s`, jump(JUMP)));
  bar.hidden = false;
  play(photo.time ?? 0, true);
}
