// Sliders that step through frames made in Python. Releasing one commits its value.
const shared = (window.wundt ??= { views: new Map() });

// A frame holds only what differs from the view on the page.
function patched(base, patch, pieces) {
  if (patch === null) return base;
  if ("join" in patch) return patch.join.map((piece) => pieces[piece]).join("");
  if ("set" in patch) return patch.set;
  const merged = Array.isArray(base) ? [...base] : { ...base };
  for (const [key, part] of Object.entries(patch.in)) merged[key] = patched(base[key], part, pieces);
  return merged;
}

function build(parent) {
  const root = Object.assign(document.createElement("div"), { className: "w-dials" });
  parent.append(root);
  return root;
}

function label(name) {
  const element = document.createElement("label");
  element.innerHTML = '<span></span><span class="w-help" tabindex="0" role="note">?</span><output></output><input type="range" min="0" step="1">';
  element.dataset.dial = element.lastChild.name = name;
  return element;
}

export default function ({ parentElement, data, setTriggerValue }) {
  const root = parentElement.querySelector(".w-dials") ?? build(parentElement);
  const state = (root.state ??= { moved: {}, held: null });
  const { sliders, bases, pieces } = JSON.parse(data.frames);
  const names = sliders.map((slider) => slider.name);
  if (names.join() !== [...root.children].map((element) => element.dataset.dial).join()) {
    root.replaceChildren(...names.map(label));
    Object.assign(state, { moved: {}, held: null });
  }
  // What was dragged for another user or setting is void, even if the slider is still held.
  if (state.context !== data.context) Object.assign(state, { moved: {}, held: null });
  // `moved` holds the values that Python has not confirmed. Until it has, other sliders' frames are out of date.
  for (const slider of sliders) {
    const confirmed = state.moved[slider.name] === slider.stops[slider.index];
    if (confirmed && state.held !== slider.name) delete state.moved[slider.name];
  }
  state.context = data.context;

  function draw() {
    const moved = Object.keys(state.moved);
    document.body.classList.toggle("w-dragging", moved.length > 0);
    if (moved.length > 1) return;
    const slider = sliders.find(({ name }) => name === moved[0]);
    const frame = slider ? slider.frames[slider.stops.indexOf(state.moved[slider.name])] : {};
    for (const [key, base] of Object.entries(bases)) {
      const view = shared.views.get(key);
      if (frame) view?.show(slider ? JSON.stringify(patched(base, frame[key], pieces)) : view.base);
    }
  }
  const holding = (key) => key in bases && Object.keys(state.moved).length > 0;
  shared.holding = holding;

  sliders.forEach((slider, place) => {
    const [title, help, output, input] = root.children[place].children;
    const describe = () => {
      input.ariaValueText = output.value = slider.labels[input.value];
      input.style.setProperty("--filled", `${(100 * input.value) / input.max}%`);
    };
    title.textContent = input.ariaLabel = slider.title;
    help.dataset.help = help.ariaLabel = slider.help;
    input.style.setProperty("--colour", slider.colour);
    input.max = slider.stops.length - 1;
    input.value = slider.name in state.moved ? slider.stops.indexOf(state.moved[slider.name]) : slider.index;
    describe();

    const release = () => {
      state.held = null;
      if (Object.keys(state.moved).length) setTriggerValue("commit", { ...state.moved, at: Date.now() });
    };
    input.oninput = () => {
      state.held = slider.name;
      state.moved[slider.name] = slider.stops[input.value];
      describe();
      draw();
    };
    // A held arrow key is a drag too, so it commits when it comes up.
    input.onkeydown = () => (state.typing = true);
    input.onkeyup = input.onblur = input.onpointerup = () => {
      state.typing = false;
      if (state.held === slider.name) release();
    };
    input.onchange = () => state.typing || state.held !== slider.name || release();
  });
  root.dataset.ready = data.stamp;
  draw();

  return () => {
    if (shared.holding === holding) delete shared.holding;
    document.body.classList.remove("w-dragging");
  };
}
