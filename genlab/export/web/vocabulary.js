// Text -> tokens -> indexes, and back. This follows vocab/split.py, tokenizer.py and vocabulary.py.
// In all the scripts, a name in capitals that is not defined comes from CONSTANTS in web_page.py.

const IS_WIDE = new RegExp(String.raw`^[${UNSPACED}${GAP}\u3000-\u303f\uff00-\uff65]`, "u");

/** WORD, NUMBER or WIDE (unspaced scripts and their punctuation). A mark is its own class. */
function tokenClass(token) {
  if (IS_WIDE.test(token)) return WIDE;
  if (/^\p{N}/u.test(token)) return NUMBER;
  return /^(?:[\p{L}\p{M}]|<UNK>)/iu.test(token) ? WORD : token;
}

function isMark(token) {
  return ![WORD, NUMBER, WIDE].includes(tokenClass(token));
}

function lower(word, casing) {
  if (casing === "turkish") word = word.replaceAll("I", "ı");
  return word.replaceAll("İ", "i").toLowerCase();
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

/** A string of Latin-1 letters, each of which stands for one byte. */
function bytesOf(letters) {
  return Uint8Array.from(letters, (letter) => letter.charCodeAt(0));
}

function sum(numbers) {
  return numbers.reduce((total, number) => total + number, 0);
}

class Vocabulary {
  /** Among subwords, `pieces` are the entries' bytes, each byte as one Latin-1 letter. */
  constructor({ entries, unk, options, tidying, token, prose, merges = [], pieces = [] }) {
    Object.assign(this, { entries, unk, options, tidying, token, prose, pieces });
    this.indexes = new Map(entries.map((entry, index) => [entry, index]));
    this.whole = options.keep_lines ? [...options.markers, BREAK] : options.markers;
    this.entryOfPiece = new Map(pieces.map((piece, index) => [piece, entries[index]]));
    this.ranks = new Map(merges.map(([left, right], rank) => [`${left}→${right}`, rank]));
    this.variants = new Map(entries.map((entry) => [this.plain(entry), []])); // each token's indexes
    for (const [index, entry] of entries.entries()) this.variants.get(this.plain(entry)).push(index);
  }

  plain(token) {
    return lower(token.replace(/^ +/, ""), this.prose.casing);
  }

  // Text -> indexes

  encode(text) {
    return this.tokenize(text).map((token) => this.index(token));
  }

  index(token) {
    return this.indexes.get(token) ?? this.unk;
  }

  tokenize(text) {
    const { kind, markers, keep_case: keepsCase } = this.options;
    let tidy = text.normalize("NFC");
    for (const [pattern, replacement] of this.tidying) {
      tidy = tidy.replace(new RegExp(pattern, "gv"), () => replacement);
    }
    const written = tidy.match(new RegExp(this.token, "gv")) ?? [];
    if (this.options.is_exact) return written;
    const words = written.map((word) =>
      keepsCase || word === UNK || markers.includes(word) ? word : lower(word, this.prose.casing),
    );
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
      const ranks = pieces.map((_, i) => rank(i));
      const first = ranks.indexOf(Math.min(...ranks));
      if (ranks[first] === Infinity) break;
      pieces.splice(first, 2, pieces[first] + pieces[first + 1]);
    }
    return pieces.map((piece) => this.entryOfPiece.get(piece));
  }

  // Indexes -> text

  decode(ids) {
    if (this.options.is_exact) return ids.map((id) => this.entries[id].replace(GAP, " ")).join("");
    return writeProse(this.words(ids), this.prose, this.options).join("");
  }

  /** The words that `ids` spell. Among subwords and characters, a space begins each one. */
  words(ids) {
    const [words, decoder] = [[""], new TextDecoder()];
    for (const id of ids) {
      let letters = this.entries[id];
      if (this.options.kind === "word" || this.whole.includes(letters)) {
        words.push(letters, "");
        continue;
      }
      if (this.options.kind === "subword") letters = decoder.decode(bytesOf(this.pieces[id]), { stream: true });
      if (letters.includes(" ")) words.push("");
      words[words.length - 1] += letters.replaceAll(" ", "");
    }
    return words.filter(Boolean);
  }
}
