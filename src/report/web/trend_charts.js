// The charts of a scenario over many runs.

/**
 * @param {string} scenario
 * @param {TrendCase} chosen
 * @returns {Chart[]}
 */
function trendCharts(scenario, chosen) {
  const starts = page.runs.map(({ started }) => started);
  const oneDay = starts.every((started) => started.slice(0, 10) === starts[0].slice(0, 10));
  const margin = 0.02 * starts.length;
  /** @type {Axis} */
  const x = {
    title: "Run, by its start (UTC)",
    format: (run) => (oneDay ? starts[run]?.slice(11) : starts[run]?.slice(0, 10)) ?? "",
    describe: (run) => starts[run],
    range: [-margin, starts.length - 1 + margin],
    whole: true,
  };
  const events = new Map(page.runs.flatMap(({ changes }, run) => (changes.length > 0 ? [[run, changes]] : [])));
  const troubled = chosen.lines.some(({ points }) => points.some(([, status]) => status !== "ok"));
  const note = [
    events.size > 0 ? "An upright line marks a changed machine, version or setting." : "",
    troubled ? "A hollow marker is a trial that was not ok, and a cross one without figures." : "",
  ].join(" ");

  /** @type {(title: string, y: Axis, place: 2 | 3 | 4 | 5) => Chart} */
  const chart = (title, y, place) => ({
    kind: "lines",
    title,
    subject: `${scenario}, ${chosen.title}`,
    note,
    x,
    y,
    events,
    series: chosen.lines.map(({ label, points }) => ({
      label,
      data: points.flatMap(({ 0: run, 1: status, [place]: figure }) =>
        figure === null ? [] : { x: run, y: figure, status }),
      crosses: points.flatMap(([run, status, p50]) => (p50 === null ? { x: run, y: 0, text: status } : [])),
    })),
  });
  const name = timeName(chosen);
  return withClockError(chosen.clockError, [
    ...(chosen.flood ? [chart("Throughput", throughputAxis, 4)] : []),
    chart(`Median ${name}`, headlineAxis(chosen), 2),
    chart(`p99 ${name}`, headlineAxis(chosen), 3),
    chart("CPU per message", timeAxis("CPU time per message sent"), 5),
  ]);
}

/** @param {TrendScenario} trend */
function trendGroup({ title: scenario, cases }) {
  const group = new ChartGroup(scenario);
  const titles = cases.map(({ title }) => title);
  const show = (/** @type {string} */ title) => group.show(trendCharts(scenario, cases[titles.indexOf(title)]));
  if (cases.length > 1) group.pickers.append(picker("case", titles, show));
  show(titles[0]);
  return group;
}
