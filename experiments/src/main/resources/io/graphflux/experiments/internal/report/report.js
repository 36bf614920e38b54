"use strict";

const find = (selector) => document.querySelector(selector);
const data = JSON.parse(find("#data").textContent);
const view = { comparison: data.comparisons[0], repeats: "Median run", hidden: new Set() };
const names = [...new Set(data.comparisons.flatMap((c) => c.policies.map((p) => p.name)))];
const isTuned = (name) => name.startsWith("self-tuning");

// Self-tuning is warm and fixed windows are cool, so the two kinds stand apart at a glance.
const WARM = ["#e8590c", "#c2185b", "#d9a400", "#8d4a1f", "#f783ac"];
const COOL = ["#74b9f0", "#12a5a0", "#2f6fde", "#5aa832", "#9467d8", "#1b3a78", "#7d8fa3", "#0b6b4f"];

function colour(name) {
  const palette = isTuned(name) ? WARM : COOL;
  const place = names.filter((other) => isTuned(other) === isTuned(name)).indexOf(name);
  return palette[place] ?? `hsl(${(place * 137) % 360} 55% 45%)`;
}

function button(pressed, onclick, ...children) {
  return element("button", { ariaPressed: String(pressed), onclick }, ...children);
}

function headerRow(titles) {
  return element("tr", {}, ...titles.map((title) => element("th", { scope: "col" }, title)));
}

function showSweep() {
  const rows = data.comparisons.map((comparison) => {
    const best = highest(comparison.policies.map((policy) => policy.figures[0].median));
    const cells = names.map((name) => {
      const figure = comparison.policies.find((policy) => policy.name === name)?.figures[0];
      const shade = 0.3 * ((figure?.median ?? 0) / (best || 1)) ** 2;
      return element("td", { style: `background: rgb(47 111 222 / ${shade})` }, figure?.text ?? "");
    });
    const choose = () => {
      view.comparison = comparison;
      show();
    };
    const chooser = button(comparison === view.comparison, choose, comparison.setting);
    return element("tr", {}, element("th", { scope: "row" }, chooser), ...cells);
  });
  find("#sweep").hidden = !view.comparison.setting;
  find("#sweep table").replaceChildren(headerRow(["Setting", ...names]), ...rows);
}

function figureCell(figure, most) {
  const at = (value) => `${(100 * value) / (most || 1)}%`;
  const track = element("div", { className: "track" },
    element("div", { className: "bar", style: `width: ${at(figure.median ?? 0)}` }),
    ...figure.values.map((value) => element("span", { className: "dot", style: `left: ${at(value)}` })));
  return element("td", { title: figure.range },
    element("div", { className: "figure" }, element("span", { className: "value" }, figure.text), track));
}

function showComparison() {
  const { findings, figures, policies } = view.comparison;
  find("#findings").replaceChildren(
    element("p", { className: "lead" }, findings[0]),
    element("p", {}, findings.slice(1).join(" ")));
  const most = figures.map((_, i) => highest(policies.flatMap((policy) => policy.figures[i].values)));
  const rows = policies.map((policy) =>
    element("tr", { style: `--colour: ${colour(policy.name)}` },
      element("th", { scope: "row" }, swatch(colour(policy.name)), policy.name),
      ...policy.figures.map((figure, i) => figureCell(figure, most[i])),
      element("td", {}, policy.bottleneck, " ", element("span", { className: "failed" }, policy.failed))));
  find("#comparison table").replaceChildren(headerRow(["Policy", ...figures, "Bottleneck"]), ...rows);
}

function showSeries() {
  const { policies } = view.comparison;
  const repeats = [...new Set(policies.flatMap((policy) => policy.runs.map((run) => run.repeat)))];
  const choices = ["Median run", ...repeats.map((repeat) => `Repeat ${repeat}`), "All"];
  if (!choices.includes(view.repeats)) view.repeats = choices[0];
  const choose = (choice) => () => {
    view.repeats = choice;
    showSeries();
  };
  find("#repeats").replaceChildren(...(repeats.length > 1 ? choices : []).map((choice) =>
    button(choice === view.repeats, choose(choice), choice)));
  const toggle = (name) => () => {
    if (!view.hidden.delete(name)) view.hidden.add(name);
    showSeries();
  };
  find("#legend").replaceChildren(...policies.map(({ name }) =>
    button(!view.hidden.has(name), toggle(name), swatch(colour(name)), name)));
  const all = view.repeats === "All";
  const chosen = (policy, run) =>
    all || view.repeats === `Repeat ${run.repeat}` ||
    (view.repeats === choices[0] && run.repeat === policy.typical);
  const lines = policies
    .filter(({ name }) => !view.hidden.has(name))
    .sort((a, b) => isTuned(a.name) - isTuned(b.name))
    .flatMap((policy) => policy.runs
      .filter((run) => run.seconds.length > 0 && chosen(policy, run))
      .map((run) => ({
        run,
        label: all ? `${policy.name}, repeat ${run.repeat}` : policy.name,
        colour: colour(policy.name),
        width: isTuned(policy.name) && !all ? 2.25 : 1.25,
      })));
  drawCharts(find("#charts"), lines);
}

function show() {
  showSweep();
  showComparison();
  showSeries();
}

document.title = find("h1").textContent = data.name;
find("#about").textContent =
  `GraphFlux experiment: ${data.trials} ${data.trials === 1 ? "trial" : "trials"}` +
  (data.failures.length > 0 ? `, ${data.failures.length} failed` : "");
find("#failures").hidden = data.failures.length === 0;
find("#failures ul").append(...data.failures.map((failure) => element("li", {}, failure)));
if (view.comparison) show();
new ResizeObserver(() => requestAnimationFrame(fitCharts)).observe(find("#charts"));
