// A text that can be typed in. A see-through text box lies on top of the coloured words, so the
// browser itself does the caret, the selection and the input methods.

const SEND_MS = 250; // after the last key
const BURST_MS = 2_000; // a pause this long begins a new step for Undo

function drawOffers(root) {
  const buttons = root.view.editor.offers.map((offer, number) => {
    const button = Object.assign(make("button", "offer", offer), { dir: "auto" });
    button.onclick = () => root.send("accept", number);
    return button;
  });
  const header = make("header", "", "", make("h4", "", "Three ways to go on. Pick one!"));
  root.aside.replaceChildren(header, make("div", "guesses", "", ...buttons));
}

function createEditor(root) {
  const words = make("div", "prose");
  words.ariaHidden = true;
  const box = Object.assign(make("textarea", "prose"), { spellcheck: false, ariaLabel: "The text" });
  const sheet = make("div", "sheet", "", make("div", "layers", "", words, box));
  const title = make("h4", "");
  const header = make("header", "", "", title, copyButton("Copy", () => box.value));
  root.texts.replaceChildren(make("section", "editor", "", header, sheet));

  let edit = null; // the latest one, until the server has taken it
  let timer = null;
  let lastKey = 0;
  let burst = "";
  const newId = () => Math.random().toString(36).slice(2);

  // Draw the server's tokens that the box still begins and ends with, and the rest as plain text.
  function drawWords() {
    const [{ spans }] = root.view.texts;
    let [first, last, start, stop] = [0, spans.length, 0, box.value.length];
    while (first < last && box.value.startsWith(spans[first], start)) start += spans[first++].length;
    while (last > first && box.value.slice(start, stop).endsWith(spans[last - 1])) {
      stop -= spans[--last].length;
    }
    const drawn = spans.map((span, i) => (i < first || i >= last ? drawSpan(span, i) : []));
    const rest = make("span", edit ? "word typed" : "", box.value.slice(start, stop));
    words.replaceChildren();
    for (const nodes of [...drawn.slice(0, first), [rest], ...drawn.slice(first)]) {
      words.append(...nodes);
    }
    words.dir = box.dir = direction([box.value]);
  }

  function send() {
    if (timer === null) return;
    clearTimeout(timer);
    timer = null;
    root.store("edit", edit);
  }

  box.oninput = () => {
    if (Date.now() - lastKey > BURST_MS) burst = newId();
    lastKey = Date.now();
    edit = { id: newId(), text: box.value, burst };
    root.player.skip();
    drawWords();
    paint(root);
    clearTimeout(timer);
    timer = setTimeout(send, SEND_MS);
  };
  box.onblur = send;
  box.onmousedown = () => {
    if (root.player.isWriting()) root.player.skip();
  };
  addEventListener("pagehide", send);
  box.onkeydown = (event) => {
    const commands = { enter: "write", z: event.shiftKey ? "redo" : "undo", y: "redo" };
    const command = (event.ctrlKey || event.metaKey) && commands[event.key.toLowerCase()];
    if (!command || event.altKey) return;
    event.preventDefault();
    send();
    root.send("command", command);
  };

  function update() {
    const { editor, texts } = root.view;
    title.textContent = texts[0].title;
    box.placeholder = editor.placeholder;
    if (edit?.id === editor.taken) edit = null;
    const isReplaced = !edit && box.value !== editor.text;
    if (isReplaced) box.value = editor.text;
    drawWords();
    if (isReplaced && root.view.new_from === null) sheet.scrollTop = sheet.scrollHeight;
  }

  return { update };
}
