// Live writing: a view's new tokens appear one by one, each word with its card and its draw.
// The model has written them all already. Each text is a lane, and the lanes play side by side.

const CHARACTER_MS = 26; // a brisk reader's pace
const LONGEST_MS = 20_000; // a long text goes quicker, so that it ends in this time
const WEIGHING_MS = 900; // in slow mode, the guesses show alone for this long
const DRAWN_MS = 700; // and then with the one that was drawn

// A text's new tokens, each with the time to wait after it.
function laneOf(view, { spans, start }) {
  const all = spans.map((span, i) => ({ token: start + i, length: span.length || 1 }));
  const lane = all.filter(({ token }) => token >= view.new_from && !view.marks.prompt?.includes(token));
  const pace = Math.min(CHARACTER_MS, LONGEST_MS / lane.reduce((sum, { length }) => sum + length, 1));
  return lane.map(({ token, length }) => ({ token, wait: pace * length }));
}

function createPlayer(root) {
  const [hint, playButton, skipButton, slowButton] = root.querySelector(".controls").children;
  const { unwritten, newest } = root.marks;
  const isWriting = () => unwritten.size > 0;
  let [lanes, isPaused, isSlow] = [[], false, false];

  // Stop every lane, show the controls, and go on from where each lane is unless it is paused.
  function carryOn() {
    for (const lane of lanes) clearTimeout(lane.timer);
    hint.textContent = root.view.hint;
    playButton.hidden = skipButton.hidden = slowButton.hidden = !lanes.length;
    playButton.textContent = !isWriting() ? "Replay" : isPaused ? "Play" : "Pause";
    skipButton.ariaDisabled = !isWriting();
    slowButton.ariaPressed = isSlow;
    root.ariaBusy = isWriting();
    root.aside.ariaLive = isWriting() ? "off" : "polite";
    if (isWriting() && !isPaused) lanes.forEach(weigh);
  }

  function weigh(lane) {
    if (!isWriting()) return finish();
    const next = lane.find(({ token }) => unwritten.has(token));
    if (!next) return;
    if (!isSlow) return arrive(lane, next);
    showDraw(root, next.token, false);
    lane.timer = setTimeout(arrive, WEIGHING_MS, lane, next);
  }

  function arrive(lane, { token, wait }) {
    unwritten.delete(token);
    newest.add(token).delete(token - 1);
    paint(root, elementsOf(root, token - 1, token));
    reveal(root, token);
    if (isSlow || root.view.layout !== "rows") showDraw(root, token, true);
    lane.timer = setTimeout(weigh, isSlow ? DRAWN_MS : wait, lane);
  }

  // Write these lanes from their start, and show the others whole.
  function play(playing) {
    unwritten.clear();
    newest.clear();
    for (const { token } of playing.flat()) unwritten.add(token);
    isPaused = false;
    paint(root);
    showIdleGuesses(root);
    carryOn();
  }

  // The editor stays at its end. A comparison's rows, and cards elsewhere, go back to the prompt.
  function finish() {
    play([]);
    for (const lane of lanes) reveal(root, lane.at(-1)?.token);
    for (const box of root.editor ? [] : root.querySelectorAll(".rows .prose, .cards")) box.scrollTop = 0;
  }

  skipButton.onclick = finish;
  playButton.onclick = () => {
    isPaused = !isPaused;
    if (isWriting()) carryOn();
    else play(lanes);
  };
  slowButton.onclick = () => {
    [isSlow, isPaused] = [!isSlow, false];
    if (isSlow && !isWriting()) play(lanes);
    else carryOn();
  };

  // `changed` are the texts that differ from the last view's. Only they are written out.
  function update(changed) {
    const { texts, new_from } = root.view;
    if (new_from !== null && !changed.length && isWriting() && lanes.length === texts.length) return;
    for (const lane of lanes) clearTimeout(lane.timer);
    lanes = new_from === null ? [] : texts.map((text) => laneOf(root.view, text));
    const playing = lanes.filter((lane, i) => lane.length && changed.includes(texts[i]));
    const isStill = matchMedia("(prefers-reduced-motion: reduce)").matches && !isSlow;
    if (playing.length && isStill) finish();
    else play(playing);
  }

  return { update, skip: () => play([]), isWriting };
}
