// Turns a Chart into options for ECharts. Every formatter is a function, because ECharts would read a
// string as a template.

/** @typedef {import("echarts").EChartsOption} Options */
/** @typedef {{log: boolean, range: Interval}} Scale */

const font = { fontFamily: "Helvetica, Arial, sans-serif", fontSize: 12 };
const ruler = /** @type {CanvasRenderingContext2D} */ (document.createElement("canvas").getContext("2d"));
ruler.font = `${font.fontSize}px ${font.fontFamily}`;
/** @type {(text: string) => number} */
const widthOf = (text) => ruler.measureText(text).width;

/** @param {View} view */
function inksOf({ dark }) {
  return dark
    ? { paper: "#171b21", text: "#e3e7ec", faint: "#9aa4b0", rule: "#2c333c" }
    : { paper: "#ffffff", text: "#1b1f24", faint: "#59636e", rule: "#e4e8ec" };
}

/** @type {(label: string, view: View) => string} */
const colourOf = (label, view) => (view.dark ? lookOf(label).dark : lookOf(label).light);

/** @type {(chart: Chart, view: View) => Series[]} */
const visibleSeries = (chart, view) => chart.series.filter(({ label }) => !view.hidden.has(nameOf(label)));

/**
 * @param {Axis} axis
 * @param {number[]} values
 * @param {boolean} upright A linear upright axis starts at zero, so that heights compare.
 * @returns {Scale}
 */
function scaleOf(axis, values, upright) {
  if (axis.range) return { log: axis.log ?? false, range: axis.range };
  const least = values.reduce((a, b) => Math.min(a, b), values[0] ?? 0);
  const most = values.reduce((a, b) => Math.max(a, b), least);
  if (least > 0 && (axis.log ?? most > 20 * least)) {
    const margin = Math.max(most / least, 2) ** (upright ? 0.07 : 0.02);
    return { log: true, range: [least / margin, most * margin] };
  }
  if (upright) return { log: false, range: [Math.min(least, 0), most > 0 ? most * 1.12 : 1] };
  const margin = (most - least) * 0.02 || 1;
  return { log: false, range: [least - margin, most + margin] };
}

/**
 * @param {Chart} chart
 * @param {View} view
 * @returns {[Scale, Scale]}
 */
function scalesOf(chart, view) {
  const series = visibleSeries(chart, view);
  const data = series.flatMap((one) => one.data);
  const x = scaleOf(chart.x, [...data, ...series.flatMap((one) => one.crosses ?? [])].map((d) => d.x), false);
  const y = scaleOf(chart.y, data.flatMap((datum) => datum.box ?? datum.y), true);
  return view.zoom ? [{ ...x, range: view.zoom[0] }, { ...y, range: view.zoom[1] }] : [x, y];
}

/**
 * @param {Axis} axis
 * @param {Scale} scale
 * @param {number} mostTicks
 * @param {View} view
 */
function axisOptions(axis, { log, range }, mostTicks, view) {
  const inks = inksOf(view);
  const ticks = (axis.ticks ?? (log ? logTicks : linearTicks)(range, mostTicks, axis.whole ?? false))
    .filter((tick) => tick >= range[0] && tick <= range[1]);
  // Ticks are round, so the further digits show only when zoomed in far.
  const formatter = (/** @type {number} */ tick) => axis.format(tick, 7);
  return {
    type: /** @type {"value"} */ (log ? "log" : "value"),
    min: range[0],
    max: range[1],
    name: log ? `${axis.title} (log scale)` : axis.title,
    nameLocation: /** @type {const} */ ("middle"),
    nameGap: 28,
    nameTextStyle: { ...font, color: inks.faint },
    axisLine: { show: true, onZero: false, lineStyle: { color: inks.faint } },
    axisTick: { show: true, customValues: ticks },
    axisLabel: { ...font, color: inks.text, customValues: ticks, hideOverlap: true, formatter },
    splitLine: { lineStyle: { color: inks.rule } },
  };
}

/**
 * What each series has at `x`, or on a long line its highest point close by, so that spikes are easy to hit.
 * @param {Chart} chart
 * @param {View} view
 * @param {Scale} scale
 * @param {number} x
 */
function tooltipAt(chart, view, { log, range }, x) {
  const along = log ? Math.log : Number;
  const pixelsAway = (/** @type {Datum} */ datum) =>
    (Math.abs(along(datum.x) - along(x)) * view.width) / (along(range[1]) - along(range[0]));
  const nearest = (/** @type {Datum[]} */ data) => {
    const close = data.length > 400 ? data.filter((datum) => pixelsAway(datum) < 3) : [];
    if (close.length > 0) return [close.reduce((a, b) => (b.y > a.y ? b : a))];
    return data.length > 0 ? [data.reduce((a, b) => (pixelsAway(b) < pixelsAway(a) ? b : a))] : [];
  };
  const found = visibleSeries(chart, view).flatMap(({ label, data, crosses = [] }) =>
    [...nearest(data), ...nearest(crosses)].map((datum) => ({ label, ...datum })))
    .filter((datum) => (chart.kind === "boxes" ? datum.x === Math.round(x) : pixelsAway(datum) < 15));

  const describe = chart.x.describe ?? chart.x.format;
  const oneX = found.length > 0 && found.every((datum) => datum.x === found[0].x);
  const lines = found.map(({ label, x: at, y, text = chart.y.format(y), status = "ok" }) =>
    element("div", "", swatch(label), `${label}: `, element("b", "", text), oneX ? "" : ` at ${describe(at)}`,
      status === "ok" ? "" : ` (${status})`));
  const events = chart.events?.get(x) ?? [];
  return element("div", "tooltip", element("div", "faint", oneX ? describe(found[0].x) : ""), ...lines,
    ...events.map((event) => element("div", "faint", event)));
}

