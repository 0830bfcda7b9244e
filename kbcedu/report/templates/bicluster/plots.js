const MAX_TICK_COUNT = 24;
const COLOUR_SCALE = [[0, "#2166ac"], [0.5, "#f7f7f7"], [1, "#b2182b"]];
let data; // parsed, like Plotly itself, when the first plot comes into view

// Plotly reads some HTML tags in its labels.
const escapeText = (text) => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
const shortenText = (text) => escapeText(text.length > 22 ? `${text.slice(0, 21)}…` : text);

function makeTicks(labels, positions = labels.map((_, index) => index), maxCount = MAX_TICK_COUNT) {
  const isShown = (_, index) => index % Math.ceil(labels.length / maxCount) === 0;
  const ticks = { tickvals: positions.filter(isShown), ticktext: labels.filter(isShown).map(shortenText) };
  return { ...ticks, automargin: true, zeroline: false, showgrid: false };
}

function drawPlot(element, filename, traces, layout) {
  const margin = { t: 30, r: 10, b: 40, l: 50 };
  const config = { responsive: true, displaylogo: false, toImageButtonOptions: { format: "svg", filename } };
  const modebar = { remove: ["select2d", "lasso2d", "sendChartToCloud"] };
  Plotly.newPlot(element, traces, { margin, modebar, showlegend: false, font: { size: 11 }, ...layout }, config);
}

// Each sample's activity, over the sheet's column that describes the bicluster.
function drawProfile(element, number, { activity, column: name }) {
  const { codes, levels, isQuantity } = data.columns[name] ?? { codes: [...activity.keys()], levels: data.samples };
  const getPosition = (code) => (code < 0 ? null : isQuantity ? Number(levels[code]) : code);
  const getJitter = (sample) => (name && !isQuantity ? 0.4 * (((sample * 0.618) % 1) - 0.5) : 0);
  const samples = [...activity.keys()].filter((sample) => codes[sample] >= 0);
  const points = {
    x: samples.map((sample) => getPosition(codes[sample]) + getJitter(sample)),
    y: samples.map((sample) => activity[sample]),
    text: samples.map((sample) => escapeText(data.samples[sample])),
    hovertemplate: "%{text}<br>%{y}<extra></extra>",
    mode: "markers",
    marker: { color: "#0072b2" },
  };
  const groups = Object.entries(Object.groupBy(samples, (sample) => codes[sample]));
  const means = {
    x: groups.map(([code]) => getPosition(Number(code))),
    y: groups.map(([, members]) => members.reduce((sum, s) => sum + activity[s], 0) / members.length),
    hoverinfo: "skip",
    mode: isQuantity ? "lines" : "markers",
    marker: { symbol: "line-ew-open", size: 18, color: "#222" },
    line: { color: "#222", width: 1.5 },
  };
  const hasMeans = name && (name === data.timeColumn || 2 * levels.length <= samples.length);
  drawPlot(element, `bicluster_${number}_profile`, hasMeans ? [points, means] : [points], {
    xaxis: { title: { text: escapeText(name ?? "sample") }, zeroline: false, ...(!isQuantity && makeTicks(levels)) },
    yaxis: { title: { text: "activity (mean of the centred genes)" } },
  });
}

// The best genes' z-scores, with the samples in the order of the same column.
function drawHeatMap(element, number, { genes, z, column: name }) {
  const values = Int8Array.from(atob(z), (character) => character.charCodeAt(0));
  const { codes, levels } = data.columns[name] ?? { codes: [...data.samples.keys()], levels: data.samples };
  const order = [...codes.keys()].sort((a, b) => codes[a] - codes[b]);
  const starts = [...order.keys()].filter((x) => codes[order[x]] >= 0 && codes[order[x]] !== codes[order[x - 1]]);
  const trace = {
    type: "heatmap",
    z: genes.map((_, row) => order.map((sample) => values[row * order.length + sample] / data.zScale)),
    text: genes.map((gene) => order.map((sample) => `${escapeText(gene)}<br>${escapeText(data.samples[sample])}`)),
    hovertemplate: "%{text}<br>z = %{z:.1f}<extra></extra>",
    colorscale: COLOUR_SCALE,
    zmin: -data.maxZ,
    zmax: data.maxZ,
    colorbar: { title: { text: "z" }, thickness: 10, len: 0.5 },
  };
  const ticks = makeTicks(starts.map((x) => levels[codes[order[x]]]), starts, 12);
  drawPlot(element, `bicluster_${number}_heatmap`, [trace], {
    xaxis: { title: { text: name ? `samples, by ${escapeText(name)}` : "sample" }, ...ticks },
    yaxis: { autorange: "reversed", tickfont: { size: 9 }, ...makeTicks(genes, undefined, 30) },
  });
}

const observer = new IntersectionObserver((entries) => {
  for (const { target } of entries.filter((entry) => entry.isIntersecting)) {
    observer.unobserve(target);
    if (!data) {
      data = JSON.parse(document.getElementById("plot-data").textContent);
      const textContent = document.getElementById("plotly-source").textContent;
      document.head.append(Object.assign(document.createElement("script"), { textContent }));
    }
    const container = target.querySelector(".plots");
    const number = container.dataset.bicluster;
    const elements = [document.createElement("div"), document.createElement("div")];
    container.append(...elements);
    drawProfile(elements[0], number, data.biclusters[number]);
    drawHeatMap(elements[1], number, data.biclusters[number]);
  }
});
for (const element of document.querySelectorAll("section")) observer.observe(element);
