// Writing: the rules that keep sentences whole, and the draw. This follows writing/steering.py,
// writing/writer.py and model/sampling.py. A rule multiplies some entries' probabilities.

const ITALICS = "_";
const ASIDE_ENDS = [ITALICS, ")", "]"];
const [REPEAT_WORDS, LONGEST_REPEAT, PATIENCE] = [300, 12, 25];

class Steering {
  /** `writing` has the length, the style, and the indexes of the marks. */
  constructor(vocabulary, writing, prompt) {
    Object.assign(this, { vocabulary, writing, prompt, length: writing.length });
    this.pairs = Object.entries(vocabulary.prose.pairs);
  }

  /** For the token after `ids`, of which the model has written the last `written`. */
  rules(ids, written) {
    const rules = written ? [] : this.firstToken();
    if (this.writing.finish && !this.vocabulary.options.keep_lines) {
      rules.push(...this.wholeSentences(ids, written));
    }
    if (this.writing.finish && !this.vocabulary.options.is_list && this.writing.contractions) {
      rules.push(...this.contractions(ids).map((banned) => ({ ids: banned, factor: 0 })));
    }
    return [...rules, ...this.repetitions(ids)];
  }

  shouldStop(ids, written) {
    const { entries, options } = this.vocabulary;
    const last = entries[ids.at(-1)];
    const isMarker = options.markers.includes(last);
    if (isMarker && this.writing.at_marker) return true;
    if (written < this.length) return false;
    if (isMarker || last.includes(BREAK) || !this.writing.finish) return true;
    const words = this.lastWords(ids);
    return !options.keep_lines && this.hasEnded(words) && !this.awaited(words).length;
  }

  firstToken() {
    if (this.vocabulary.options.is_list && !this.prompt.trim()) return [this.ban([BREAK])];
    const endsInSpace = /\S[^\S\n]* $/.test(this.prompt);
    return endsInSpace ? [{ ids: this.writing.inside_words, factor: 0 }] : [];
  }

  wholeSentences(ids, written) {
    const words = this.lastWords(ids);
    const awaited = this.awaited(words);
    const extraWords = (written - this.length) / this.writing.tokens_per_word;
    const mustClose = awaited.length && (ASIDE_ENDS.includes(awaited.at(-1)) || extraWords >= 0);
    if (mustClose && this.hasEnded(words)) return [this.closing(ids, awaited.at(-1))];
    const factor = 2 ** (Math.max(extraWords - PATIENCE, 0) / 10);
    const ending = { ids: this.entriesOf(SHARED.terminals), factor };
    return [...this.misplacedMarks(words.at(-1), awaited).map((marks) => this.ban(marks)), ending];
  }

  /** The lists of marks to ban after the word `last`. */
  misplacedMarks(last, awaited) {
    const marks = Object.keys(this.writing.marks);
    if (!last) return [marks.filter((mark) => !this.writing.first_marks.includes(mark))];
    if (SHARED.inverted.includes(last) || (last === ITALICS && awaited.includes(last))) return [marks];
    const allowed = isMark(last) ? [] : [...APOSTROPHES];
    if (lookUp(this.vocabulary.prose.pairs, last) !== awaited.at(-1)) allowed.push(awaited.at(-1));
    const closers = this.pairs.filter(([a, b]) => a !== b).map(([, closer]) => closer);
    const tooSoon = this.pairs.filter(([, closer]) => awaited.includes(closer)).map(([opener]) => opener);
    if (awaited.length) tooSoon.push(BREAK);
    if (SHARED.terminals.includes(awaited.at(-1))) {
      tooSoon.push(...SHARED.terminals.filter((mark) => mark !== "." || !this.mayBeAbbreviation(last)));
    }
    return [closers, tooSoon].map((banned) => banned.filter((mark) => !allowed.includes(mark)));
  }

  /** Among subwords or characters, a mark may take several tokens. */
  closing(ids, closer) {
    const { vocabulary } = this;
    const spelled = vocabulary.spell([closer]).map((token) => vocabulary.index(token));
    const isBegun = (n) => spelled.slice(0, n).every((id, i) => id === ids.at(i - n));
    const next = spelled.findLast((_, n) => isBegun(n));
    return { ids: this.allBut([next]), factor: 0 };
  }

  /** The lists of indexes to ban, so that an apostrophe joins only the words that the book joins. */
  contractions(ids) {
    const [known, { entries, unk }] = [this.writing.contractions, this.vocabulary];
    const [before, last] = [ids.at(-2), ids.at(-1)];
    const isApostrophe = known.apostrophes.includes(last);
    if (isApostrophe && known.endings[before]?.length) return [this.allBut(known.endings[before])];
    if (known.bound_stems.includes(last)) return [this.allBut(known.apostrophes)];
    const banned = [known.stranded];
    if (!isApostrophe) banned.push(known.bound_endings);
    const isWord = last !== undefined && last !== unk && !isMark(entries[last]);
    if (isWord && !known.endings[last]) banned.push(known.apostrophes);
    return banned;
  }

  allBut(ids) {
    const kept = new Set(ids);
    return [...this.vocabulary.entries.keys()].filter((id) => !kept.has(id));
  }

