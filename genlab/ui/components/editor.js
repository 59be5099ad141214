// A text that can be typed in. A see-through text box lies on top of the coloured words, so the
// browser itself does the caret, the selection and the input methods.

const SEND_MS = 250; // after the last key
const RESEND_MS = 2_000; // while the server has not answered, as during its restart
const BURST_MS = 2_000; // a pause this long begins a new step for Undo
const MARGIN = 100; // pixels of words that are drawn above and below those in view

const newId = () => crypto.getRandomValues(new BigUint64Array(1))[0].toString(16).padStart(16, "0");

// The typing that the server has not yet saved, as Typings of workspace/drafts.py. It outlasts a
// change of page and, unless the browser forbids storage, a reload.
function createOutbox(root) {
  const outbox = (window.genlabOutbox ??= { id: "", typings: [] });
  let timer;
  try {
    if (!outbox.id) Object.assign(outbox, JSON.parse(sessionStorage.genlabOutbox ?? "{}"));
    delete sessionStorage.genlabOutbox;
    window.onpagehide = () => (sessionStorage.genlabOutbox = JSON.stringify(outbox));
  } catch {}

  function send(delay = 0) {
    clearTimeout(timer);
    if (!outbox.typings.length || !root.isConnected) return;
    if (!delay) root.store("typing", { ...outbox, sent: Date.now() });
    timer = setTimeout(send, delay || RESEND_MS);
  }

  function add(typing) {
    outbox.typings = [...outbox.typings.filter((each) => each.draft_id !== typing.draft_id), typing];
    outbox.id = newId();
    send(SEND_MS);
  }

  function latest() {
    if (root.view.editor.saved === outbox.id) outbox.typings = [];
    return outbox.typings.at(-1);
  }

  send(SEND_MS);
  return { add, send, latest };
}

// The number of characters with which two texts begin alike, and then with which they end alike.
function agreement(one, other) {
  const most = Math.min(one.length, other.length);
  let [start, end] = [0, 0];
  while (start < most && one[start] === other[start]) start++;
  while (start + end < most && one[one.length - 1 - end] === other[other.length - 1 - end]) end++;
  return [start, end];
}

// The coloured words. Only the lines in view are drawn, so a key costs no more in a long text.
// The ruler is an unseen copy of the whole text, which tells where each line lies.
function createSheet(root, box) {
  const [sheet, ruler, words] = root.querySelectorAll(".sheet, .ruler, .words");
  const measured = ruler.appendChild(new Text());
  let [from, to] = [0, 0]; // the characters that are drawn

  // How far down the ruler the first letter from a character on lies.
  function depthOf(offset) {
    const letter = new Range();
    letter.setStart(measured, offset + measured.data.slice(offset).search(/\S/));
    letter.setEnd(measured, letter.startOffset + 1);
    const { top, height } = [...letter.getClientRects()].at(-1) ?? { top: 0, height: 0 };
    return top + height / 2 - ruler.getBoundingClientRect().top;
  }

  function firstLineBelow(depth) {
    let [low, high] = [0, measured.length - 1];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (depthOf(middle) < depth) low = middle + 1;
      else high = middle;
    }
    return low && low + measured.data.slice(low).match(/^\s*\n|^\s*/)[0].length;
  }

  // Draw the server's tokens that the box still holds, and the rest as plain typing.
  function draw() {
    const [text, saved] = [box.value, root.view.editor.text];
    const [sameStart, sameEnd] = agreement(text, saved);
    const typed = (start, stop) => (start < stop ? make("span", "word typed", text.slice(start, stop)) : "");
    const nodes = [];
    let [end, reached] = [0, from];
    root.view.texts[0].spans.forEach((span, token) => {
      let start = end;
      end += span.length;
      if (end > sameStart && start < saved.length - sameEnd) return;
      if (end > sameStart) start += text.length - saved.length;
      if (start < from || start > to) return;
      nodes.push(typed(reached, start), ...drawSpan(span, token));
      reached = start + span.length;
    });
    words.replaceChildren(...nodes.filter(Boolean), typed(reached, to));
    words.parentElement.dir = direction([text.slice(0, 500)]);
    paint(root, words.querySelectorAll("[data-token]"));
  }

  function layOut(caret) {
    if (measured.data !== `${box.value}.`) measured.data = `${box.value}.`;
    if (caret !== undefined) scrollToShow(sheet, depthOf(caret) - 20, depthOf(caret) + 28);
    from = firstLineBelow(sheet.scrollTop - MARGIN);
    to = firstLineBelow(sheet.scrollTop + sheet.clientHeight + MARGIN);
    words.style.top = from ? `calc(${depthOf(from)}px - 0.5lh)` : "";
    draw();
  }

  // A key usually leaves every line where it was, and then nothing needs measuring.
  function afterKey(growth) {
    const height = words.offsetHeight;
    to += growth;
    draw();
    if (Math.abs(growth) > 1 || words.offsetHeight !== height) layOut();
  }

  sheet.onscroll = () => layOut();
  new ResizeObserver(sheet.onscroll).observe(ruler);
  return { layOut, afterKey };
}

