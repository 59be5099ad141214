// The controls and the token cards. An entry is only ever shown as text.

const FRAME_MILLISECONDS = 40; // of writing, between updates of the page
const SHOWN_AS = { [BREAK]: "↵", [GAP]: "␣" };

const element = (id) => document.getElementById(id);
const models = JSON.parse(element("models").textContent);
const writers = [];
let latestRequest = 0; // a text that is overtaken by a newer one stops

function writerOf(number) {
  return (writers[number] ??= new Writer(models[number]));
}

function make(tag, text, className = "") {
  return Object.assign(document.createElement(tag), { textContent: text, className });
}

function card(token, index, vocabulary) {
  const isUnk = index === vocabulary.unk;
  const item = make("li", "", isUnk ? "unk" : "");
  item.append(make("bdi", lookUp(SHOWN_AS, token) ?? token.replaceAll(" ", "␣")));
  item.append(make("small", isUnk && token !== UNK ? `UNK ${index}` : index));
  return item;
}

function showText(vocabulary, promptIds, ids) {
  const text = vocabulary.decode([...promptIds, ...ids]);
  const cut = vocabulary.decode(promptIds).length;
  const marked = (part) => part.split(/(<UNK>)/).map((piece) => make(piece === UNK ? "mark" : "span", piece));
  const prompt = make("b", "");
  prompt.append(...marked(text.slice(0, cut)));
  element("writing").replaceChildren(prompt, ...marked(text.slice(cut)));
}

async function write() {
  const request = ++latestRequest;
  const number = Number(element("size").value);
  const writer = writerOf(number);
  const { vocabulary } = writer;
  const prompt = element("prompt").value;
  const promptIds = vocabulary.encode(prompt);
  const tokens = vocabulary.tokenize(prompt);
  element("going-in").replaceChildren(...tokens.map((t, i) => card(t, promptIds[i], vocabulary)));
  element("coming-out").replaceChildren();
  element("writing").ariaBusy = "true";

  const ids = [];
  let nextFrame = 0;
  for (const id of writer.write(prompt, {
    temperature: Number(element("temperature").value),
    allowUnk: element("allow-unk").checked,
    random: Math.random,
  })) {
    ids.push(id);
    element("coming-out").append(card(vocabulary.entries[id], id, vocabulary));
    if (performance.now() < nextFrame) continue;
    showText(vocabulary, promptIds, ids);
    await new Promise((resume) => setTimeout(resume));
    if (request !== latestRequest) return;
    nextFrame = performance.now() + FRAME_MILLISECONDS;
  }
  showText(vocabulary, promptIds, ids);
  element("writing").ariaBusy = "false";
}

function showSettings() {
  const model = models[element("size").value];
  element("size-shown").textContent = element("size").ariaValueText = model.label;
  element("temperature-shown").textContent = element("temperature").value;
  element("facts").textContent = model.facts;
}

element("controls").addEventListener("input", showSettings);
element("controls").addEventListener("submit", (event) => {
  event.preventDefault();
  write();
});
for (const id of ["size", "temperature", "allow-unk"]) element(id).addEventListener("change", write);
element("prompt").addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
  event.preventDefault();
  write();
});
showSettings();
write();
