// Which charts a scenario gets. They follow from its settings, never from its name.

/**
 * @typedef {object} Choice What the pickers have chosen.
 * @property {Section} section
 * @property {Case} chosen
 * @property {number} repeat
 */

/** @type {(one: {echo: boolean}) => string} */
const timeName = (one) => (one.echo ? "round trip" : "latency");
/** @type {(text: string) => string} */
const capitalised = (text) => text[0].toUpperCase() + text.slice(1);
/** @type {(one: {echo: boolean}) => Axis} */
const headlineAxis = (one) => ({ ...timeAxis(capitalised(timeName(one))), oneWay: !one.echo });

/** @type {(error: string, charts: Chart[]) => Chart[]} */
const withClockError = (error, charts) => charts.map((chart) =>
  (error && chart.y.oneWay ? { ...chart, subject: `${chart.subject}, clock error up to ${error}` } : chart));

/**
 * @param {number[]} numbers x and y in turn.
 * @returns {Datum[]}
 */
function dataOf(numbers) {
  return Array.from({ length: numbers.length / 2 }, (_, i) => ({ x: numbers[2 * i], y: numbers[2 * i + 1] }));
}

/**
 * @param {number} x
 * @param {Box} box
 * @param {string} status
 * @returns {Datum}
 */
function boxAt(x, box, status) {
  const names = ["min", "p25", "p50", "p75", "max", "mean"];
  return { x, y: box[5], box, status, text: names.map((name, i) => `${name} ${formatTime(box[i])}`).join(", ") };
}

/** @type {(title: string, texts: string[]) => Axis} */
const categoryAxis = (title, texts) => ({
  title,
  format: (x) => texts[x],
  describe: (x) => `${title}: ${texts[x]}`,
  ticks: [...texts.keys()],
  range: [-0.5, texts.length - 0.5],
});

/** @type {(section: Section) => number} */
const repeatsIn = (section) =>
  section.cases.flatMap((one) => one.entries).flatMap((entry) => entry.repeats)
    .reduce((most, { repeat }) => Math.max(most, repeat), 1);

/**
 * @param {Choice} choice
 * @param {boolean} oneRepeat
 * @param {number} swept The place of a setting to leave out.
 */
function subjectOf({ section, chosen, repeat }, oneRepeat, swept = -1) {
  const settings = chosen.settings.map(({ value, text }, i) => {
    const name = section.varying[i];
    if (i === swept) return "";
    if (value === null || name === "watermark") return `${name} ${text}`;
    return ["size", "rate"].includes(name) ? text : `${text} ${value === 1 ? name.slice(0, -1) : name}`;
  });
  const repeats = repeatsIn(section);
  const even = section.cases.every((one) => one.entries.every((entry) => entry.repeats.length === repeats));
  const evidence = repeats === 1 ? "" : oneRepeat ? `repeat ${repeat}` : `${even ? "" : "up to "}${repeats} repeats`;
  const parts = [section.title, section.shared, ...settings, chosen.paced ? "" : "closed-loop", evidence];
  return parts.filter(Boolean).join(", ");
}

/**
 * @param {Choice} choice
 * @param {number} swept The place of a setting.
 * @returns {Case[]} Those that differ from the chosen case in that setting alone.
 */
function casesAlong({ section, chosen }, swept) {
  return section.cases.filter((one) => one.echo === chosen.echo &&
    one.settings.every(({ value }, i) => i === swept || value === chosen.settings[i].value));
}

/**
 * @param {Case[]} cases
 * @param {(entry: Entry, place: number) => Datum | null} datumOf
 * @returns {Series[]}
 */
function seriesOver(cases, datumOf) {
  return labels.map((label) => ({
    label,
    data: cases.flatMap((one, place) =>
      one.entries.flatMap((entry) => (entry.label === label ? datumOf(entry, place) ?? [] : []))),
  }));
}

const hollowNote = "A hollow marker is a trial that was not ok; hover for why.";
const boxNote = "Minimum, quartiles and maximum; the marker is the mean.";

/** @type {Record<string, {title: string, against: string, format: (value: number) => string}>} */
const sweeps = {
  size: { title: "Message size", against: "size", format: formatSize },
  rate: { title: "Offered rate per publisher", against: "offered rate", format: formatRate },
  publishers: { title: "Publishers", against: "publishers", format: formatCount },
};

/**
 * @param {Choice} choice
 * @param {number} swept The place of one of the `sweeps`.
 * @returns {Chart[]}
 */