/**
 * @param {Chart} chart
 * @param {View} view
 * @param {number} top
 * @returns {{options: Options, height: number}}
 */
function plotLayout(chart, view, top) {
  const inks = inksOf(view);
  const scales = scalesOf(chart, view);
  const visible = visibleSeries(chart, view);
  const named = labels.filter((label) => chart.series.some((series) => series.label === label));
  const legend = { itemWidth: 10, itemHeight: 10, itemGap: 12, padding: 0 };
  const longestLabel = view.width - 50;
  let legendRows = 1;
  let used = 0;
  for (const label of named) {
    const width = legend.itemWidth + 5 + Math.min(widthOf(label), longestLabel) + legend.itemGap;
    if (used > 0 && used + width > view.width - 20) [legendRows, used] = [legendRows + 1, 0];
    used += width;
  }
  const plotTop = top + legendRows * (font.fontSize + legend.itemGap) + 6;
  const yAxis = axisOptions(chart.y, scales[1], 8, view);
  const xAxis = axisOptions(chart.x, scales[0], Math.floor(view.width / 75), view);
  const widest = (/** @type {typeof xAxis} */ { axisLabel }) =>
    Math.max(30, ...axisLabel.customValues.map(axisLabel.formatter).map(widthOf));
  const left = 34 + widest(yAxis);
  /** @type {SeriesOptions} */
  const events = {
    type: "line",
    data: [],
    markLine: {
      symbol: "none",
      label: { show: false },
      lineStyle: { color: inks.faint, type: "dashed", width: 1 },
      data: [...(chart.events?.keys() ?? [])].map((x) => ({ xAxis: x })),
    },
  };
  const series = chart.series.flatMap((one) =>
    chart.kind === "boxes" ? boxOptions(one, visible, view) : lineOptions(chart, one, scales, view));
  return {
    height: plotTop + 290,
    options: {
      legend: {
        ...legend,
        top,
        left: 10,
        width: view.width - 20,
        data: named.map(nameOf),
        selected: Object.fromEntries([...view.hidden].map((name) => [name, false])),
        formatter: (name) => echarts.format.truncateText(name, longestLabel, ruler.font),
        inactiveColor: inks.rule,
        textStyle: { ...font, color: inks.text },
      },
      grid: { top: plotTop, left, right: 4 + widest(xAxis) / 2, bottom: 46, outerBoundsMode: "none" },
      xAxis: { ...xAxis, splitLine: { ...xAxis.splitLine, show: chart.kind !== "boxes" } },
      yAxis: { ...yAxis, nameGap: left - 20 },
      // Without a zlevel, ECharts 6.1 logs a warning for a custom series during a drag.
      series: [...series, events].map((one) => ({ ...one, silent: true, zlevel: 0 })),
      toolbox: { show: false },
      brush: { xAxisIndex: 0, yAxisIndex: 0, seriesIndex: [], transformable: false },
      tooltip: {
        trigger: "axis",
        axisPointer: { axis: "x", lineStyle: { color: inks.faint } },
        formatter: (hovered) => {
          const [x] = /** @type {number[]} */ ([hovered].flat()[0].value);
          return tooltipAt(chart, view, scales[0], x);
        },
      },
    },
  };
}

/**
 * @param {Chart} chart
 * @param {View} view
 * @returns {{options: Options, height: number}}
 */
function layoutOf(chart, view) {
  const inks = inksOf(view);
  const { options, height } = (liesDown(chart) ? rowLayout : plotLayout)(chart, view, view.standalone ? 64 : 4);
  return {
    height,
    options: {
      ...options,
      animation: false,
      backgroundColor: view.standalone ? inks.paper : "transparent",
      title: {
        show: view.standalone,
        text: chart.title,
        subtext: `${chart.subject}\n${chart.note}`,
        left: 5,
        top: 5,
        itemGap: 8,
        textStyle: { ...font, fontSize: 14, color: inks.text },
        subtextStyle: { ...font, color: inks.faint, lineHeight: 15, width: view.width - 20, overflow: "truncate" },
      },
      tooltip: {
        ...options.tooltip,
        confine: true,
        transitionDuration: 0,
        backgroundColor: inks.paper,
        borderColor: inks.rule,
        textStyle: { ...font, color: inks.text },
      },
    },
  };
}
