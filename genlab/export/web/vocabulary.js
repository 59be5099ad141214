// Text -> tokens -> indexes, and back. This follows vocab/split.py, subwords.py and vocabulary.py.

const BREAK = "\n";
const GAP = "\u00a0"; // the token for a space in Thai, where it works as punctuation
const UNK = "<UNK>";
const [WORD, NUMBER, WIDE] = ["word", "number", "wide"];

const raw = String.raw;
const IS_WIDE = new RegExp(raw`^[${SHARED.unspaced}${GAP}\u3000-\u303f\uff00-\uff65]`, "u");

/** WORD, NUMBER or WIDE (unspaced scripts and their punctuation). A mark is its own class. */
function tokenClass(token) {
  if (IS_WIDE.test(token)) return WIDE;
  if (/^\p{N}/u.test(token)) return NUMBER;
  return /^[\p{L}\p{M}]/u.test(token) || token.startsWith(UNK) ? WORD : token;
}

function isMark(token) {
  return ![WORD, NUMBER, WIDE].includes(tokenClass(token));
}

function neighbours(tokens, i) {
  return [tokens[i - 1] ?? BREAK, tokens[i + 1] ?? BREAK];
}

function lower(word, casing) {
  if (casing === "turkish") word = word.replaceAll("I", "ı");
  if (casing !== "unicode") word = word.replaceAll("İ", "i");
  return word.toLowerCase();
}

function upper(word, casing) {
  return (casing === "turkish" ? word.replaceAll("i", "İ") : word).toUpperCase();
}

function capitalise(word, casing) {
  const [first, ...rest] = lower(word, casing);
  return upper(first, casing) + rest.join("");
}

/** A key may be any word, such as "constructor", so only a table's own keys count. */
function lookUp(table, key) {
  return Object.hasOwn(table, key) ? table[key] : undefined;
}

function sum(numbers) {
  return numbers.reduce((total, number) => total + number, 0);
}

/** The first item with the highest score. */
function best(items, score) {
  return items.reduce((leader, item) => (score(item) > score(leader) ? item : leader));
}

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

class Vocabulary {
  /** Among subwords, `pieces` are the entries' bytes, each byte as one Latin-1 letter. */
  constructor({ entries, options, splitting, prose, merges = [], pieces = [] }) {
    Object.assign(this, { entries, options, splitting, prose, pieces });
    this.indexes = new Map(entries.map((entry, index) => [entry, index]));
    this.unk = this.indexes.get(UNK);
    this.whole = options.keep_lines ? [...options.markers, BREAK] : options.markers;
    this.entryOfPiece = new Map(pieces.map((piece, index) => [piece, entries[index]]));
    this.ranks = new Map(merges.map(([left, right], rank) => [`${left}→${right}`, rank]));
  }

  // Text -> indexes

  encode(text) {
    return this.tokenize(text).map((token) => this.index(token));
  }

  index(token) {
    return this.indexes.get(token) ?? this.unk;
  }

  tokenize(text) {
    const { kind, keep_case: keepsCase } = this.options;
    const { whole } = this.splitting;
    const written = writtenTokens(text, this.options, this.splitting);
    const words = written.map((_, i) => {
      const word = inOwnQuotes(written, i, this.prose.quotes);
      return keepsCase || whole.includes(word) ? word : lower(word, this.prose.casing);
    });
    const tokens = this.spell(words);
    // Among characters, the space that begins the next word is a token already.
    if (kind === "char" && text.endsWith(" ") && (tokens.at(-1) ?? BREAK) !== BREAK) {
      tokens.push(" ");
    }
    return tokens;
  }

  /** The tokens that make up these words, the first of which opens a line. */
  spell(words) {
    return words.flatMap((word, i) => {
      if (this.options.kind === "word" || this.whole.includes(word)) return [word];
      if (this.options.kind === "subword") return this.subwords(word);
      const letters = word === UNK ? [word] : [...word];
      const opensLine = this.options.keep_lines && (words[i - 1] ?? BREAK) === BREAK;
      return opensLine ? letters : [" ", ...letters];
    });
  }

  /** Byte-pair encoding: join neighbouring pieces in the order in which the merges were learned. */
  subwords(word) {
    const pieces = [...String.fromCharCode(...new TextEncoder().encode(` ${word}`))];
    const rank = (i) => this.ranks.get(`${pieces[i]}→${pieces[i + 1]}`) ?? Infinity;
    while (pieces.length > 1) {
      const first = best([...pieces.keys()].slice(0, -1), (i) => -rank(i));
      if (rank(first) === Infinity) break;
      pieces.splice(first, 2, pieces[first] + pieces[first + 1]);
    }
    return pieces.map((piece) => this.entryOfPiece.get(piece));
  }

  // Indexes -> text

  /** For each index, its span of the decoded text. */
  render(ids) {
    const groups = this.group(ids);
    const written = writeProse(this.words(ids), this.prose, this.options);
    return groups.flatMap((group) => divide(group.join("") ? written.shift() : "", group));
  }

  words(ids) {
    const words = this.group(ids).map((group) => group.join(""));
    return words.filter(Boolean);
  }

  /** For each word that `ids` spell, the letters that each of its tokens gives. */
  group(ids) {
    const groups = [];
    const decoder = new TextDecoder();
    let isInWord = false;
    for (const id of ids) {
      let letters = this.entries[id];
      if (this.options.kind === "word" || this.whole.includes(letters)) {
        groups.push([letters]);
        isInWord = false;
        continue;
      }
      if (this.options.kind === "subword") {
        const bytes = Uint8Array.from(this.pieces[id], (letter) => letter.charCodeAt(0));
        letters = decoder.decode(bytes, { stream: true });
      }
      if (!isInWord || letters.includes(" ")) groups.push([]);
      groups.at(-1).push(letters.replaceAll(" ", ""));
      isInWord = true;
    }
    return groups;
  }
}

/** " French", ["fr", "ench"] -> [" Fr", "ench"] */
function divide(written, pieces) {
  const spans = [];
  let [start, stop] = [0, written.startsWith(" ") ? 1 : 0];
  for (const piece of pieces.slice(0, -1)) {
    stop += piece.length;
    spans.push(written.slice(start, stop));
    start = stop;
  }
  return [...spans, written.slice(start)];
}
