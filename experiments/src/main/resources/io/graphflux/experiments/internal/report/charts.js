"use strict";

// Children that are strings become text nodes, so a name is never read as markup.
function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

function swatch(colour) {
  return element("span", { className: "swatch", style: `--colour: ${colour}` });
}

const CHARTS = [
  { key: "throughput", title: "Throughput", unit: "batches/s", wide: true },
  { key: "wait", title: "Trainer wait", unit: "% of the time", wide: true },
  { key: "memory", title: "Memory", unit: "MiB" },
  { key: "window", title: "Window", unit: "batches", whole: true },
  { key: "queue", title: "Queue depth", unit: "batches", whole: true },
  { key: "p50", title: "p50 latency", unit: "ms" },
  { key: "p90", title: "p90 latency", unit: "ms" },
  { key: "p99", title: "p99 latency", unit: "ms" },
];
const number = new Intl.NumberFormat("en", { maximumSignificantDigits: 4 }).format;
const highest = (values) => values.reduce((most, value) => Math.max(most, value ?? 0), 0);
let plots = [];

function axis(options) {
  return {
    stroke: "#667085",
    font: '11px Helvetica, "Liberation Sans", sans-serif',
    grid: { stroke: "#eef0f3", width: 1 },
    ticks: { show: false },
    ...options,
  };
}

// Runs are sampled at slightly different times, so each line gives its own nearest point.
function showTip(plot, tip, lines, key) {
  tip.hidden = plot.cursor.left < 0;
  if (tip.hidden) return;
  const time = plot.posToVal(plot.cursor.left, "x");
  const rows = lines.flatMap(({ run, label, colour }) => {
    const next = run.seconds.findIndex((seconds) => seconds >= time);
    const before = next > 0 && time - run.seconds[next - 1] < run.seconds[next] - time;
    const value = run[key][before ? next - 1 : next];
    return value == null ? [] : [element("div", {}, swatch(colour), `${label}: ${number(value)}`)];
  });
  tip.replaceChildren(`${time.toFixed(1)} s`, ...rows);
  const onLeft = plot.cursor.left > plot.over.clientWidth / 2;
  tip.style.left = `${plot.cursor.left + (onLeft ? -tip.offsetWidth - 12 : 12)}px`;
}

// A budget far above the memory in use would flatten every line, so it is only named.
function budget(lines) {
  const { run } = lines.reduce((a, b) => (b.run.seconds.at(-1) > a.run.seconds.at(-1) ? b : a));
  const limit = highest(run.budget);
  const fits = limit <= 4 * highest(lines.flatMap((line) => line.run.memory));
  return {
    note: `MiB; budget ${number(limit)} (${fits ? "dashed" : "off the scale"})`,
    table: fits ? [run.seconds, run.budget] : null,
  };
}

function drawChart(chart, figure, lines) {
  const tables = lines.map(({ run }) => [run.seconds, run[chart.key]]);
  const series = lines.map(({ colour, width }) => ({
    stroke: colour,
    width,
    points: { show: false },
    ...(chart.key === "window" && { paths: uPlot.paths.stepped({ align: 1 }) }),
  }));
  if (chart.key === "memory") {
    const { note, table } = budget(lines);
    figure.querySelector(".note").textContent = note;
    if (table) {
      tables.push(table);
      series.push({ stroke: "#1d2430", dash: [6, 4], points: { show: false } });
    }
  }
  // A point between two gaps has no line to show it.
  tables.forEach(([seconds, values], line) => {
    const lone = new Set(seconds.filter((_, i) => values[i - 1] == null && values[i + 1] == null));
    series[line].points = {
      show: false,
      size: 4,
      fill: series[line].stroke,
      filter: (plot) => plot.data[0].flatMap((time, i) => (lone.has(time) ? [i] : [])),
    };
  });
  const tip = element("div", { className: "tip", hidden: true });
  const wholeSteps = [1, 10, 100, 1e3, 1e4, 1e5].flatMap((ten) => [ten, 2 * ten, 5 * ten]);
  const options = {
    width: figure.clientWidth,
    height: chart.wide ? 200 : 160,
    padding: [8, 12, 0, 0],
    legend: { show: false },
    cursor: { y: false, points: { show: false } },
    scales: { x: { time: false }, y: { range: (plot, low, high) => [0, 1.08 * (high || 1)] } },
    axes: [
      axis({ size: 24, values: (plot, ticks) => ticks.map((tick) => `${number(tick)} s`) }),
      axis({ size: 46, space: 24, ...(chart.whole && { incrs: wholeSteps }) }),
    ],
    series: [{}, ...series],
    hooks: { setCursor: [(plot) => showTip(plot, tip, lines, chart.key)] },
  };
  // Mode 2 widens a gap over the other runs' times; without it, a line may bridge its gap.
  const plot = new uPlot(options, uPlot.join(tables, tables.map(() => [2, 2])), figure);
  plot.over.append(tip);
  return plot;
}

// A line is { run, label, colour, width }. Later lines lie on top.
function drawCharts(grid, lines) {
  plots.forEach((plot) => plot.destroy());
  plots = [];
  if (lines.length === 0) {
    grid.replaceChildren(element("p", { className: "note" }, "No points to draw."));
    return;
  }
  const figures = CHARTS.map(({ title, unit, wide }) =>
    element("figure", { className: wide ? "wide" : "" },
      element("figcaption", {}, title, element("span", { className: "note" }, unit))));
  grid.replaceChildren(...figures);
  plots = CHARTS.map((chart, i) => drawChart(chart, figures[i], lines));
}

function fitCharts() {
  for (const plot of plots) {
    plot.setSize({ width: plot.root.parentNode.clientWidth, height: plot.height });
  }
}
