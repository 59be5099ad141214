// A text that can be typed in. A see-through text box lies on top of the coloured words, so the
// browser itself does the caret, the selection and the input methods.

const SEND_MS = 250; // after a key
const RESEND_MS = 2_000; // while the server has not answered, as during its restart
const BURST_MS = 2_000; // a pause this long begins a new step for Undo
const STORED = "genlab.typing";

// The one stretch that differs between two texts, in whole characters as Python counts them.
// It begins by `latestStart` and ends no earlier than `earliestEnd` of the new text.
function difference(before, after, latestStart = Infinity, earliestEnd = 0) {
  const [old, now] = [[...before], [...after]];
  const mostStart = Math.min(old.length, now.length, [...before.slice(0, latestStart)].length);
  let start = 0;
  while (start < mostStart && old[start] === now[start]) start++;
  const room = Math.min(old.length, now.length) - start;
  const mostEnd = Math.min(room, [...after.slice(earliestEnd)].length);
  let end = 0;
  while (end < mostEnd && old.at(-1 - end) === now.at(-1 - end)) end++;
  return { start, stop: old.length - end, typed: now.slice(start, now.length - end).join("") };
}

// The edits that the server has not yet taken: a Typing of workspace/drafts.py. They are sent
// again and again until it has, and they outlast a reload.
function createOutbox(root) {
  const editor = Math.random().toString(36).slice(2);
  let number = 0;
  let timer = null;
  let isDue = false; // whether a key is about to be sent
  let typing = JSON.parse(sessionStorage.getItem(STORED));

  function send() {
    clearTimeout(timer);
    isDue = false;
    if (!typing || !root.isConnected) return;
    root.store("typing", { ...typing, sent: Date.now() });
    timer = setTimeout(send, RESEND_MS);
  }

  if (typing) timer = setTimeout(send, SEND_MS);

  function add(base, text, { start, stop, typed }, burst) {
    typing ??= { editor, draft_id: root.view.editor.draft_id, base, edits: [] };
    number = Math.max(number, typing.edits.at(-1)?.[0] ?? 0) + 1;
    typing = { ...typing, text, edits: [...typing.edits, [number, start, stop, typed, burst]] };
    sessionStorage.setItem(STORED, JSON.stringify(typing));
    if (isDue) return;
    clearTimeout(timer);
    timer = setTimeout(send, SEND_MS);
    isDue = true;
  }

  // Empty the outbox if the server has taken all of it.
  function confirm([takenFrom, takenNumber]) {
    if (takenFrom !== typing?.editor || takenNumber !== typing.edits.at(-1)[0]) return;
    typing = null;
    sessionStorage.removeItem(STORED);
  }

  return { add, send, confirm, text: () => typing?.text };
}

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

  const outbox = createOutbox(root);
  let text = (box.value = outbox.text() ?? ""); // before the key that is being handled
  let selection = [0, 0]; // likewise
  let last = { time: 0, type: "", burst: Date.now() };

  // Draw the server's tokens that the box still begins and ends with, and the rest as plain text.
  function drawWords() {
    const [{ spans }] = root.view.texts;
    let [first, last, start, stop] = [0, spans.length, 0, box.value.length];
    while (first < last && box.value.startsWith(spans[first], start)) start += spans[first++].length;
    while (last > first && box.value.slice(start, stop).endsWith(spans[last - 1])) {
      stop -= spans[--last].length;
    }
    const drawn = spans.map((span, i) => (i < first || i >= last ? drawSpan(span, i) : []));
    const rest = start < stop ? make("span", "word typed", box.value.slice(start, stop)) : "";
    words.replaceChildren();
    for (const nodes of [...drawn.slice(0, first), [rest], ...drawn.slice(first)]) {
      words.append(...nodes);
    }
    words.dir = box.dir = direction([box.value]);
  }

  box.onbeforeinput = () => {
    selection = [box.selectionStart, box.selectionEnd];
  };
  box.oninput = ({ inputType, isComposing }) => {
    const isReplacing = selection[0] !== selection[1] && !isComposing;
    const type = inputType?.replace("LineBreak", "Text");
    const goesOn = Date.now() - last.time < BURST_MS && type === last.type && !isReplacing;
    last = { time: Date.now(), type, burst: goesOn ? last.burst : last.burst + 1 };
    const edit = difference(text, box.value, selection[0], box.selectionEnd);
    outbox.add(text, box.value, edit, last.burst);
    text = box.value;
    root.player.skip();
    drawWords();
    paint(root);
  };
  box.onblur = outbox.send;
  box.onmousedown = () => {
    if (root.player.isWriting()) root.player.skip();
  };
  box.onkeydown = (event) => {
    // On a keyboard without Latin letters, a shortcut goes by the key's place.
    const key = /^\w+$/.test(event.key) ? event.key : event.code.replace("Key", "");
    const commands = { enter: "write", z: event.shiftKey ? "redo" : "undo", y: "redo" };
    const command = (event.ctrlKey || event.metaKey) && commands[key.toLowerCase()];
    if (!command || event.altKey) return;
    event.preventDefault();
    last.time = 0;
    outbox.send();
    root.send("command", command);
  };

  // Show the server's text. The caret goes to the end of what changed, unless the person is typing.
  function adopt(newText) {
    const { start, typed } = difference(text, newText);
    const before = [...newText].slice(0, start).join("").length;
    const isTyping = Date.now() - last.time < BURST_MS && box.selectionStart <= before;
    const caret = isTyping ? box.selectionStart : before + typed.length;
    text = box.value = newText;
    box.setSelectionRange(caret, caret);
    drawWords();
    let reached = 0;
    const token = root.view.texts[0].spans.findIndex((span) => (reached += span.length) >= caret);
    if (token >= 0) bringIntoView(elementsOf(root, token)[0]);
  }

  function update() {
    const { editor, texts } = root.view;
    title.textContent = texts[0].title;
    box.placeholder = editor.placeholder;
    outbox.confirm(editor.taken);
    if (outbox.text() === undefined && text !== editor.text) adopt(editor.text);
    else drawWords();
  }

  return { update };
}
