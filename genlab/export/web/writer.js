// Writing: the rules that keep sentences whole, and the draw. This follows writing/steering.py,
// writing/writer.py and model/sampling.py. A rule multiplies some entries' probabilities.

class Steering {
  /** `writing` has the length, the style, and the vocabulary's marks and contractions. */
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
      rules.push(...this.contractions(ids));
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
    const words = this.vocabulary.words(ids.slice(-LOOK_BACK));
    return !options.keep_lines && this.hasEnded(words) && !this.awaited(words).length;
  }

  firstToken() {
    if (this.vocabulary.options.is_list && !this.prompt.trim()) return [this.ban([BREAK])];
    const endsInSpace = /\S[^\S\n]* $/.test(this.prompt);
    return endsInSpace ? [{ ids: this.writing.inside_words, factor: 0 }] : [];
  }

  wholeSentences(ids, written) {
    const words = this.vocabulary.words(ids.slice(-LOOK_BACK));
    const awaited = this.awaited(words);
    const extraWords = (written - this.length) / this.writing.tokens_per_word;
    const mustClose = awaited.length && (ASIDE_ENDS.includes(awaited.at(-1)) || extraWords >= 0);
    if (mustClose && this.hasEnded(words)) return [this.closing(ids, awaited.at(-1))];
    const factor = 2 ** (Math.max(extraWords - PATIENCE, 0) / 10);
    const ending = { ids: this.entriesOf(TERMINALS), factor };
    return [...this.misplacedMarks(words.at(-1), awaited).map((marks) => this.ban(marks)), ending];
  }

  /** The lists of marks to ban after the word `last`. */
  misplacedMarks(last, awaited) {
    const { marks } = this.writing;
    if (!last) return [marks.filter((mark) => !this.writing.first_marks.includes(mark))];
    if (lookUp(INVERTED, last) || (last === ITALICS && awaited.includes(last))) return [marks];
    const allowed = isMark(last) ? [] : [...APOSTROPHES];
    const hasJustOpened = awaited.length && lookUp(this.vocabulary.prose.pairs, last) === awaited.at(-1);
    if (!hasJustOpened) allowed.push(awaited.at(-1));
    const closers = this.pairs.filter(([a, b]) => a !== b).map(([, closer]) => closer);
    const tooSoon = this.pairs.filter(([, closer]) => awaited.includes(closer)).map(([opener]) => opener);
    if (awaited.length) tooSoon.push(BREAK);
    if (hasJustOpened && !APOSTROPHES.includes(last)) tooSoon.push(...TERMINALS, ...PAUSES);
    if (TERMINALS.includes(awaited.at(-1))) {
      tooSoon.push(...TERMINALS.filter((mark) => mark !== "." || !this.mayBeAbbreviation(last)));
    }
    return [closers, tooSoon].map((banned) => banned.filter((mark) => !allowed.includes(mark)));
  }

  /** Among subwords or characters, a mark may take several tokens. */
  closing(ids, closer) {
    const { vocabulary } = this;
    const spelled = vocabulary.spell([closer]).map((token) => vocabulary.index(token));
    const isBegun = (n) => spelled.slice(0, n).every((id, i) => id === ids.at(i - n));
    return this.force([spelled.findLast((_, n) => isBegun(n))]);
  }

  /** The rules that let an apostrophe join only the words that the book joins. */
  contractions(ids) {
    const { endings, bound_stems: boundStems, bound_endings: boundEndings } = this.writing.contractions;
    const [before, last] = [-2, -1].map((i) => this.vocabulary.plain(this.vocabulary.entries[ids.at(i)] ?? ""));
    const [isApostrophe, possible] = [APOSTROPHES.includes(last), lookUp(endings, before) ?? [""]];
    if (isApostrophe && !possible.includes("")) return [this.force(this.entriesOf(possible))];
    if (boundStems.includes(last) && lookUp(endings, last)) return [this.force(this.entriesOf(APOSTROPHES))];
    const banned = [boundStems.filter((stem) => !lookUp(endings, stem))];
    if (!isApostrophe) banned.push(boundEndings);
    if (!isMark(last) && !lookUp(endings, last) && ids.at(-1) !== this.vocabulary.unk) banned.push(APOSTROPHES);
    return banned.map((tokens) => this.ban(tokens));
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

  awaited(words) {
    const { prose, options } = this.vocabulary;
    return readMarks(words, prose, options).awaited.filter((mark) => mark !== "*");
  }

  /** Whether the last words end a sentence, even inside a quotation. "Mrs." does not. */
  hasEnded(words) {
    const isCloser = (word) => this.pairs.some(([, closer]) => closer === word);
    const end = words.findLastIndex((word) => TERMINALS.includes(word) || !isCloser(word));
    if (end < 1 || !TERMINALS.includes(words[end])) return false;
    return words[end] !== "." || !this.mayBeAbbreviation(words[end - 1]);
  }

  mayBeAbbreviation(word) {
    const spelling = lookUp(this.vocabulary.prose.spellings, word) ?? word;
    return /^(?:\p{Lu}\p{Ll}{0,2}|\p{L}|\d{1,3})$/u.test(spelling);
  }

  entriesOf(tokens) {
    return tokens.flatMap((token) => this.vocabulary.variants.get(this.vocabulary.plain(token)) ?? []);
  }

  ban(tokens) {
    return { ids: this.entriesOf(tokens), factor: 0 };
  }

  force(ids) {
    const kept = new Set(ids);
    return { ids: [...this.vocabulary.entries.keys()].filter((id) => !kept.has(id)), factor: 0 };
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
  let weights = softmax(logits, temperature);
  if (topK || topP < 1) weights = keepTheTop(weights, topK, topP);
  let left = uniform * sum(weights);
  const drawn = weights.findIndex((weight) => (left -= weight) < 0);
  return drawn < 0 ? weights.findLastIndex((weight) => weight > 0) : drawn;
}

/** Top-k, then top-p. Of entries that tie at the cut, the first ones stay. */
function keepTheTop(weights, topK, topP) {
  // Without top-k, entries below this weight add up to less than 1 - topP, and need no sorting.
  const negligible = topK ? 0 : (1 - topP) / weights.length;
  const likely = [...weights.keys()].filter((id) => weights[id] >= negligible);
  const ranked = likely.sort((a, b) => weights[b] - weights[a]).slice(0, topK || Infinity);
  const kept = new Float32Array(weights.length);
  let missing = topP * sum(topK ? ranked.map((id) => weights[id]) : weights);
  for (const id of ranked) {
    kept[id] = weights[id];
    if ((missing -= weights[id]) <= 0) break;
  }
  return kept;
}
