// What Streamlit's own routing lacks. The shell mounts this on every run, once the menu is drawn.
const shared = (window.wundt ??= { views: new Map() });
const PATIENCE_MS = 4000; // Not every click or key brings a run, so nothing waits longer for one.

// One entry in the history, where `st.switch_page` makes two. Streamlit follows it as it does Back.
function visit(path, parameters, replace) {
  history[replace ? "replaceState" : "pushState"]({}, "", `${path}?${new URLSearchParams(parameters)}`);
  dispatchEvent(new PopStateEvent("popstate"));
}

// A link knows only the choices that it was drawn with. So if one is still on its way to Python,
// the click waits for the answer.
function holdLinks(frame) {
  const expectAnswer = () => (frame.dueBy = Date.now() + PATIENCE_MS);
  addEventListener("change", expectAnswer, true);
  addEventListener("click", (event) => {
    if (event.target.closest('.stButton button, [role="option"]')) return expectAnswer();
    const link = event.target.closest('[data-testid="stPageLink-NavLink"]');
    const opensElsewhere = event.ctrlKey || event.metaKey || event.shiftKey;
    if (!link || opensElsewhere || Date.now() >= frame.dueBy) return;
    event.preventDefault();
    event.stopPropagation();
    const { pathname, searchParams } = new URL(link.href);
    const own = Object.fromEntries([...searchParams].filter(([name, value]) => frame.carried[name] !== value));
    frame.held = () => visit(pathname, { ...frame.carried, ...own });
    setTimeout(() => release(frame), frame.dueBy - Date.now());
  }, true);
}

function release(frame) {
  frame.dueBy = 0;
  frame.held?.();
  frame.held = null;
}

// Streamlit keeps the choice of light or dark under the path at which the tab was opened.
function shareTheme(paths) {
  const key = (path) => `stActiveTheme-${path}-v2`;
  const opened = new URL(performance.getEntriesByType("navigation")[0].name).pathname;
  const copy = () => {
    const choice = localStorage.getItem(key(opened));
    if (choice) for (const path of paths) localStorage.setItem(key(path), choice);
  };
  for (const leaving of ["beforeunload", "blur"]) addEventListener(leaving, copy);
}

export default function ({ data }) {
  const pathOf = (address) => new URL(`./${address}`, location.href).pathname;
  if (data.destination) {
    const { address, parameters, replace } = data.destination;
    return visit(pathOf(address), parameters, replace);
  }
  if (!shared.frame) {
    shared.frame = { dueBy: 0 };
    holdLinks(shared.frame);
    shareTheme(data.addresses.map(pathOf));
  }
  shared.frame.carried = data.carried;
  release(shared.frame);
}
