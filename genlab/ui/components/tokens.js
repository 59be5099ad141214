// Draws a View from tokens.py. A book's words only ever reach the page through textContent.
// live.js and editor.js are joined to this file, and the three share their functions.

const RIGHT_TO_LEFT = /[\p{Script=Hebrew}\p{Script=Arabic}]/gu;

function make(tag, className, text, ...children) {
  const element = Object.assign(document.createElement(tag), { className });
  element.textContent = text ?? "";
  element.append(...children);
  return element;
}

// Every element that stands for one of the tokens: its word, and its cards.
function elementsOf(root, ...tokens) {
  return [...root.querySelectorAll(tokens.map((token) => `[data-token="${token}"]`).join())];
}

function direction(pieces) {
  const text = pieces.join("").replaceAll("<UNK>", "");
  const count = (pattern) => text.match(pattern)?.length ?? 0;
  return 2 * count(RIGHT_TO_LEFT) > count(/\p{L}/gu) ? "rtl" : "ltr";
}

// A page on a classroom's plain HTTP address has no navigator.clipboard, so this copies a selection.
function copyButton(label, getText) {
  const button = make("button", "copy", label);
  button.onclick = () => {
    const source = Object.assign(make("textarea", "copying", getText()), { readOnly: true });
    button.after(source);
    source.focus({ preventScroll: true });
    source.setSelectionRange(0, source.value.length);
    button.textContent = document.execCommand("copy") ? "Copied" : "Could not copy";
    source.remove();
    button.focus();
    setTimeout(() => (button.textContent = label), 1500);
  };
  return button;
}

// A token's span of the text, as a word between any spaces.
function drawSpan(span, token) {
  const [, before, letters, after] = span.match(/^(\s*)(.*?)(\s*)$/s);
  const word = make("span", "word", letters);
  word.dataset.token = token;
  return [before, word, after];
}

function drawText({ title, spans, start, notes }, layout) {
  const prose = make("div", "prose");
  prose.dir = direction(spans);
  spans.forEach((span, i) => prose.append(...drawSpan(span, start + i)));
  const header = make("header", "", "", make("h4", "", title));
  header.append(...notes.map((note) => make("div", "note", note)));
  if (spans.length) header.append(copyButton("Copy", () => spans.join("")));
  const section = make("section", "", "", header, prose);
  if (layout === "rows") section.append(moreButton(section, prose), make("div", "chips"));
  return section;
}

// A row has room for a few lines. This button shows while there are more, and opens the row.
function moreButton(section, prose) {
  const button = make("button", "more", "… more");
  button.onclick = () => (button.textContent = section.classList.toggle("open") ? "Less" : "… more");
  new ResizeObserver(() => {
    const isCut = prose.scrollHeight > prose.clientHeight + 4;
    button.hidden = !isCut && !section.classList.contains("open");
  }).observe(prose);
  return button;
}

function drawPanel({ title, rows, start, empty }) {
  const names = Object.keys(rows).filter((name) => rows[name].some((line) => line !== ""));
  const cards = make("div", "cards");
  cards.dir = direction(rows.token);
  cards.role = "listbox";
  cards.ariaLabel = title;
  cards.style.setProperty("--lines", names.length);
  rows.token.forEach((_, i) => {
    const shown = names.filter((name) => rows[name][i] !== "");
    const lines = shown.map((name) => make("bdi", `line-${name}`, String(rows[name][i])));
    const card = make("div", "card", "", ...lines);
    card.dataset.token = start + i;
    card.role = "option";
    card.tabIndex = i ? -1 : 0;
    cards.append(card);
  });
  const order = names.filter((name) => name !== "typed");
  const legend = make("span", "legend", order.length > 1 ? order.join(" → ") : "");
  const header = make("header", "", "", make("h4", "", `${title} `, legend));
  if (rows.index?.length) header.append(copyButton("Copy indexes", () => rows.index.join(" ")));
  return make("section", "", "", header, rows.token.length ? cards : make("p", "legend", empty));
}

// Give elements their token's marks as classes, and its shade.
function paint(root, elements = root.querySelectorAll("[data-token]")) {
  for (const element of elements) {
    const token = Number(element.dataset.token);
    const marks = Object.keys(root.marks).filter((name) => root.marks[name].has(token));
    element.className = [element.classList[0], ...marks].join(" ");
    element.style.setProperty("--shade", root.view.shades[token] ?? "");
  }
}

// Move a mark that one token has at a time.
function moveMark(root, name, token) {
  const earlier = root.marks[name];
  root.marks[name] = new Set(token === null ? [] : [token]);
  paint(root, elementsOf(root, token, ...earlier));
}

