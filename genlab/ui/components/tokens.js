// Draws a View from tokens.py. A book's words only ever reach the page through textContent.

const RIGHT_TO_LEFT = /[\p{Script=Hebrew}\p{Script=Arabic}]/gu;

function make(tag, className, text, ...children) {
  const element = Object.assign(document.createElement(tag), { className });
  element.textContent = text ?? "";
  element.append(...children);
  return element;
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

function copyButton(label, text) {
  const button = make("button", "copy", label);
  button.onclick = () => {
    copy(text);
    button.textContent = "Copied";
    setTimeout(() => (button.textContent = label), 1500);
  };
  return button;
}

function drawText({ title, spans, start, notes }, place) {
  const prose = make("div", "prose");
  prose.dir = direction(spans);
  spans.forEach((span, i) => {
    const word = span.trimStart();
    prose.append(span.slice(0, span.length - word.length));
    prose.append(place(make("span", "word", word), start + i));
  });
  const header = make("header", "", "", make("h4", "", title));
  header.append(...notes.map((note) => make("div", "note", note)));
  if (spans.length) header.append(copyButton("Copy", spans.join("")));
  return make("section", "", "", header, prose);
}

function drawPanel({ title, rows, start }, place) {
  const names = Object.keys(rows);
  const cards = make("div", "cards");
  cards.dir = direction(rows.token);
  cards.role = "listbox";
  cards.ariaLabel = title;
  rows.token.forEach((_, i) => {
    const shown = names.filter((name) => rows[name][i] !== "");
    const lines = shown.map((name) => make("bdi", `line-${name}`, String(rows[name][i])));
    const card = place(make("div", "card", "", ...lines), start + i);
    card.role = "option";
    card.tabIndex = i ? -1 : 0;
    cards.append(card);
  });
  const order = names.filter((name) => name !== "typed");
  const legend = make("span", "legend", order.length > 1 ? order.join(" → ") : "");
  const header = make("header", "", "", make("h4", "", `${title} `, legend));
  if (rows.index?.length) header.append(copyButton("Copy indexes", rows.index.join(" ")));
  return make("section", "", "", header, cards);
}

// `places[i]` gathers every element that stands for token i, so that they light up together.
function draw(view, places, inspector) {
  const place = (element, i) => {
    element.dataset.token = i;
    (places[i] ??= []).push(element);
    return element;
  };
  const texts = make("div", "texts", "", ...view.texts.map((text) => drawText(text, place)));
  const panels = make("div", "panels", "", ...view.panels.map((panel) => drawPanel(panel, place)));
  if (view.layout === "beside") texts.append(inspector);
  return [texts, panels];
}

function paint(view, places) {
  const attention = view.inspection?.attention ?? {};
  const strongest = Math.max(...Object.values(attention), 1e-9);
  const marks = Object.entries(view.marks).map(([name, tokens]) => [name, new Set(tokens)]);
  places.forEach((elements, i) => {
    for (const element of elements) {
      for (const [name, tokens] of marks) element.classList.toggle(name, tokens.has(i));
      element.classList.toggle("pickable", i >= (view.pick_from ?? Infinity));
      element.classList.toggle("picked", i === (view.inspection?.token ?? view.selected));
      element.style.setProperty("--shade", view.shades[i] ?? 0);
      element.style.setProperty("--attention", (attention[i] ?? 0) / strongest);
    }
  });
}

function reveal(places, from) {
  if (matchMedia("(prefers-reduced-motion: reduce)").matches) return;
  const gap = Math.min(15, 1200 / (places.length - from));
  places.slice(from).forEach((elements, i) => {
    const timing = { delay: i * gap, duration: 80, fill: "backwards" };
    for (const element of elements) element.animate({ opacity: [0, 1] }, timing);
  });
}

function bar(share) {
  const text = share >= 0.001 || !share ? `${(100 * share).toFixed(1)}%` : "<0.1%";
  const cell = make("td", "bar", text);
  cell.style.setProperty("--share", share);
  return cell;
}

function inspector({ title, candidates, attended }) {
  const titles = ["Candidate", "Index", "The model's probability", "Chance of being drawn"];
  const head = titles.map((name) => make("th", "", name));
  const rows = candidates.map(({ id, token, before, after, chosen, reasons }) => {
    const button = make("button", chosen ? "chosen" : "", token);
    button.dataset.candidate = id;
    button.title = "Continue the text from this token";
    const cells = [make("td", "", "", button), make("td", "line-index", id), bar(before), bar(after)];
    cells[0].append(make("div", "reasons", reasons.join("; ")));
    return make("tr", "", "", ...cells);
  });
  const close = make("button", "close", "Close");
  return [
    make("header", "", "", make("h4", "", title), close),
    make("table", "", "", make("tr", "", "", ...head), ...rows),
    make("p", "legend", `Pick a candidate to go on from it. Attended to most (blue): ${attended}`),
  ];
}

// Scroll the box that holds an element, and not the page, until the element shows.
function bringIntoView(element) {
  const box = element.parentElement;
  const top = element.offsetTop;
  if (top < box.scrollTop || top + element.offsetHeight > box.scrollTop + box.clientHeight) {
    box.scrollTop = top - box.clientHeight / 2;
  }
}

function listen(root, send) {
  const light = (event) => {
    const source = event.target.closest("[data-token]");
    for (const element of root.querySelectorAll(".lit")) element.classList.remove("lit");
    for (const element of root.places[source?.dataset.token] ?? []) {
      element.classList.add("lit");
      if (element !== source) bringIntoView(element);
    }
  };
  root.onmouseover = root.onmouseleave = light;
  root.addEventListener("focusin", light);
  root.onclick = ({ target }) => {
    const token = target.closest(".pickable");
    if (token) send("pick", Number(token.dataset.token));
    if (target.matches(".close")) send("pick", -1);
    if (target.dataset.candidate) send("choose", Number(target.dataset.candidate));
  };
  root.onkeydown = (event) => {
    const card = event.target.closest(".card");
    if (event.key === "Escape" && root.querySelector(".picked")) send("pick", -1);
    if (!card) return;
    const cards = [...card.parentElement.children];
    const forward = card.parentElement.dir === "rtl" ? -1 : 1;
    const moves = { ArrowRight: forward, ArrowLeft: -forward, ArrowDown: 10, ArrowUp: -10 };
    const move = { ...moves, Home: -Infinity, End: Infinity }[event.key];
    if (move) {
      const next = cards[Math.max(0, Math.min(cards.length - 1, cards.indexOf(card) + move))];
      card.tabIndex = -1;
      next.tabIndex = 0;
      next.focus();
    } else if (event.key === "Enter" || event.key === " ") card.click();
    else return;
    event.preventDefault();
  };
}

export default function ({ data: view, parentElement, setTriggerValue }) {
  let root = parentElement.querySelector(".view");
  if (!root) {
    root = parentElement.appendChild(make("div", "view"));
    root.aside = make("aside", "inspector");
    root.aside.ariaLive = "polite";
    listen(root, (name, value) => root.send(name, value));
  }
  root.send = setTriggerValue;
  const hadFocus = root.contains(root.getRootNode().activeElement);

  // Tokens are drawn again only when they change, so that a click keeps the focus and the scroll.
  const contents = JSON.stringify([view.texts, view.panels]);
  if (contents !== root.contents) {
    root.contents = contents;
    root.places = [];
    root.replaceChildren(...draw(view, root.places, root.aside));
    if (view.new_from !== null) reveal(root.places, view.new_from);
  }
  paint(view, root.places);
  root.className = `view ${view.layout}`;
  root.classList.toggle("large", view.large);
  root.classList.toggle("inspecting", Boolean(view.inspection));
  root.aside.replaceChildren(...(view.inspection ? inspector(view.inspection) : []));

  const picked = root.places[view.inspection?.token ?? view.selected] ?? [];
  picked.forEach(bringIntoView);
  if (hadFocus && !root.contains(root.getRootNode().activeElement)) {
    (picked.at(-1) ?? root.querySelector(".pickable.card"))?.focus({ preventScroll: true });
  }
}
