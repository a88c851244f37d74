if (!window.bioshiftReady) {
  window.bioshiftReady = true;

  // A figure is saved by the browser that drew it, on white whatever the page's theme.
  document.addEventListener("click", (event) => {
    const button = event.target.closest("button[data-image]");
    if (!button) return;
    const plot = button.closest(".stVerticalBlock").querySelector(".js-plotly-plot");
    const format = button.dataset.image;
    window.Plotly.downloadImage(
      { data: plot.data, layout: { ...plot.layout, template: LIGHT_TEMPLATE } },
      {
        format,
        filename: button.dataset.name,
        width: plot.layout.width,
        height: plot.layout.height,
        scale: format === "png" ? 3 : 1,
      },
    );
  });

  // Streamlit adds a history entry for each value put in the URL. Back should leave the page,
  // and skip the bare address, which only leads to the first page.
  const pushState = history.pushState.bind(history);
  history.pushState = (state, title, url) =>
    [new URL(url, location.href).pathname, "/"].includes(location.pathname)
      ? history.replaceState(state, title, url)
      : pushState(state, title, url);
}
