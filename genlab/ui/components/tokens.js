// Draws a View from tokens.py. A book's words only ever reach the page through textContent.
// live.js and editor.js are joined to this file, and the three share their functions.

const RIGHT_TO_LEFT = /[\p{Script=Hebrew}\p{Script=Arabic}]/gu;

function make(tag, className, text, ...children) {
  const element = Object.assign(document.createElement(tag), { className });
  element.textContent = text ?? "";
  element.append(...children);
  return element;
}

// Every element that stands for a token: its word, and its cards. They light up together.
function elementsOf(root, token) {
  return [...root.querySelectorAll(`[data-token="${token}"]`)];
}

function direction(pieces) {
  const text = pieces.join("").replaceAll("<UNK>", "");
  const count = (pattern) => text.match(pattern)?.length ?? 0;
  return 2 * count(RIGHT_TO_LEFT) > count(/\p{L}/gu) ? "rtl" : "ltr";
}

// A page on a classroom's plain HTTP address has no navigator.clipboard, but this works on any.
function copy(text) {
  const fill = (event) => {
    event.clipboardData.setData("text/plain", text);
    event.preventDefault();
  };
  document.addEventListener("copy", fill, { once: true });
  document.execCommand("copy");
}

function copyButton(label, getText) {
  const button = make("button", "copy", label);
  button.onclick = () => {
    copy(getText());
    button.textContent = "Copied";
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

function paint(root) {
  const { view } = root;
  const attention = view.inspection?.attention ?? {};
  const strongest = Math.max(...Object.values(attention), 1e-9);
  const marks = Object.entries(view.marks).map(([name, tokens]) => [name, new Set(tokens)]);
  const pickable = new Set(view.pickable);
  for (const element of root.querySelectorAll("[data-token]")) {
    const token = Number(element.dataset.token);
    for (const [name, tokens] of marks) element.classList.toggle(name, tokens.has(token));
    element.classList.toggle("pickable", pickable.has(token));
    element.classList.toggle("picked", token === pickedToken(root));
    element.style.setProperty("--shade", view.shades[token] ?? 0);
    element.style.setProperty("--attention", (attention[token] ?? 0) / strongest);
  }
}

function pickedToken(root) {
  return root.view.inspection?.token ?? root.view.selected ?? root.picked;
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
function drawGuesses(root, { title, candidates, note, token }, isDrawn = true) {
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
  if (token != null) header.append(make("button", "close", "Close"));
  const table = make("table", "", "", make("tr", "", "", ...head), ...rows);
  const box = make("div", "guesses", "", table, make("p", "legend", note));
  box.tabIndex = isFull ? -1 : 0;
  root.aside.replaceChildren(header, box);
}

// A row has no table beside it, so its draws are shown in one line. With no token, none is.
function drawChips(root, token, isDrawn = true) {
  if (token === null || token === root.picked) {
    for (const chips of root.querySelectorAll(".chips")) chips.replaceChildren();
  }
  const shown = root.view.draws[token]?.filter((each, i) => i < 3 || each.chosen);
  if (!shown) return;
  const chip = (each) =>
    make("span", each.chosen && isDrawn ? "chosen" : "", `${each.token} ${percent(each.after)}`);
  const chips = elementsOf(root, token)[0].closest("section").querySelector(".chips");
  chips.replaceChildren(...shown.map(chip));
}

// While nothing is being written, show the server's inspection, or else a draw that came along.
function showIdleGuesses(root) {
  const { inspection, draws, editor } = root.view;
  const draw = draws[root.picked] ?? Object.values(draws)[0];
  if (root.view.layout === "rows") drawChips(root, root.picked);
  else if (editor?.offers.length && inspection.token == null) drawOffers(root);
  else if (inspection) drawGuesses(root, inspection);
  else if (draw) drawGuesses(root, { title: titleOfDraw(draw), candidates: draw });
  else root.aside.replaceChildren();
}

function titleOfDraw(candidates) {
  return `It drew “${candidates.find((each) => each.chosen).token}” from these guesses`;
}

// Scroll the box that holds an element, and not the page, until the element shows.
function bringIntoView(element) {
  const box = element.closest(".cards, .sheet") ?? element.parentElement;
  const line = parseFloat(getComputedStyle(box).lineHeight);
  let top = element.offsetTop - 2;
  let bottom = top + element.offsetHeight + (element.matches(".card") ? 4 : 14);
  if (box.matches(".rows .prose")) {  // a row scrolls by whole lines
    top = line * Math.round(element.offsetTop / line);
    bottom = Math.floor(top + line);
  }
  if (top < box.scrollTop) box.scrollTop = top;
  if (bottom > box.scrollTop + box.clientHeight) box.scrollTop = bottom - box.clientHeight;
}

// The token under the pointer. In the editor, the words lie beneath the text box.
function tokenAt(root, event) {
  const beneath = event.target.matches("textarea")
    ? root.getRootNode().elementsFromPoint(event.clientX, event.clientY)
    : [event.target.closest("[data-token]")];
  return beneath.find((element) => element?.dataset.token);
}

function pick(root, token) {
  if (token !== null) root.player.skip();
  if (root.view.inspection || root.view.selected !== null) {
    if (token !== pickedToken(root)) root.send("pick", token ?? -1);
    return;
  }
  root.picked = token;
  paint(root);
  showIdleGuesses(root);
}

function listen(root) {
  const light = (source) => {
    if (source === root.lit) return;
    root.lit = source;
    root.classList.toggle("pointing", Boolean(source?.matches(".pickable")));
    for (const element of root.querySelectorAll(".lit")) element.classList.remove("lit");
    for (const element of elementsOf(root, source?.dataset.token)) {
      element.classList.add("lit");
      if (element !== source && !root.player.isWriting()) bringIntoView(element);
    }
  };
  root.onmousemove = (event) => light(tokenAt(root, event));
  root.onmouseleave = () => light(undefined);
  root.addEventListener("focusin", ({ target }) => target.dataset.token && light(target));
  root.onclick = (event) => {
    const { target } = event;
    const source = tokenAt(root, event);
    if (source?.matches(".pickable")) pick(root, Number(source.dataset.token));
    if (target.matches(".close")) pick(root, null);
    if (target.dataset.candidate) root.send("choose", Number(target.dataset.candidate));
  };
  root.onkeydown = (event) => {
    if (event.key === "Escape") {
      root.player.skip();
      if (root.querySelector(".picked")) pick(root, null);
    }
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

function mount(parentElement) {
  const root = parentElement.appendChild(make("div", "view"));
  root.player = createPlayer(root);
  root.texts = make("div", "texts");
  root.aside = make("aside", "inspector");
  root.aside.ariaLabel = "The model's guesses";
  root.panels = make("div", "panels");
  root.append(root.player.controls, root.texts, root.aside, root.panels);
  root.picked = null;
  listen(root);
  return root;
}

export default function ({ data: view, parentElement, setStateValue, setTriggerValue }) {
  const root = parentElement.querySelector(".view") ?? mount(parentElement);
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
  if (changed.length) root.picked = null;
  if (view.editor) (root.editor ??= createEditor(root)).update();
  else if (differs(view.texts, earlier.texts)) {
    root.texts.replaceChildren(...view.texts.map((text) => drawText(text, view.layout)));
  }
  if (differs(view.panels, earlier.panels)) {
    root.panels.replaceChildren(...view.panels.map(drawPanel));
    const ends = view.editor ? root.querySelectorAll(".card:last-child") : [];
    ends.forEach(bringIntoView);
  }
  paint(root);
  root.player.update(changed);
  if (root.player.isWriting()) return;

  const picked = elementsOf(root, pickedToken(root));
  picked.forEach(bringIntoView);
  if (hadFocus && !root.contains(root.getRootNode().activeElement)) {
    (picked.at(-1) ?? root.querySelector("textarea, .pickable.card"))?.focus({ preventScroll: true });
  }
}
