// Numbers as text, and round numbers for axes.

/**
 * @param {number} value
 * @param {number} step
 * @param {string[]} units
 * @param {number} digits
 */
function formatScaled(value, step, units, digits) {
  const rounded = (/** @type {number} */ power) => Number((value / step ** power).toPrecision(digits));
  let power = 0;
  while (power + 1 < units.length && Math.abs(rounded(power)) >= 1000) power += 1;
  return value === 0 ? "0" : `${rounded(power)}${units[power]}`;
}

/** @type {(nanoseconds: number, digits?: number) => string} */
const formatTime = (nanoseconds, digits = 3) => formatScaled(nanoseconds, 1000, [" ns", " µs", " ms", " s"], digits);
/** @type {(bytes: number) => string} */
const formatSize = (bytes) => formatScaled(bytes, 1024, [" B", " KiB", " MiB", " GiB"], 3);
/** @type {(hertz: number) => string} */
const formatRate = (hertz) => formatScaled(hertz, 1000, [" Hz", " kHz", " MHz"], 3);
/** @type {(perSecond: number, digits?: number) => string} */
const formatThroughput = (perSecond, digits = 3) => formatScaled(perSecond, 1000, ["/s", "k/s", "M/s", "G/s"], digits);
/** @type {(count: number) => string} */
const formatCount = (count) => count.toLocaleString("en-US");

/**
 * A tail axis counts 1 / (1 - p), so that each further nine takes the same room.
 * @param {number} oneIn
 */
function formatPercentile(oneIn) {
  return `${Number((100 - 100 / oneIn).toFixed(Math.max(0, Math.ceil(Math.log10(oneIn)))))}%`;
}

/** @type {(title: string) => Axis} */
const timeAxis = (title) => ({ title, format: formatTime });
/** @type {Axis} */
const throughputAxis = { title: "Messages received a second", format: formatThroughput };

/**
 * @param {Interval} range
 * @param {number} most
 * @param {boolean} whole
 */
function linearTicks([from, to], most, whole) {
  const least = Math.max((to - from) / most, whole ? 1 : Number.MIN_VALUE);
  const decade = 10 ** Math.floor(Math.log10(least));
  const step = decade * ([1, 2, 5].find((factor) => factor * decade >= least) ?? 10);
  const first = Math.ceil(from / step);
  return Array.from({ length: Math.floor(to / step) - first + 1 }, (_, i) => (first + i) * step);
}

/**
 * @param {Interval} range
 * @param {number} most
 * @param {boolean} whole
 */
function logTicks([from, to], most, whole) {
  const decades = Math.log10(to / from);
  if (decades < 0.8) return linearTicks([from, to], most, whole);
  const factors = 3 * decades <= most + 1 ? [1, 2, 5] : [1];
  const ticks = [];
  for (let power = Math.floor(Math.log10(from)); 10 ** power <= to; power += 1) {
    ticks.push(...factors.map((factor) => factor * 10 ** power));
  }
  return ticks.filter((tick) => !whole || tick >= 1);
}