function percent(share) {
  return share >= 0.001 || !share ? `${(100 * share).toFixed(1)}%` : "<0.1%";
}

function bar(share) {
  const cell = make("td", "bar", percent(share));
  cell.style.setProperty("--share", share);
  return cell;
}

// The table beside the text: the entries that one token was drawn from, or may be.
function drawGuesses(root, { title, candidates, note }, isDrawn = true) {
  const isFull = "before" in candidates[0];
  const titles = ["Token", "Index", ...(isFull ? ["The model's probability"] : [])];
  const head = [...titles, "Chance of being drawn"].map((name) => make("th", "", name));
  const rows = candidates.map((candidate) => {
    const entry = make(isFull ? "button" : "span", "entry", candidate.token);
    if (isFull) {
      entry.dataset.candidate = candidate.id;
      entry.disabled = candidate.turned_off;
    }
    const reasons = make("span", "reasons", candidate.reasons?.join("; "));
    const cells = [make("td", "", "", entry, reasons), make("td", "line-index", candidate.id)];
    const bars = (isFull ? [candidate.before, candidate.after] : [candidate.after]).map(bar);
    return make("tr", candidate.chosen && isDrawn ? "chosen" : "", "", ...cells, ...bars);
  });
  const header = make("header", "", "", make("h4", "", title));
  if (isFull && root.marks.picked.size) header.append(make("button", "close", "Close"));
  const table = make("table", "", "", make("tr", "", "", ...head), ...rows);
  const box = make("div", "guesses", "", table, make("p", "legend", note));
  box.tabIndex = isFull ? -1 : 0;
  root.aside.replaceChildren(header, box);
}

// Show the guesses that a token was drawn from. A row has no table, so it shows a few in one line.
function showDraw(root, token, isDrawn) {
  const candidates = root.view.draws[token];
  if (!candidates) return;
  const drawn = candidates.find((each) => each.chosen);
  const title = isDrawn ? `It drew “${drawn.token}” from these guesses` : "Its guesses for the next token";
  if (root.view.layout !== "rows") return drawGuesses(root, { title, candidates }, isDrawn);
  const chips = [...new Set([...candidates.slice(0, 3), drawn])].map((each) =>
    make("span", each.chosen && isDrawn ? "chosen" : "", `${each.token} ${percent(each.after)}`),
  );
  elementsOf(root, token)[0].closest("section").querySelector(".chips").replaceChildren(...chips);
}

function drawOffers(root) {
  const buttons = root.view.editor.offers.map((offer, number) => {
    const onclick = () => root.send("command", ["accept", number]);
    return Object.assign(make("button", "offer", offer), { dir: "auto", onclick });
  });
  const header = make("header", "", "", make("h4", "", "Three ways to go on. Pick one!"));
  root.aside.replaceChildren(header, make("div", "guesses", "", ...buttons));
}

// While nothing is being written, show the offers, the server's inspection or a recorded draw.
function showIdleGuesses(root) {
  const { inspection, draws, editor, layout } = root.view;
  const [picked] = root.marks.picked;
  for (const shown of root.querySelectorAll(".inspector, .chips")) shown.replaceChildren();
  if (editor?.offers.length && picked === undefined) drawOffers(root);
  else if (inspection) drawGuesses(root, inspection);
  else showDraw(root, picked ?? (layout === "rows" ? null : Object.keys(draws)[0]), true);
}

function scrollToShow(box, top, bottom) {
  box.scrollTop = Math.max(Math.min(box.scrollTop, top), bottom - box.clientHeight);
}

// Scroll the boxes that hold a token, and not the page, until it shows in each.
function reveal(root, token, source) {
  if (token === undefined || token === null) return;
  if (!source?.matches(".word")) root.editor?.reveal(token);
  for (const element of elementsOf(root, token)) {
    const [box, top] = [element.parentElement, element.offsetTop];
    const line = parseFloat(getComputedStyle(box).lineHeight);
    const lineTop = line * Math.round(top / line);
    const bottom = top + element.offsetHeight + (element.matches(".card") ? 2 : 12);
    if (element === source) continue;
    if (box.matches(".rows .prose")) scrollToShow(box, lineTop, Math.floor(lineTop + line));
    else scrollToShow(box, top - 2, bottom);
  }
}

// The token under the pointer. In the editor, the words lie beneath the text box.
function tokenAt(root, event) {
  const beneath = event.target.matches("textarea")
    ? root.getRootNode().elementsFromPoint(event.clientX, event.clientY)
    : [event.target.closest("[data-token]")];
  return beneath.find((element) => element?.dataset.token);
}

