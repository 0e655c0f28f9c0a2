// A chart on the page: drawing, zooming and downloading.

const darkScheme = matchMedia("(prefers-color-scheme: dark)");

function isDark() {
  const { theme } = document.documentElement.dataset;
  return theme ? theme === "dark" : darkScheme.matches;
}

/**
 * Always on white and at one width, for a paper.
 * @param {Chart} chart
 * @param {View} onPage
 */
function svgOf(chart, onPage) {
  const view = { ...onPage, width: 640, dark: false, standalone: true };
  const { options, height } = layoutOf(chart, view);
  const drawing = echarts.init(null, null, { renderer: "svg", ssr: true, width: view.width, height });
  drawing.setOption(options);
  // XML has no way to write these characters.
  const svg = drawing.renderToSVGString().replace(/(?!\s)\p{Cc}|[\v\f\ufffe\uffff]/gu, "?");
  drawing.dispose();
  return svg;
}

class ChartView {
  /** @param {Chart} chart */
  constructor(chart) {
    this.chart = chart;
    /** @type {View} */
    this.view = { width: 0, dark: false, standalone: false, hidden: new Set(), zoom: null };
    /** @type {import("echarts").ECharts | undefined} */
    this.drawing = undefined;
    // On a touch screen a drag scrolls the page, until Zoom is pressed.
    this.touch = matchMedia("(pointer: coarse)").matches;

    this.plot = element("div", "plot");
    this.plot.setAttribute("role", "img");
    this.plot.setAttribute("aria-label", `${chart.title}: ${chart.subject}`);
    this.plot.addEventListener("dblclick", () => this.zoomTo(null));
    this.zoomButton = button("Zoom", () => (this.view.zoom ? this.zoomTo(null) : this.zoomOnDrag(true)));
    const download = button("SVG", () => this.download());
    download.title = "Download this chart";
    const caption = element("figcaption", "", element("h3", "", chart.title), this.zoomButton, download);
    this.figure = element("figure", "", caption, element("p", "faint", chart.subject), this.plot,
      element("p", "faint", chart.note));
  }

  /** Does nothing unless the width or the theme has changed. */
  refresh() {
    if (this.view.width !== this.plot.clientWidth || this.view.dark !== isDark()) this.draw();
  }

  draw() {
    this.view = { ...this.view, width: this.plot.clientWidth, dark: isDark() };
    if (this.view.width === 0) return;
    const { options, height } = layoutOf(this.chart, this.view);
    const size = { width: this.view.width, height };
    this.drawing ??= this.newDrawing(size);
    this.drawing.resize(size);
    this.drawing.setOption(options, { notMerge: true });
    const zooms = !liesDown(this.chart);
    this.zoomButton.textContent = this.view.zoom ? "Reset zoom" : "Zoom";
    this.zoomButton.hidden = !(this.view.zoom || (zooms && this.touch));
    if (zooms) this.zoomOnDrag(!this.touch);
  }

  /** @param {{width: number, height: number}} size */
  newDrawing(size) {
    const drawing = echarts.init(this.plot, null, { renderer: "svg", ...size });
    drawing.on("legendselectchanged", (event) => {
      const { name } = /** @type {{name: string}} */ (event);
      if (!this.view.hidden.delete(name)) this.view.hidden.add(name);
      setTimeout(() => this.draw());
    });
    drawing.on("brushEnd", (event) => {
      const [area] = /** @type {{areas: {range: Interval[], coordRange: [Interval, Interval]}[]}} */ (event).areas;
      if (!area) return;
      // A drag that is nearly flat or upright zooms in one direction only.
      const scales = scalesOf(this.chart, this.view);
      const [x, y] = area.range.map(([from, to], i) => (to - from < 8 ? scales[i].range : area.coordRange[i]));
      setTimeout(() => this.zoomTo([x, y]));
    });
    return drawing;
  }

  /** @param {boolean} on */
  zoomOnDrag(on) {
    const brushOption = { brushType: on && "rect" };
    this.drawing?.dispatchAction({ type: "takeGlobalCursor", key: "brush", brushOption });
  }

  /** @param {View["zoom"]} zoom */
  zoomTo(zoom) {
    this.view.zoom = zoom;
    this.draw();
  }

  download() {
    const words = `${this.chart.subject.slice(0, 80)} ${this.chart.title}`.toLowerCase().match(/[a-z0-9]+/g);
    const link = element("a", "");
    link.download = `${words?.join("-")}.svg`;
    link.href = URL.createObjectURL(new Blob([svgOf(this.chart, this.view)], { type: "image/svg+xml" }));
    link.click();
    setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
  }
}

/** The charts of one stream, under the pickers that choose what they show. */
class ChartGroup {
  /** @param {string} title */
  constructor(title) {
    /** @type {ChartView[]} */
    this.views = [];
    this.pickers = element("div", "pickers");
    this.grid = element("div", "charts");
    this.section = element("section", "", element("header", "", element("h2", "", title), this.pickers), this.grid);
    // Each group draws in a task of its own, so the tables show at once however many there are.
    new ResizeObserver(() => setTimeout(() => this.refresh())).observe(this.grid);
  }

  /** @param {Chart[]} charts Those with nothing to draw are left out. */
  show(charts) {
    for (const view of this.views) view.drawing?.dispose();
    this.views = charts
      .map((chart) => ({ ...chart, series: chart.series.filter((one) => one.data.length || one.crosses?.length) }))
      .filter((chart) => chart.series.length > 0)
      .map((chart) => new ChartView(chart));
    this.grid.replaceChildren(...this.views.map((view) => view.figure));
    if (this.views.length === 0) this.grid.append(element("p", "faint", "Nothing was measured."));
    this.refresh();
  }

  refresh() {
    for (const view of this.views) view.refresh();
  }
}
