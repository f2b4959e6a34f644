// Shows a View: a takeaway, then a Plotly figure or HTML that Python has escaped, then a note.
const shared = (window.wundt ??= { views: new Map() });

const DOUBLE_CLICK_MS = 300;

function loadPlotly(source) {
  return (shared.plotly ??= new Promise((resolve) => {
    const script = Object.assign(document.createElement("script"), { src: source, onload: () => resolve(window.Plotly) });
    document.head.append(script);
  }));
}

// Starting WebGL takes far longer than drawing with it, so the last few such views outlive their page.
const KEPT = 5;
const parked = (shared.parked ??= new Map());

function build(parent, name) {
  let root = parked.get(name);
  if (!parked.delete(name)) {
    root = Object.assign(document.createElement("section"), { className: "w-view" });
    root.innerHTML = '<p class="w-takeaway"></p><div role="img"></div><div></div><p class="w-small"></p>';
  }
  parent.append(root);
  return root;
}

function retire(root, name) {
  const purge = (old) => old && window.Plotly?.purge(old.children[1]);
  root.sizer?.disconnect();
  if (!root.querySelector(".gl-canvas")) return purge(root);
  purge(parked.get(name));
  parked.set(name, root);
  root.remove();
  for (const [oldest, old] of [...parked].slice(0, -KEPT)) parked.delete(oldest) && purge(old);
}

export default function ({ parentElement, data, setTriggerValue }) {
  const root = parentElement.querySelector(".w-view") ?? build(parentElement, data.name);
  const [takeaway, plot, body, note] = root.children;
  const theme = getComputedStyle(root);
  const colours = {
    [data.ink]: theme.getPropertyValue("--st-text-color").trim(),
    [data.paper]: theme.getPropertyValue("--st-background-color").trim(),
  };
  // A colour stands under a key that ends in "color", or in a text's halo.
  const themed = (json) => JSON.parse(json.replace(/(olor":"|0 0 3px )(#[0-9a-f]{6})/g, (_, key, colour) => key + (colours[colour] || colour)));
  const config = {
    displaylogo: false,
    showSendToCloud: false,
    modeBarButtons: [[...(data.lasso ? ["lasso2d"] : []), "zoom2d", "pan2d", "resetScale2d", "toImage"]],
  };

  // Python draws the lasso from the address, so Plotly's own, and the dimming with it, are dropped.
  function lassoed({ x, y }) {
    setTriggerValue("lasso", x.map((across, corner) => [across, y[corner]]));
    setTimeout(() => Plotly.update(plot, { selectedpoints: null }, { selections: [] }));
  }

  function listen() {
    for (const event of ["plotly_click", "plotly_selected"]) plot.removeAllListeners(event);
    const keys = (event) => (event?.points ?? []).map((point) => point.customdata).filter((key) => key !== undefined);
    if (data.lasso) plot.on("plotly_selected", (event) => event?.lassoPoints && lassoed(event.lassoPoints));
    // A double click zooms out, and its first half must not count as a choice.
    plot.onpointerdown = () => clearTimeout(root.click);
    if (data.click) plot.on("plotly_click", (event) => {
      const [key] = keys(event);
      if (key !== undefined && event.event.detail < 2) root.click = setTimeout(setTriggerValue, DOUBLE_CLICK_MS, "click", key);
    });
    root.sizer ??= new ResizeObserver(() => {
      if (plot.offsetWidth && Math.abs(plot.offsetWidth - plot._fullLayout?.width) > 1) Plotly.relayout(plot, { width: plot.offsetWidth });
    });
    root.sizer.observe(plot);
  }

  async function show(json) {
    if (root.shown === json && root.colours === JSON.stringify(colours)) return plot._fullLayout && listen();
    [root.shown, root.colours] = [json, JSON.stringify(colours)];
    const view = themed(json);
    takeaway.textContent = view.takeaway;
    note.textContent = view.note;
    body.innerHTML = view.html;
    plot.hidden = !view.figure;
    if (!view.figure) return;
    plot.ariaLabel = view.takeaway;
    // Main charts are drawn for a window 900 pixels high, and take whatever a taller one adds.
    const { layout } = view.figure;
    if (layout.height >= 450) layout.height += Math.min(Math.max(innerHeight - 900, 0), 400);
    plot.style.height = `${layout.height}px`;
    const Plotly = window.Plotly ?? (await loadPlotly(data.plotly));
    if (root.shown !== json || !root.isConnected) return;
    Plotly.react(plot, view.figure.data, { ...layout, width: plot.offsetWidth || undefined }, config);
    listen();
  }

  root.dataset.view = data.name;
  const entry = { show, base: data.view };
  shared.views.set(data.name, entry);
  // A slider that is held, or whose release has not been answered yet, decides what is shown.
  if (!shared.holding?.(data.name)) show(data.view);

  return () => {
    if (shared.views.get(data.name) === entry) shared.views.delete(data.name);
    retire(root, data.name);
  };
}
