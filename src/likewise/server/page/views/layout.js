// Justified rows: each picture keeps its shape, and each row fills the width.
/** @param {Image} image */
export const shapeOf = (image) => image.width / image.height || 1;
/** @param {Image} image */
const ratioOf = (image) => Math.min(Math.max(shapeOf(image), 0.7), 2.5);

/** A frame for each image. A row depends on none after it, so more images move nothing above.
 * @param {Image[]} images @param {number} width */
export function justify(images, width) {
  const [height, gap, narrowest] = width < 700 ? [130, 3, 96] : [190, 6, 0];
  /** @type {Frame[]} */
  const frames = [];
  for (let top = 0; frames.length < images.length; top += frames.at(-1).height + gap) {
    /** @type {number[]} */
    const ratios = [];
    let fitted = Infinity;
    while (fitted > height * 1.2 && frames.length + ratios.length < images.length) {
      const longer = [...ratios, Math.max(ratioOf(images[frames.length + ratios.length]), narrowest / height)];
      const lower = (width - gap * ratios.length) / longer.reduce((sum, ratio) => sum + ratio);
      if (ratios.length && lower * Math.min(...longer) < narrowest) break; // a tile needs room for both its buttons
      ratios.push(longer.at(-1));
      fitted = lower;
    }
    const isLast = frames.length + ratios.length === images.length;
    const rowHeight = isLast ? Math.min(fitted, height * 1.2) : fitted;
    let left = 0;
    for (const ratio of ratios) {
      frames.push({ left, top, width: ratio * rowHeight, height: rowHeight });
      left += ratio * rowHeight + gap;
    }
  }
  return frames;
}

/** The place of the first frame that passes a test, which all later ones pass too.
 * @param {Frame[]} frames @param {(frame: Frame) => boolean} test */
export function firstThat(frames, test) {
  let [low, high] = [0, frames.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (test(frames[middle])) high = middle;
    else low = middle + 1;
  }
  return low;
}