function sweepCharts(choice, swept) {
  const setting = choice.section.varying[swept];
  const sweep = sweeps[setting];
  // An unpaced trial offers no rate.
  const cases = casesAlong(choice, swept).filter((one) => one.settings[swept].value !== null);
  const ticks = cases.map((one) => one.settings[swept].value ?? 0);
  if (cases.length < 2) return [];
  const name = timeName(choice.chosen);
  const exact = (/** @type {number} */ value) => cases[ticks.indexOf(value)]?.settings[swept].text ?? "";
  // A search for capacity tries many rates, close together and far from its first.
  const crowded = setting === "rate" && ticks.some((tick, i) => i > 0 && tick < 1.05 * ticks[i - 1]);
  /** @type {Axis} */
  const x = {
    title: sweep.title,
    format: (value) => (!crowded && exact(value).length < 8 ? exact(value) : sweep.format(value)),
    describe: exact,
    ...(crowded ? {} : { ticks, log: ticks[(ticks.length - 1) >> 1] < 0.3 * ticks[ticks.length - 1] }),
  };
  /** @type {(title: string, y: Axis, figureOf: (entry: Entry) => Figure) => Chart} */
  const chart = (title, y, figureOf) => {
    const series = seriesOver(cases, (entry, place) => {
      const figure = figureOf(entry);
      return figure === null ? null : { x: ticks[place], y: figure, status: entry.status };
    });
    return {
      kind: "lines",
      title: `${title} against ${sweep.against}`,
      subject: subjectOf({ ...choice, chosen: cases[0] }, false, swept),
      note: series.some(({ data }) => data.some(({ status }) => status !== "ok")) ? hollowNote : "",
      x,
      y,
      series,
    };
  };
  const y = headlineAxis(choice.chosen);
  const throughput = chart("Throughput", throughputAxis, (entry) => entry.throughput);
  const p99 = chart(`p99 ${name}`, y, (entry) => entry.p99);
  if (setting === "publishers") return [chart(`Median ${name}`, y, (entry) => entry.p50), p99, throughput];
  return [
    ...(setting === "size" && choice.chosen.flood ? [throughput] : []),
    chart(`Mean ${name}`, y, (entry) => entry.box?.[5] ?? null),
    chart(`Maximum ${name}`, y, (entry) => entry.box?.[4] ?? null),
    ...(setting === "size" ? [] : [p99, throughput]),
  ];
}

/**
 * @param {Choice} choice
 * @param {"p50" | "p99"} percentile
 * @returns {Chart} It has no data unless the stream also ran by itself.
 */
function interferenceChart(choice, percentile) {
  const y = headlineAxis(choice.chosen);
  const shifts = choice.chosen.entries.flatMap(({ label, status, alone, [percentile]: together }) => {
    const from = alone?.[percentile] ?? null;
    if (from === null || together === null) return [];
    const text = `${formatTime(from)} alone, ${formatTime(together)} together`;
    return { label, x: 0, from, y: together, status, text };
  }).sort((a, b) => a.y - a.from - (b.y - b.from));
  return {
    kind: "shifts",
    title: `What the other streams add to the ${percentile} ${timeName(choice.chosen)}`,
    subject: subjectOf(choice, false),
    note: "The tick is the stream alone, and the marker the stream among the others.",
    x: y,
    y,
    series: shifts.map(({ label, ...shift }) => ({ label, data: [shift] })),
  };
}

/**
 * @param {Choice} choice
 * @param {number} swept The place of a count, such as subscribers.
 * @returns {Chart}
 */
function boxChart(choice, swept) {
  const cases = casesAlong(choice, swept);
  const setting = choice.section.varying[swept];
  const name = capitalised(timeName(choice.chosen));
  return {
    kind: "boxes",
    title: `${name} against ${setting}`,
    subject: subjectOf(choice, false, swept),
    note: boxNote,
    x: categoryAxis(capitalised(setting), cases.map((one) => one.settings[swept].text)),
    y: headlineAxis(choice.chosen),
    series: seriesOver(cases, ({ box, status }, place) => box && boxAt(place, box, status)),
  };
}

/**
 * @param {number[]} tail
 * @returns {Datum[]}
 */
function percentileCurve(tail) {
  const ranks = dataOf(tail);
  const count = ranks.at(-1)?.x ?? 0;
  // The maximum is 100%, which a tail axis never reaches, so it goes just past the last rank.
  return ranks.map(({ x: rank, y }) =>
    rank < count ? { x: count / (count - rank), y } : { x: 2 * count, y, text: `maximum ${formatTime(y)}` });
}

/**
 * @param {Choice} choice
 * @returns {Chart[]} Those of a single repeat.
 */
