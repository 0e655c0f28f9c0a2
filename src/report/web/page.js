// Puts the page together: first the answer, then the charts.

const groups = [...page.sections.map(runGroup), ...page.trends.map(trendGroup)];

function followTheme() {
  document.documentElement.classList.toggle("dark", isDark());
  themeButton.textContent = isDark() ? "Light" : "Dark";
  for (const group of groups) group.refresh();
}

const themeButton = button("", () => {
  document.documentElement.dataset.theme = isDark() ? "light" : "dark";
  followTheme();
});
darkScheme.addEventListener("change", followTheme);
followTheme();

const chartsHint = element("p", "faint hint",
  "Hover over a chart for its figures. Drag to zoom, and click a name in the legend to hide it.");
chartsHint.id = "charts";
const chartsLink = element("a", "", "Charts");
chartsLink.href = "#charts";

document.title = `${page.title}, ${page.subtitle}`;
document.querySelector("main")?.replaceChildren(
  element("header", "", element("h1", "", page.title), chartsLink, themeButton),
  element("p", "faint", page.subtitle),
  ...page.blocks.map(elementOf),
  chartsHint,
  ...groups.map((group) => group.section));