function createEditor(root) {
  root.texts.append(root.parentNode.querySelector("template").content.cloneNode(true));
  const [newText, save, refusal, box] = root.querySelectorAll(".new, .save, .refusal, textarea");
  save.after(copyButton("Copy", () => box.value));
  const [outbox, sheet] = [createOutbox(root), createSheet(root, box)];
  let text = (box.value = outbox.latest()?.bursts.at(-1)?.text ?? ""); // before the latest key
  let last = null; // the latest key, while its burst may go on

  box.onbeforeinput = ({ inputType, isComposing }) => {
    const type = inputType.replace("LineBreak", "Text");
    const hasMoved = box.selectionStart !== last?.caret || box.selectionEnd !== last.caret;
    const goesOn = type === last?.type && Date.now() - last.time < BURST_MS;
    if (!goesOn || (hasMoved && !isComposing)) last = { id: newId(), keys: 0, type };
  };
  box.oninput = () => {
    const { draft_id, version_id: base, most_characters: most, too_long } = root.view.editor;
    const growth = box.value.length - text.length;
    refusal.textContent = growth > 0 && box.value.length > most ? too_long : "";
    if (refusal.textContent) return show(text, box.selectionEnd - growth);
    text = box.value;
    last = { id: newId(), ...last, keys: (last?.keys ?? 0) + 1, time: Date.now(), caret: box.selectionEnd };
    const burst = { id: last.id, keys: last.keys, text, after_caret: text.length - last.caret };
    const typing = outbox.latest() ?? { draft_id, base, bursts: [] };
    outbox.add({ ...typing, bursts: [...typing.bursts.filter(({ id }) => id !== burst.id), burst] });
    box.onmousedown();
    sheet.afterKey(growth);
  };
  box.onmousedown = () => root.player.isWriting() && root.player.skip();
  box.onblur = sendNow;
  box.onkeydown = (event) => {
    // On a keyboard without Latin letters, a shortcut goes by the key's place.
    const key = /^\w+$/.test(event.key) ? event.key : event.code.replace("Key", "");
    const commands = { enter: "write", z: event.shiftKey ? "redo" : "undo", y: "redo" };
    const command = (event.ctrlKey || event.metaKey) && commands[key.toLowerCase()];
    if (!command || event.altKey) return;
    event.preventDefault();
    sendNow();
    root.send("command", [command]);
  };
  // These two need no server, so the next key is in the new text, and a full disk stops no saving.
  newText.onclick = () => {
    outbox.add({ draft_id: newId(), base: ["", 0], bursts: [] });
    show("", 0);
    sendNow();
    box.focus();
  };
  save.onclick = () => {
    const name = text.slice(0, 48).match(/[\p{L}\p{M}\p{N}]+/gu)?.join("-") ?? "genlab";
    const href = URL.createObjectURL(new Blob([text], { type: "text/plain" }));
    Object.assign(make("a"), { href, download: `${name}.txt` }).click();
  };

  function sendNow() {
    last = null;
    outbox.send();
  }

  function show(newText, caret) {
    [text, box.value, last] = [newText, newText, null];
    box.setSelectionRange(caret, caret);
    sheet.layOut(caret);
  }

  // Show the server's text, unless there is newer typing. The caret goes to the end of the change.
  function update() {
    const saved = root.view.editor.text;
    if (outbox.latest() || text === saved) sheet.layOut();
    else show(saved, saved.length - agreement(text, saved)[1]);
  }

  function reveal(token) {
    const before = root.view.texts[0].spans.slice(0, token).join("");
    if (!outbox.latest()) sheet.layOut(before.length);
  }

  return { update, reveal };
}
