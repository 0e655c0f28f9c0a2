// The page's text and tables. Strings become text nodes, never markup.

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} className
 * @param {...(Node | string)} children
 */
function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

/**
 * @param {string} text
 * @param {() => void} act
 */
function button(text, act) {
  const made = element("button", "", text);
  made.addEventListener("click", act);
  return made;
}

/**
 * @param {string} name
 * @param {string[]} choices
 * @param {(choice: string) => void} choose
 */
function picker(name, choices, choose) {
  const select = element("select", "", ...choices.map((choice) => new Option(choice, choice)));
  select.name = name;
  select.addEventListener("change", () => choose(select.value));
  return element("label", "", name, select);
}

/** @param {string} label */
function swatch(label) {
  const made = element("span", "swatch");
  made.style.setProperty("--light", looks.get(label)?.light ?? "transparent");
  made.style.setProperty("--dark", looks.get(label)?.dark ?? "transparent");
  return made;
}

/**
 * Like the terminal, it leaves out columns with nothing in them.
 * @param {Block} block
 */
function tableOf({ columns, rows }) {
  const shown = [...columns.keys()].filter((i) => rows.some((row) => row.cells[i] !== ""));
  const transportColumn = columns.findIndex((column) => column.title === "transport");
  const classOf = (/** @type {number} */ i) => (columns[i].numeric ? "numeric" : "");
  const caseOf = (/** @type {number} */ row) => rows[row].cells.slice(0, Math.max(0, transportColumn)).join();
  const body = element("tbody", "");
  const addRows = (/** @type {number} */ end) => {
    for (let row = body.rows.length; row < Math.min(end, rows.length); row += 1) {
      const { cells, tone, cellTones = [] } = rows[row];
      const kindOf = (/** @type {number} */ i) =>
        [classOf(i), cellTones[i], i < transportColumn && "setting", cells[i].length > 60 && "prose"];
      const continues = row > 0 && caseOf(row) === caseOf(row - 1);
      body.append(element("tr", continues ? tone : `${tone} first`, ...shown.map((i) =>
        i === transportColumn
          ? element("td", "transport", element("div", "", swatch(cells[i]), cells[i]))
          : element("td", kindOf(i).filter(Boolean).join(" "), cells[i]))));
    }
  };
  const head = element("tr", "", ...shown.map((i) => element("th", classOf(i), columns[i].title)));
  const frame = element("div", "table", element("table", "", element("thead", "", head), body));
  frame.tabIndex = 0;

  // Laying out thousands of rows would hold up the whole page.
  const rowsAtFirst = 500;
  addRows(rowsAtFirst);
  if (rows.length > rowsAtFirst) {
    const more = button(`Show all ${formatCount(rows.length)} rows`, () => {
      addRows(rows.length);
      more.remove();
    });
    frame.append(more);
  }
  return frame;
}

/** @param {Block} block */
function elementOf(block) {
  const { kind, text, tone, detail } = block;
  if (kind === "heading") return element("h2", "", text);
  if (kind === "paragraph") return element("p", tone, text);
  if (kind === "notice") {
    return element("div", `notice ${tone}`, element("p", "", text), element("p", "faint", detail));
  }
  return text ? element("details", "", element("summary", "", text), tableOf(block)) : tableOf(block);
}
