// Charts with one row for each series, lying down so that labels have room.

/** @typedef {Datum & {label: string}} Row */

/** @type {(chart: Chart) => boolean} */
const liesDown = (chart) => chart.kind === "bars" || chart.kind === "shifts";

/**
 * @param {Chart} chart
 * @param {Row} row
 */
function rowText(chart, { from, y, status = "ok" }) {
  const figure = (from !== undefined && y >= from ? "+" : "") + chart.y.format(y - (from ?? 0));
  return status === "ok" ? figure : `${figure} (${status})`;
}

/**
 * @param {Chart} chart
 * @param {Row[]} rows
 * @param {View} view
 * @returns {SeriesOptions[]}
 */
function barOptions(chart, rows, view) {
  return [{
    type: "bar",
    barWidth: 18,
    label: {
      ...font,
      show: true,
      position: "right",
      color: inksOf(view).text,
      formatter: ({ dataIndex }) => rowText(chart, rows[dataIndex]),
    },
    data: rows.map(({ label, y }) => ({ value: y, itemStyle: { color: colourOf(label, view) } })),
  }];
}

/**
 * @param {Chart} chart
 * @param {Row[]} rows
 * @param {View} view
 * @returns {SeriesOptions[]}
 */
function shiftOptions(chart, rows, view) {
  /** @type {import("echarts").CustomSeriesRenderItem} */
  const renderItem = ({ dataIndex }, api) => {
    const row = rows[dataIndex];
    const [start, middle] = api.coord([row.from ?? row.y, dataIndex]);
    const [end] = api.coord([row.y, dataIndex]);
    const pathData = `M${start} ${middle - 7}v14M${start} ${middle}H${end}`;
    const style = { stroke: colourOf(row.label, view), fill: "none", lineWidth: 2.5 };
    const text = { text: rowText(chart, row), font: ruler.font, fill: inksOf(view).text };
    return {
      type: "group",
      children: [
        { type: "path", shape: { pathData }, style },
        { type: "text", x: Math.max(start, end) + 10, y: middle, style: { ...text, verticalAlign: "middle" } },
      ],
    };
  };
  const markers = rows.map(({ label, y }, place) =>
    ({ value: [y, place], symbol: lookOf(label).symbol, itemStyle: { color: colourOf(label, view), opacity: 1 } }));
  return [
    { type: "custom", renderItem, data: rows.map(({ from, y }, place) => [from ?? y, place]) },
    { type: "scatter", symbolSize: 11, data: markers },
  ];
}

/**
 * @param {Chart} chart
 * @param {View} view
 * @param {number} top
 * @returns {{options: Options, height: number}}
 */
function rowLayout(chart, view, top) {
  const inks = inksOf(view);
  const bars = chart.kind === "bars";
  const rows = chart.series.flatMap(({ label, data }) => data.map((datum) => ({ label, ...datum })));
  const labelWidth = Math.min(0.35 * view.width, Math.max(...rows.map(({ label }) => widthOf(label))) + 2);
  const values = rows.flatMap(({ from, y }) => [from ?? y, y]);
  const scale = scaleOf(bars ? { ...chart.y, log: false } : chart.y, values, true);
  const right = Math.max(24, ...rows.map((row) => widthOf(rowText(chart, row)) + (bars ? -10 : 8)));
  const labelLines = Math.max(...rows.map(({ label }) => Math.ceil(widthOf(label) / labelWidth)));
  return {
    height: top + (16 + 14 * labelLines) * rows.length + 52,
    options: {
      grid: { top, left: labelWidth + 18, right, bottom: 46, outerBoundsMode: "none" },
      xAxis: axisOptions(chart.y, scale, Math.floor(view.width / 80), view),
      yAxis: {
        type: "category",
        inverse: true,
        data: rows.map(({ label }) => nameOf(label)),
        axisLine: { lineStyle: { color: inks.faint } },
        axisLabel: { ...font, color: inks.text, width: labelWidth, overflow: "breakAll", lineHeight: 14, interval: 0 },
      },
      series: (bars ? barOptions : shiftOptions)(chart, rows, view),
      tooltip: {
        formatter: (hovered) => {
          const row = rows[[hovered].flat()[0].dataIndex];
          const text = row.text ?? rowText(chart, row);
          return element("div", "tooltip", swatch(row.label), `${row.label}: `, element("b", "", text));
        },
      },
    },
  };
}