function repeatCharts(choice) {
  const name = capitalised(timeName(choice.chosen));
  const subject = subjectOf(choice, true);
  const trials = choice.chosen.entries.flatMap(({ label, status, repeats }) =>
    repeats.filter(({ repeat }) => repeat === choice.repeat).map((trial) => ({ label, status, ...trial })))
    .sort((a, b) => labels.indexOf(a.label) - labels.indexOf(b.label));
  const anyLost = trials.some(({ lost }) => lost.length > 0);
  const paths = trials.map((trial) => trial.paths).find((some) => some.length > 0) ?? [];
  const nodes = /** @type {const} */ (["pair", "publisher", "subscriber"])
    .filter((node) => paths.some((path) => path[node] > 0));
  // Boxes for many publishers and transports would be a smear.
  const fansIn = nodes.includes("publisher");
  /** @type {(place: number, box: Box, status: string) => Datum} */
  const pathAt = (place, box, status) =>
    ({ ...boxAt(place, box, status), ...(fansIn && { y: box[2], box: undefined }) });
  const time = headlineAxis(choice.chosen);

  /** @type {Axis} */
  const x = {
    title: "Message number",
    format: formatCount,
    describe: (seq) => `message ${formatCount(seq)}`,
    log: false,
    whole: true,
  };
  /** @type {(title: string, y: Axis, key: "times" | "inFlight" | "readCalls", note: string) => Chart} */
  const timeline = (title, y, key, note) => ({
    kind: key === "inFlight" ? "lines" : "samples",
    title,
    subject,
    note,
    x,
    y,
    series: trials.map((trial) => ({
      label: trial.label,
      data: dataOf(trial[key]),
      crosses: dataOf(key === "times" ? trial.lost : []).map((loss) => ({ ...loss, text: `${loss.y} lost` })),
    })),
  });
  return [
    {
      kind: fansIn ? "lines" : "boxes",
      title: fansIn ? `Median ${timeName(choice.chosen)} per publisher` : `${name} per pair`,
      subject,
      note: fansIn ? "" : boxNote,
      x: categoryAxis(capitalised(nodes.join("/") || "pair"),
        paths.map((path) => nodes.map((node) => path[node]).join("/"))),
      y: time,
      series: trials.map(({ label, status, paths: own }) =>
        ({ label, data: own.flatMap(({ box }, place) => (box ? pathAt(place, box, status) : [])) })),
    },
    {
      kind: "lines",
      title: `${name} by percentile`,
      subject,
      note: `Each curve ends at its maximum.${anyLost ? " Lost messages are not in it." : ""}`,
      x: { title: "Percentile", format: formatPercentile, log: true, ticks: [2, ...logTicks([10, 1e12], 1, true)] },
      y: time,
      series: trials.map(({ label, tail }) => ({ label, data: percentileCurve(tail) })),
    },
    timeline(`${name} against message number`, time, "times",
      `Each stretch of messages keeps its lowest and highest.${anyLost ? " A cross marks a loss." : ""}`),
    timeline("Queue depth", { title: "Messages in flight", format: formatCount, log: false, whole: true }, "inFlight",
      `Sent and not yet ${choice.chosen.echo ? "returned" : "received"}, as each message is sent.` +
      (paths.length > 0 ? " Each publisher is counted apart." : "") +
      (anyLost ? " Lost messages stay in the count." : "")),
    timeline("Duration of read calls", timeAxis("Time in the read call"), "readCalls",
      "Each polling read that returned a message."),
  ];
}

/**
 * @param {Choice} choice
 * @returns {Chart[]}
 */
function chartsOf(choice) {
  /** @type {(title: string, y: Axis, key: "throughput" | "cpu", note: string) => Chart} */
  const bars = (title, y, key, note) => ({
    kind: "bars",
    title,
    subject: subjectOf(choice, false),
    note,
    x: y,
    y,
    series: choice.chosen.entries.map(({ label, status, [key]: figure }) =>
      ({ label, data: figure === null ? [] : [{ x: 0, y: figure, status }] })),
  });
  return withClockError(choice.section.clockError, [
    interferenceChart(choice, "p50"),
    interferenceChart(choice, "p99"),
    ...choice.section.varying.flatMap((setting, i) =>
      (setting in sweeps ? sweepCharts(choice, i) : boxChart(choice, i))),
    ...repeatCharts(choice),
    ...(choice.chosen.flood ? [bars("Throughput", throughputAxis, "throughput", "")] : []),
    bars("CPU per message", timeAxis("CPU time per message sent"), "cpu",
      "Of all workers and any private broker, without the time spent pacing."),
  ]);
}

/** @param {Section} section */
function runGroup(section) {
  const group = new ChartGroup(section.title);
  const { cases, varying } = section;
  /** @type {Choice} */
  const choice = { section, chosen: cases[0], repeat: 1 };

  /** Keeps as many of the other settings as it can, since not every combination need have run. */
  const choose = (/** @type {number} */ place, /** @type {string} */ text) => {
    const kept = (/** @type {Case} */ one) =>
      one.settings.filter(({ value }, i) => value === choice.chosen.settings[i].value).length;
    choice.chosen = cases.filter((one) => one.settings[place].text === text)
      .reduce((a, b) => (kept(b) > kept(a) ? b : a));
  };
  const show = () => {
    varying.forEach((_, i) => {
      group.pickers.querySelectorAll("select")[i].value = choice.chosen.settings[i].text;
    });
    group.show(chartsOf(choice));
  };

  varying.forEach((setting, i) => {
    const values = cases.map((one) => one.settings[i]).sort((a, b) => (a.value ?? 1e99) - (b.value ?? 1e99));
    const texts = [...new Set(values.map(({ text }) => text))];
    // With a single pair or publisher there would be no chart of each.
    if (setting === "pairs" || setting === "publishers") choose(i, texts[texts.length - 1]);
    group.pickers.append(picker(setting, texts, (text) => {
      choose(i, text);
      show();
    }));
  });
  const repeats = Array.from({ length: repeatsIn(section) }, (_, i) => String(i + 1));
  if (repeats.length > 1) {
    group.pickers.append(picker("repeat", repeats, (text) => {
      choice.repeat = Number(text);
      show();
    }));
  }
  show();
  return group;
}
