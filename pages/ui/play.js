// A button that walks the "step" slider from one end to the other, as a hand would.
const PAUSE = 1300;

export default function ({ parentElement, data }) {
  if (!parentElement.querySelector("button")) parentElement.insertAdjacentHTML("beforeend", '<div class="w-view"><button class="w-play"></button></div>');
  const button = parentElement.querySelector("button");
  const slider = () => document.querySelector('.w-dials input[name="step"]');

  function stop() {
    clearInterval(button.timer);
    [button.timer, button.textContent] = [null, "▶ Play"];
  }

  function finish() {
    stop();
    slider()?.dispatchEvent(new Event("change"));
  }

  function move(step) {
    const input = slider();
    input.value = button.step = step;
    input.dispatchEvent(new Event("input"));
    if (step >= Number(input.max)) finish();
  }

  if (button.story !== data) stop();
  button.story = data;
  button.onclick = () => {
    const input = slider();
    if (button.timer || !input) return finish();
    button.textContent = "❙❙ Pause";
    // It stops if the page is left, or if a hand takes the slider.
    button.timer = setInterval(() => (Number(slider()?.value) === button.step ? move(button.step + 1) : stop()), PAUSE);
    move(input.value === input.max ? 0 : Number(input.value) + 1);
  };
}
