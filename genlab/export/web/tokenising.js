// A typed text -> word tokens. This follows vocab/tokenising.py and vocab/broken_words.py.

const HYPHEN = "[-‐‑]";
const SPACE = raw`[\p{White_Space}\x1c-\x1f]`;
const LINE_SPACE = raw`[^\P{White_Space}\n]`;
const LETTER = raw`(?:(?![${UNSPACED}])[\p{L}\p{M}\p{N}])`;
const PICTURE = raw`\p{Extended_Pictographic}[\p{M}\p{Emoji_Modifier}\u{e0020}-\u{e007f}]{0,8}`;
const EMOJI = raw`\p{Regional_Indicator}{2}|[0-9]\ufe0f?\u20e3|${PICTURE}(?:\u200d${PICTURE}){0,8}`;
const LONGEST_TOKEN = 100;

function everywhere(pattern) {
  return new RegExp(pattern, "gu");
}

/** The tokens with their capitals and any space before: "It is." -> "It", " is", "." */
function writtenTokens(text, options, whole) {
  text = text.normalize("NFC");
  if (options.rules > 1) {
    text = text.replace(/[ﬀ-ﬆ]/g, (ligature) => ligature.normalize("NFKC"));
    if (!options.keep_lines) text = mendBrokenWords(text);
  }
  const markers = anyOf(whole);
  if (options.hyphens === "drop") {
    text = text.replace(everywhere(`(${markers})|${HYPHEN}`), (_, marker) => marker ?? " ");
  }
  const pieces = singleSpaced(text, options).split(everywhere(`( ?${markers})`));
  return pieces.flatMap((piece, number) => {
    if (number % 2) return [piece]; // `split` puts the markers at the odd places
    if (options.rules > 1) {
      piece = piece.replace(everywhere(`(?<=[${SPACED_PHRASES}]) | (?=[${SPACED_PHRASES}])`), GAP);
    }
    return piece.match(tokenPattern(options)) ?? [];
  });
}

function singleSpaced(text, options) {
  const tidy = (part) => part.split(everywhere(`${SPACE}+`)).filter(Boolean).join(" ");
  if (options.keep_lines) return text.split(/\r\n|\r|\n/).map(tidy).join(BREAK);
  const paragraphs = text.split(everywhere(`\n${LINE_SPACE}*\n`)).map(tidy);
  return paragraphs.filter(Boolean).join(options.keep_paragraphs ? BREAK : " ");
}

function tokenPattern(options) {
  const keepsHyphens = options.hyphens === "keep";
  const inside = keepsHyphens ? raw`(?:[\u200c\u200d]|${HYPHEN})` : raw`[\u200c\u200d]`;
  const choices = options.rules > 1 ? [EMOJI] : [];
  choices.push(`${LETTER}(?:${LETTER}|${inside}(?=${LETTER})){0,${LONGEST_TOKEN - 1}}`);
  if (keepsHyphens) choices.push("--");
  choices.push(raw`[^ \n]\p{M}{0,8}`); // any other character, with its accents
  return everywhere(` ?(?:${choices.join("|")})|\n`);
}

/** A pattern that tries the longest first. END does not match inside FRIEND. */
function anyOf(markers) {
  const longestFirst = [...markers].sort((a, b) => b.length - a.length);
  const patterns = longestFirst.map((marker) => {
    const before = /^[\p{L}\p{N}]/u.test(marker) ? raw`(?<![\p{L}\p{N}])` : "";
    const after = /[\p{L}\p{N}]$/u.test(marker) ? raw`(?![\p{L}\p{N}])` : "";
    return before + marker.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&") + after;
  });
  return patterns.length ? `(?:${patterns.join("|")})` : "(?!)";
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
