const config = {
  responsive: true,
  displaylogo: false,
  modeBarButtonsToRemove: ["toImage", "autoScale2d", "select2d", "lasso2d", "sendChartToCloud"],
};

// A hidden figure has no width, so each is drawn when it first shows.
function drawVisible() {
  for (const plot of document.querySelectorAll(".plot")) {
    if (!plot.offsetParent || plot.closest("details:not([open])")) continue;
    if (plot.data) {
      Plotly.Plots.resize(plot);
    } else {
      const { data, layout } = JSON.parse(plot.previousElementSibling.textContent);
      Plotly.newPlot(plot, data, layout, config);
    }
  }
}

document.addEventListener("change", ({ target }) => {
  const options = target.closest(".choice").querySelectorAll(":scope > .option");
  options.forEach((option, index) => (option.hidden = index !== target.selectedIndex));
  drawVisible();
});

document.addEventListener("toggle", drawVisible, true);

document.addEventListener("click", ({ target }) => {
  const format = target.dataset.image;
  if (!format) return;
  const figure = target.closest("figure");
  const plot = figure.querySelector(".plot");
  const size = { width: plot.clientWidth, height: plot.clientHeight };
  const scale = format === "png" ? 3 : 1;
  Plotly.downloadImage(plot, { format, filename: figure.dataset.name, scale, ...size });
});

window.addEventListener("beforeprint", () => {
  for (const details of document.querySelectorAll("details")) details.open = true;
});

drawVisible();
