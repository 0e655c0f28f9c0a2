// The lines, dots, markers and boxes of one series, as options for ECharts.

/** @typedef {import("echarts").SeriesOption} SeriesOptions */

/**
 * ECharts 6.1 uses text as the keys of plain objects, which a label such as "__proto__" would corrupt.
 * @type {(label: string) => string}
 */
const nameOf = (label) => (label in Object.prototype ? `${label} ` : label.replaceAll("\n", " "));

/**
 * @param {Series} series
 * @param {Datum[]} marked
 * @param {View} view
 * @returns {SeriesOptions}
 */
function markerOptions({ label }, marked, view) {
  const color = colourOf(label, view);
  const hollow = { symbolSize: 11, itemStyle: { color: inksOf(view).paper, borderColor: color, borderWidth: 2 } };
  return {
    type: "scatter",
    name: nameOf(label),
    symbol: lookOf(label).symbol,
    symbolSize: 10,
    itemStyle: { color, opacity: 1, borderColor: inksOf(view).paper, borderWidth: 0.8 },
    z: 4,
    data: marked.map(({ x, y, status = "ok" }) => ({ value: [x, y], ...(status === "ok" ? {} : hollow) })),
  };
}

/**
 * All dots are one path, since thousands of elements would slow the page.
 * @param {string} label
 * @param {Datum[]} dots
 * @param {View} view
 * @returns {SeriesOptions}
 */
function dotOptions(label, dots, view) {
  /** @type {import("echarts").CustomSeriesRenderItem} */
  const renderItem = (_, api) => ({
    type: "path",
    shape: { pathData: dots.map(({ x, y }) => `M${api.coord([x, y]).join(" ")}h0.1`).join("") },
    style: { stroke: colourOf(label, view), fill: "none", lineWidth: dots.length > 300 ? 2.2 : 4, lineCap: "round" },
  });
  const data = dots.slice(0, 1).map(({ x, y }) => [x, y]);
  return { type: "custom", name: nameOf(label), clip: true, z: 3, renderItem, data };
}

/**
 * @param {Chart} chart
 * @param {Series} series
 * @param {Scale[]} scales
 * @param {View} view
 * @returns {SeriesOptions[]}
 */
function lineOptions(chart, series, [{ range: [left, right] }, { range: [, top] }], view) {
  const { label, data, crosses = [] } = series;
  const inView = data.filter(({ x }) => x >= left && x <= right);
  // A long line has just enough markers to be told by them, staggered so that equal lines all show.
  const every = inView.length > 16 ? Math.ceil(inView.length / 5) : 1;
  const first = Math.floor((every * (chart.series.indexOf(series) + 0.5)) / chart.series.length);
  const marked = inView.filter(({ status = "ok" }, i) => i % every === first || status !== "ok");
  const color = colourOf(label, view);
  const stroke = chart.kind === "samples"
    ? { width: 1, opacity: inView.length > 300 ? 0.18 : 0.4 }
    : { width: inView.length > 100 ? 1.3 : 2, type: lookOf(label).dashes };
  return [
    markerOptions(series, marked, view),
    ...(chart.kind === "samples" ? [dotOptions(label, inView, view)] : []),
    {
      type: "line",
      name: nameOf(label),
      symbol: "none",
      z: 2,
      lineStyle: { color, ...stroke },
      data: data.map(({ x, y }) => [x, y]),
    },
    {
      type: "scatter",
      name: nameOf(label),
      symbol: "path://M1 0L5 4L9 0L10 1L6 5L10 9L9 10L5 6L1 10L0 9L4 5L0 1Z",
      symbolSize: 10,
      itemStyle: { color, opacity: 1 },
      clip: false,
      data: crosses.filter(({ x }) => x >= left && x <= right).map(({ x }) => [x, top]),
    },
  ];
}

/**
 * The boxes of one x stand side by side. ECharts' own box plot has no place for the mean.
 * @param {Series} series
 * @param {Series[]} neighbours
 * @param {View} view
 * @returns {SeriesOptions[]}
 */
function boxOptions(series, neighbours, view) {
  const room = 0.8 / Math.max(neighbours.length, 2);
  const shift = (neighbours.indexOf(series) - (neighbours.length - 1) / 2) * room;
  const data = series.data.map((datum) => ({ ...datum, x: datum.x + shift }));
  const stroke = colourOf(series.label, view);
  /** @type {import("echarts").CustomSeriesRenderItem} */
  const renderItem = ({ dataIndex }, api) => {
    const { x, y, box = [] } = data[dataIndex];
    const [min, p25, p50, p75, max] = box.map((value) => api.coord([x, value])[1]);
    const middle = api.coord([x, y])[0];
    const half = Math.min(0.4 * (api.coord([x + room, y])[0] - middle), 16);
    const across = (/** @type {number} */ height, /** @type {number} */ reach) =>
      `M${middle - reach} ${height}H${middle + reach}`;
    const outline = `M${middle - half} ${p25}H${middle + half}V${p75}H${middle - half}Z`;
    const whiskers = `M${middle} ${min}V${p25}M${middle} ${p75}V${max}`;
    const pathData = outline + whiskers + across(min, half / 2) + across(p50, half) + across(max, half / 2);
    const fill = echarts.color.modifyAlpha(stroke, 0.25);
    return { type: "path", shape: { pathData }, style: { stroke, fill, lineWidth: 1.3 } };
  };
  const name = nameOf(series.label);
  return [
    markerOptions(series, data, view),
    { type: "custom", name, clip: true, renderItem, data: data.map(({ x, y }) => [x, y]) },
  ];
}
