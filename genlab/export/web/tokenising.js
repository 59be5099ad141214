// A typed text -> word tokens. This follows vocab/tokenising.py and vocab/broken_words.py.

const HYPHEN = SHARED.hyphen;
const SPACE = raw`[\p{White_Space}\x1c-\x1f]`;
const LINE_SPACE = raw`[^\P{White_Space}\n]`;

function everywhere(pattern) {
  return new RegExp(pattern, "gv");
}

/** The tokens with their capitals and any space before: "It is." -> "It", " is", "." */
function writtenTokens(text, options, splitting) {
  text = text.normalize("NFC");
  for (const [ligature, letters] of Object.entries(splitting.ligatures)) {
    text = text.replaceAll(ligature, letters);
  }
  if (splitting.joins_broken_words) text = mendBrokenWords(text);
  if (options.hyphens === "drop") {
    text = text.replace(everywhere(`(${splitting.marker})|${HYPHEN}`), (_, marker) => marker ?? " ");
  }
  const pieces = singleSpaced(text, options).split(everywhere(`( ?${splitting.marker})`));
  return pieces.flatMap((piece, number) => {
    if (number % 2) return [piece]; // `split` puts the markers at the odd places
    piece = piece.replace(everywhere(splitting.phrase_space), GAP);
    return piece.match(everywhere(` ?(?:${splitting.token})|\n`)) ?? [];
  });
}

function singleSpaced(text, options) {
  const tidy = (part) => part.split(everywhere(`${SPACE}+`)).filter(Boolean).join(" ");
  if (options.keep_lines) return text.split(/\r\n|\r|\n/).map(tidy).join(BREAK);
  const paragraphs = text.split(everywhere(`\n${LINE_SPACE}*\n`)).map(tidy);
  return paragraphs.filter(Boolean).join(options.keep_paragraphs ? BREAK : " ");
}

/** The rest of the text tells whether "won-/derful" is "wonderful" or "won-derful". */
function mendBrokenWords(text) {
  const lineEnd = `${LINE_SPACE}*\n${LINE_SPACE}*`;
  const start = raw`(?<![\p{L}\p{M}\p{Nd}\p{Pc}])`;
  const broken = everywhere(raw`${start}(\p{L}+)(${HYPHEN})${lineEnd}(?=(\p{L}+))`);
  const spellings = new Map(); // of the words that are not broken
  const count = (word) => spellings.get(word.toLowerCase()) ?? 0;
  const add = (word, times) => spellings.set(word.toLowerCase(), count(word) + times);
  for (const [word] of text.matchAll(everywhere(raw`\p{L}+(?:${HYPHEN}\p{L}+)?`))) add(word, 1);
  const breaks = [...text.matchAll(broken)];
  for (const [, head, , tail] of breaks) {
    add(head, -1);
    add(tail, -1);
  }
  const wholes = breaks.filter(([, head, , tail]) => count(head + tail) > 0);
  const compounds = breaks.filter(([, head, hyphen, tail]) => count(head + hyphen + tail) > 0);

  return text.replace(broken, (match, head, hyphen, tail) => {
    const hyphenated = count(head + hyphen + tail);
    if (count(head + tail) > hyphenated) return head;
    if (hyphenated || (/\p{Ll}$/u.test(head) && /^\p{Lu}/u.test(tail))) return head + hyphen;
    if (count(head) > 0 && count(tail) > 0) return match; // it may be "hind- and fore-legs"
    return compounds.length > wholes.length ? head + hyphen : head;
  });
}
