// Live writing: a view's new tokens appear one by one, each word with its card and its draw.
// The model has written them all already. Each text is a lane, and the lanes play side by side.

const CHARACTER_MS = 26; // a brisk reader's pace
const LONGEST_MS = 20_000; // a long text goes quicker, so that it ends in this time
const WEIGHING_MS = 900; // in slow mode, the guesses show alone for this long
const DRAWN_MS = 700; // and then with the one that was drawn

function laneOf(view, { spans, start }) {
  const prompt = new Set(view.marks.prompt);
  const tokens = spans.map((_, i) => start + i).filter((i) => i >= view.new_from && !prompt.has(i));
  const lengths = tokens.map((token) => Math.max(spans[token - start].length, 1));
  const pace = Math.min(CHARACTER_MS, LONGEST_MS / lengths.reduce((sum, n) => sum + n, 1));
  return { tokens, waits: lengths.map((length) => pace * length), next: tokens.length };
}

function createPlayer(root) {
  let lanes = [];
  let isPaused = false;
  let isSlow = false;
  const isWriting = () => lanes.some((lane) => lane.next < lane.tokens.length);

  const hint = make("span", "hint");
  const buttons = { play: make("button", ""), skip: make("button", "", "Skip") };
  buttons.slow = make("button", "", "Slow: show each draw");
  const controls = make("div", "controls", "", hint, buttons.play, buttons.skip, buttons.slow);

  function showControls() {
    hint.textContent = root.view.hint;
    controls.hidden = !lanes.length && !root.view.hint;
    for (const button of Object.values(buttons)) button.hidden = !lanes.length;
    buttons.play.textContent = !isWriting() ? "Replay" : isPaused ? "Play" : "Pause";
    buttons.skip.ariaDisabled = !isWriting();
    buttons.slow.ariaPressed = isSlow;
    root.ariaBusy = isWriting();
    root.aside.ariaLive = isWriting() ? "off" : "polite";
  }

  function hideUnwritten() {
    const unwritten = new Set(lanes.flatMap((lane) => lane.tokens.slice(lane.next)));
    for (const element of root.querySelectorAll("[data-token]")) {
      element.classList.toggle("unwritten", unwritten.has(Number(element.dataset.token)));
      element.classList.remove("newest");
    }
  }

  function showDraw(token, isDrawn) {
    const candidates = root.view.draws[token];
    if (!candidates) return;
    if (root.view.layout !== "rows") {
      const title = isDrawn ? titleOfDraw(candidates) : "Its guesses for the next token";
      drawGuesses(root, { title, candidates }, isDrawn);
    } else if (isSlow) drawChips(root, token, isDrawn);
  }

  function step(lane) {
    if (!isWriting()) return finish();
    if (lane.next === lane.tokens.length) return;
    if (!isSlow) return arrive(lane);
    showDraw(lane.tokens[lane.next], false);
    lane.timer = setTimeout(arrive, WEIGHING_MS, lane);
  }

  function arrive(lane) {
    const token = lane.tokens[lane.next];
    for (const element of elementsOf(root, token - 1)) element.classList.remove("newest");
    for (const element of elementsOf(root, token)) {
      element.classList.replace("unwritten", "newest");
      bringIntoView(element);
    }
    showDraw(token, true);
    lane.timer = setTimeout(step, isSlow ? DRAWN_MS : lane.waits[lane.next], lane);
    lane.next += 1;
  }

  function halt() {
    for (const lane of lanes) clearTimeout(lane.timer);
    drawChips(root, null);
  }

  function resume() {
    halt();
    isPaused = false;
    showControls();
    lanes.forEach(step);
  }

  function play(playing) {
    for (const lane of playing) lane.next = 0;
    hideUnwritten();
    resume();
  }

  function finish() {
    skip();
    showEnd();
  }

  function skip() {
    halt();
    for (const lane of lanes) lane.next = lane.tokens.length;
    hideUnwritten();
    showControls();
    showIdleGuesses(root);
  }

  // A text stays at its end, but the rows of a comparison go back to their prompt.
  function showEnd() {
    for (const lane of lanes) elementsOf(root, lane.tokens.at(-1)).forEach(bringIntoView);
    for (const row of root.querySelectorAll(".rows .prose")) row.scrollTop = 0;
  }

  buttons.skip.onclick = finish;
  buttons.play.onclick = () => {
    if (!isWriting()) return play(lanes);
    if (isPaused) return resume();
    for (const lane of lanes) clearTimeout(lane.timer);
    isPaused = true;
    showControls();
  };
  buttons.slow.onclick = () => {
    isSlow = !isSlow;
    if (isWriting()) resume();
    else if (isSlow) play(lanes);
    showControls();
  };

  // `changed` are the texts that differ from the last view's. Only they are written out.
  function update(changed) {
    const { view } = root;
    const isLive = view.new_from !== null;
    if (isLive && !changed.length && isWriting() && lanes.length === view.texts.length) {
      return hideUnwritten();
    }
    halt();
    lanes = isLive ? view.texts.map((text) => laneOf(view, text)) : [];
    const playing = lanes.filter((lane, i) => lane.tokens.length && changed.includes(view.texts[i]));
    const isStill = matchMedia("(prefers-reduced-motion: reduce)").matches && !isSlow;
    if (playing.length && !isStill) return play(playing);
    if (playing.length) finish();
    else skip();
  }

  return { controls, update, skip, isWriting };
}
