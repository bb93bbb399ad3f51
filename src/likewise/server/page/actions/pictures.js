// The server keeps only the vector of an upload or a box. This browser keeps a small picture of it.
const KEY = "likewise-pictures";
const [KEPT, SIDE] = [12, 480];

const all = () => JSON.parse(localStorage.getItem(KEY) ?? "[]");
/** @param {number[]} vector */
const keyOf = (vector) => vector.slice(0, 8).map(Math.fround).join();

/** @param {number[]} vector */
export const pictureOf = (vector) => new Map(all()).get(keyOf(vector));
export const forgetPictures = () => localStorage.removeItem(KEY);

/** @param {number[]} vector @param {HTMLCanvasElement} canvas */
export function keepPicture(vector, canvas) {
  const entry = [keyOf(vector), canvas.toDataURL("image/jpeg", 0.7)];
  localStorage.setItem(KEY, JSON.stringify([...all(), entry].slice(-KEPT)));
}

/** A box of an image element or a bitmap, on a small canvas. @param {HTMLImageElement | ImageBitmap} source */
export function cut(source, [x0, y0, x1, y1] = [0, 0, 1, 1]) {
  const [width, height] = "naturalWidth" in source ? [source.naturalWidth, source.naturalHeight] : [source.width, source.height];
  const size = [(x1 - x0) * width, (y1 - y0) * height];
  const [w, h] = size.map((side) => Math.ceil(side * Math.min(SIDE / Math.max(...size), 1)) || 1);
  const canvas = Object.assign(document.createElement("canvas"), { width: w, height: h });
  if (width) canvas.getContext("2d").drawImage(source, x0 * width, y0 * height, size[0], size[1], 0, 0, w, h);
  return canvas;
}
