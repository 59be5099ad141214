// A model with its vocabulary. This follows novel/writer.py and model/sampling.py.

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
    const bansUnk = !allowUnk && vocabulary.unk !== undefined;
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