// Where the server inspects or selects a token, it is told of a click. Elsewhere the page answers.
function pick(root, token) {
  if (!root.view.inspection && root.view.selected === null) moveMark(root, "picked", token);
  else if (!root.marks.picked.has(token)) root.send("pick", token ?? -1);
  root.player.skip();
}

function listen(root) {
  const light = (source) => {
    const token = source ? Number(source.dataset.token) : null;
    root.classList.toggle("pointing", root.marks.pickable.has(token));
    if (root.marks.lit.has(token)) return;
    moveMark(root, "lit", token);
    if (!root.player.isWriting()) reveal(root, token, source);
  };
  root.onmousemove = (event) => light(tokenAt(root, event));
  root.onmouseleave = () => light(undefined);
  root.addEventListener("focusin", ({ target }) => target.dataset.token && light(target));
  root.onclick = (event) => {
    const { target } = event;
    const source = tokenAt(root, event);
    if (source?.matches(".pickable")) pick(root, Number(source.dataset.token));
    if (target.matches(".close")) pick(root, null);
    if (target.dataset.candidate) root.send("command", ["choose", Number(target.dataset.candidate)]);
  };
  root.onkeydown = (event) => {
    if (event.key === "Escape" && root.marks.picked.size) pick(root, null);
    else if (event.key === "Escape") root.player.skip();
    const card = event.target.closest(".card");
    if (card && moveAmongCards(card, event.key)) event.preventDefault();
  };
}

function moveAmongCards(card, key) {
  const cards = [...card.parentElement.children];
  const forward = card.parentElement.dir === "rtl" ? -1 : 1;
  const moves = { ArrowRight: forward, ArrowLeft: -forward, ArrowDown: 10, ArrowUp: -10 };
  const move = { ...moves, Home: -Infinity, End: Infinity }[key];
  if (key === "Enter" || key === " ") card.click();
  else if (move) {
    const next = cards[Math.max(0, Math.min(cards.length - 1, cards.indexOf(card) + move))];
    card.tabIndex = -1;
    next.tabIndex = 0;
    next.focus();
  } else return false;
  return true;
}

function mount(root) {
  [root.texts, root.aside, root.panels] = root.querySelectorAll(".texts, .inspector, .panels");
  // These marks belong to the browser. The view brings the others.
  root.marks = { unwritten: new Set(), newest: new Set(), lit: new Set(), picked: new Set() };
  root.player = createPlayer(root);
  listen(root);
}

export default function ({ data: view, parentElement, setStateValue, setTriggerValue }) {
  const root = parentElement.querySelector(".view");
  if (!root.view) mount(root);
  const earlier = root.view ?? { texts: [], panels: [] };
  const differs = (one, other) => JSON.stringify(one) !== JSON.stringify(other);
  const hadFocus = root.contains(root.getRootNode().activeElement);
  Object.assign(root, { view, send: setTriggerValue, store: setStateValue });
  root.className = `view ${view.layout}`;
  root.classList.toggle("large", view.large);
  root.style.setProperty("--card-rows", view.card_rows);

  // Tokens are drawn again only when they change, so that a click keeps the focus and the scroll.
  const changed = view.texts.filter(({ spans }) =>
    earlier.texts.every((text) => differs(text.spans, spans)),
  );
  const { unwritten, newest, lit, picked } = root.marks;
  const marks = Object.entries(view.marks).map(([name, tokens]) => [name, new Set(tokens)]);
  root.marks = { ...Object.fromEntries(marks), pickable: new Set(view.pickable), unwritten, newest, lit, picked };
  if (changed.length || view.inspection || view.selected !== null) moveMark(root, "picked", view.selected);
  if (view.editor) (root.editor ??= createEditor(root)).update();
  else if (differs(view.texts, earlier.texts)) {
    root.texts.replaceChildren(...view.texts.map((text) => drawText(text, view.layout)));
  }
  if (differs(view.panels, earlier.panels)) {
    root.panels.replaceChildren(...view.panels.map(drawPanel));
    for (const cards of root.querySelectorAll(".beside:has(.editor) .cards")) cards.scrollTop = cards.scrollHeight;
  }
  paint(root);
  root.player.update(changed);
  if (root.player.isWriting()) return;

  const [token] = root.marks.picked;
  reveal(root, token);
  if (hadFocus && !root.contains(root.getRootNode().activeElement)) {
    const target = elementsOf(root, token).at(-1) ?? root.querySelector("textarea, .pickable.card");
    target?.focus({ preventScroll: true });
  }
}
