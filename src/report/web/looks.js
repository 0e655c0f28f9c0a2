// A transport has one colour, in every chart and every report. Colour is never the only cue: each
// variant also has a marker of its own.

/**
 * For a light and a dark page. The first six are Okabe and Ito's colours for colour blindness, and the
 * baselines are neutral. Any other transport takes a colour that the page does not use.
 * @type {Map<string, [string, string]>}
 */
const palette = new Map([
  ["fastdds", ["#0072b2", "#3d96e0"]],
  ["mqtt", ["#d55e00", "#f0742a"]],
  ["rabbitmq", ["#009e73", "#1fbf8f"]],
  ["cyclonedds", ["#56b4e9", "#9bd8f7"]],
  ["proton", ["#cc79a7", "#e08fbd"]],
  ["jms", ["#e69f00", "#f5c542"]],
  ["zeromq", ["#882255", "#d4507f"]],
  ["nats", ["#4b2fa8", "#a08cf5"]],
  ["iceoryx", ["#11606b", "#5fd6cf"]],
  ["zenoh", ["#8f9424", "#c3cf5a"]],
  ["tcp", ["#7d838c", "#959ca6"]],
  ["udp", ["#8c613c", "#c4a484"]],
  ["shm", ["#1b1f24", "#f0f3f6"]],
]);

const markers = [
  "circle",
  "triangle",
  "rect",
  "diamond",
  "path://M0 0H10L5 10Z",
  "path://M3.5 0H6.5V3.5H10V6.5H6.5V10H3.5V6.5H0V3.5H3.5Z",
  "path://M0 0L10 5L0 10Z",
  "path://M0 0H10L0 10H10Z",
  "path://M10 0V10L0 5Z",
  "path://M0 0V10L10 0V10Z",
  "path://M0 0V10H10Z",
  "path://M0 0H10V10Z",
  "path://M0 3H10V7H0Z",
];

/** Further variants of one transport keep its hue, in a shade and with dashes of their own. */
const variations = [
  { shade: 0, dashes: [] },
  { shade: 0.4, dashes: [6, 3] },
  { shade: -0.4, dashes: [2, 2] },
  { shade: 0.6, dashes: [8, 3, 2, 3] },
];

/**
 * @param {string} colour
 * @param {number} shade The share of white to mix in; if negative, of black.
 */
function shaded(colour, shade) {
  const mixed = echarts.color.lerp(Math.abs(shade), [colour, shade > 0 ? "#fff" : "#000"]);
  return /** @type {string} */ (mixed);
}

/**
 * @param {(Variant & {status?: string})[]} variants
 * @returns {Map<string, Look>} By label.
 */
function looksOf(variants) {
  const transportOf = new Map(variants.map(({ label, transport }) => [label, transport]));
  const transports = new Set(transportOf.values());
  const spare = [...palette].filter(([name]) => !transports.has(name)).map(([, colours]) => colours);
  // The name of a skipped trial never says zero-copy, so it must not take the first look from one that does.
  const ran = variants.filter(({ status }) => status !== "skipped").map(({ label }) => label);
  const sorted = [...new Set([...ran.sort(), ...transportOf.keys()])];
  const looks = new Map();
  for (const transport of [...transports].sort()) {
    const [light, dark] = palette.get(transport) ?? spare.shift() ?? ["#555555", "#bbbbbb"];
    sorted.filter((label) => transportOf.get(label) === transport).forEach((label, i) => {
      const { shade, dashes } = variations[i % variations.length];
      const symbol = markers[looks.size % markers.length];
      looks.set(label, { light: shaded(light, shade), dark: shaded(dark, shade), symbol, dashes });
    });
  }
  return looks;
}

/** @type {PageData} */
const page = JSON.parse(document.getElementById("data")?.textContent ?? "");

const looks = looksOf([
  ...page.sections.flatMap((section) => section.cases).flatMap((one) => one.entries),
  ...page.trends.flatMap((scenario) => scenario.cases).flatMap((one) => one.lines),
]);

/** In the order that every chart uses. */
const labels = [...looks.keys()];

/** @type {(label: string) => Look} */
const lookOf = (label) => /** @type {Look} */ (looks.get(label));