  /** A token that has followed the last one before is divided by the penalty, again and again. */
  repetitions(ids) {
    const { tokens_per_word: tokensPerWord, repetition_penalty: penalty } = this.writing;
    const recent = ids.slice(-REPEAT_WORDS * tokensPerWord);
    const longest = LONGEST_REPEAT * tokensPerWord;
    const divisions = new Map();
    for (let place = 0; place < recent.length - 1; place++) {
      if (recent[place] !== recent.at(-1)) continue;
      let further = 0;
      const agrees = () => recent[place - further - 1] === recent.at(-further - 2);
      while (further < Math.min(longest, place) && agrees()) further++;
      const follower = recent[place + 1];
      divisions.set(follower, Math.min((divisions.get(follower) ?? 1) + further, 2 * longest));
    }
    divisions.delete(this.vocabulary.unk); // it stands for another word each time
    return [...divisions].map(([id, n]) => ({ ids: [id], factor: penalty ** (-n / tokensPerWord) }));
  }

  lastWords(ids) {
    return this.vocabulary.words(ids.slice(-1500));
  }

  awaited(words) {
    const { prose, options } = this.vocabulary;
    return readMarks(words, prose, options).awaited.filter((mark) => mark !== "*");
  }

  /** Whether the last words end a sentence, even inside a quotation. "Mrs." does not. */
  hasEnded(words) {
    const isCloser = (word) => this.pairs.some(([, closer]) => closer === word);
    const end = words.findLastIndex((word) => SHARED.terminals.includes(word) || !isCloser(word));
    if (end < 1 || !SHARED.terminals.includes(words[end])) return false;
    return words[end] !== "." || !this.mayBeAbbreviation(words[end - 1]);
  }

  mayBeAbbreviation(word) {
    const spelling = lookUp(this.vocabulary.prose.spellings, word) ?? word;
    return /^(?:\p{Lu}\p{Ll}{0,2}|\p{L}|\d{1,3})$/u.test(spelling);
  }

  entriesOf(marks) {
    return marks.flatMap((mark) => this.writing.marks[mark] ?? []);
  }

  ban(marks) {
    return { ids: this.entriesOf(marks), factor: 0 };
  }
}

class Writer {
  constructor({ vocabulary, config, weights, writing }) {
    this.vocabulary = new Vocabulary(vocabulary);
    this.network = new GPT(config, weights);
    this.writing = writing;
  }

  /** The indexes that follow the prompt, one at a time. */
  *write(prompt, { temperature, allowUnk, random }) {
    const { vocabulary, writing } = this;
    const ids = vocabulary.encode(prompt);
    const unseen = vocabulary.options.is_list || !ids.length ? writing.opening : [];
    const steering = new Steering(vocabulary, writing, prompt);
    const bansUnk = !allowUnk && vocabulary.unk !== null;
    const banned = { ids: bansUnk ? [vocabulary.unk] : [], factor: 0 };
    for (let written = 0; written < writing.most_tokens; written++) {
      const probabilities = this.network.predict([...unseen, ...ids]);
      const logits = withRules(probabilities, [banned, ...steering.rules(ids, written)]);
      ids.push(draw(logits, temperature, writing, random()));
      yield ids.at(-1);
      if (steering.shouldStop(ids, written + 1)) return;
    }
  }
}

function withRules(probabilities, rules) {
  let logits = probabilities.map((probability) => Math.log(Math.max(probability, 1e-30)));
  for (const { ids, factor } of rules) {
    const changed = logits.slice();
    for (const id of ids) changed[id] += Math.log(factor);
    if (changed.some(Number.isFinite)) logits = changed; // a ban that leaves nothing gives way
  }
  return logits;
}

/** Lay the likeliest entries' weights end to end, and pick the one the fraction `uniform` along. */
function draw(logits, temperature, { top_k: topK, top_p: topP }, uniform) {
  if (temperature === 0) return logits.indexOf(logits.reduce((a, b) => Math.max(a, b)));
  const weights = softmax(logits, temperature);
  if (topK || topP < 1) keepTheTop(weights, topK, topP);
  let left = uniform * sum(weights);
  const drawn = weights.findIndex((weight) => (left -= weight) < 0);
  return drawn < 0 ? weights.findLastIndex((weight) => weight > 0) : drawn;
}

/** Top-k, then top-p. Of entries that tie at the cut, the first ones stay. */
function keepTheTop(weights, topK, topP) {
  // Without top-k, entries below this weight add up to less than 1 - topP, and need no sorting.
  const negligible = topK ? 0 : (1 - topP) / weights.length;
  const likely = weights.filter((weight) => weight >= negligible).sort().reverse();
  const ranked = topK ? likely.subarray(0, topK) : likely;
  const enough = topP * sum(topK ? ranked : weights);
  let covered = 0;
  const kept = ranked.findIndex((weight) => (covered += weight) >= enough) + 1 || ranked.length;
  const lowest = ranked[kept - 1];
  let ties = kept - ranked.indexOf(lowest);
  for (let id = 0; id < weights.length; id++) {
    if (weights[id] < lowest || (weights[id] === lowest && ties-- <= 0)) weights[id] = 0;
  }
}
