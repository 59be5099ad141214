// A model with its vocabulary. This follows novel/writer.py and model/sampling.py.

class Writer {
  constructor({ vocabulary, config, weights, writing }) {
    this.vocabulary = new Vocabulary(vocabulary);
    this.network = new GPT(config, weights);
    this.writing = writing;
  }

  /** The indexes that follow the prompt, one at a time: about `words` words, ending whole. */
  *write(prompt, { words, temperature, allowUnk, random }) {
    const { vocabulary, writing } = this;
    const ids = vocabulary.encode(prompt);
    const unseen = vocabulary.options.is_list || !ids.length ? writing.opening : [];
    const length = Math.round(words * writing.tokens_per_word);
    const steering = new Steering(vocabulary, writing, prompt, length);
    const bansUnk = !allowUnk && vocabulary.unk !== undefined;
    const banned = { ids: bansUnk ? [vocabulary.unk] : [], factor: 0 };
    for (let written = 0; written < length + writing.most_extra_tokens; written++) {
      const probabilities = this.network.predict([...unseen, ...ids]);
      const logits = withRules(probabilities, [banned, ...steering.rules(ids, written)]);
      ids.push(draw(logits, temperature, writing.top_p, random()));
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
function draw(logits, temperature, topP, uniform) {
  if (temperature === 0) return logits.indexOf(logits.reduce((a, b) => Math.max(a, b)));
  const weights = softmax(logits, temperature);
  // Entries below this weight add up to less than 1 - topP, so only the others need sorting.
  const negligible = (1 - topP) / weights.length;
  const likely = [];
  for (let id = 0; id < weights.length; id++) if (weights[id] > negligible) likely.push(id);
  const ranked = Float32Array.from(likely, (id) => weights[id]).sort().reverse();
  let covered = 0;
  const lowest = ranked.find((weight) => (covered += weight) >= topP) ?? 0;
  const kept = likely.filter((id) => weights[id] >= lowest);
  let left = uniform * sum(kept.map((id) => weights[id]));
  return kept.find((id) => (left -= weights[id]) < 0) ?? kept.at(-1);
}
