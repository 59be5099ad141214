// The two-way map between tokens and indexes. This follows vocab/vocabulary.py and spelling.py.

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
