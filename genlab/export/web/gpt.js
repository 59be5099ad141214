// The model, one token at a time. This follows model/gpt.py and pointer.py, which explain it.

/** A matrix comes as 16-bit integers, with a scale for each row. It becomes a list of rows. */
function unpack({ values, scales }) {
  if (!scales) return new Float32Array(bytesOf(atob(values)).buffer);
  const integers = new Int16Array(bytesOf(atob(values)).buffer);
  const rowScales = new Float32Array(bytesOf(atob(scales)).buffer);
  const width = integers.length / rowScales.length;
  return Array.from(rowScales, (scale, row) => {
    const numbers = new Float32Array(integers.subarray(row * width, (row + 1) * width));
    return numbers.map((number) => number * scale);
  });
}

function dot(a, b) {
  let total = 0;
  for (let i = 0; i < a.length; i++) total += a[i] * b[i];
  return total;
}

/** Nearly all the time goes here. Four rows at once are much quicker than one. */
function multiply(matrix, x, bias) {
  const product = bias ? bias.slice() : new Float32Array(matrix.length);
  let row = 0;
  for (; row + 3 < matrix.length; row += 4) {
    const a = matrix[row], b = matrix[row + 1], c = matrix[row + 2], d = matrix[row + 3];
    let sumA = 0, sumB = 0, sumC = 0, sumD = 0;
    for (let i = 0; i < x.length; i++) {
      const number = x[i];
      sumA += a[i] * number;
      sumB += b[i] * number;
      sumC += c[i] * number;
      sumD += d[i] * number;
    }
    product[row] += sumA;
    product[row + 1] += sumB;
    product[row + 2] += sumC;
    product[row + 3] += sumD;
  }
  for (; row < matrix.length; row++) product[row] += dot(matrix[row], x);
  return product;
}

function add(a, b) {
  return a.map((number, i) => number + b[i]);
}

function softmax(scores, temperature = 1) {
  const weights = new Float32Array(scores.length);
  let highest = -Infinity, total = 0;
  for (let i = 0; i < scores.length; i++) if (scores[i] > highest) highest = scores[i];
  for (let i = 0; i < scores.length; i++) {
    weights[i] = Math.exp((scores[i] - highest) / temperature);
    total += weights[i];
  }
  for (let i = 0; i < scores.length; i++) weights[i] /= total;
  return weights;
}

const ACTIVATIONS = {
  squared_relu: (x) => Math.max(x, 0) ** 2,
  relu: (x) => Math.max(x, 0),
  gelu: (x) => (x / 2) * (1 + Math.tanh(Math.sqrt(2 / Math.PI) * (x + 0.044715 * x ** 3))),
};

class GPT {
  constructor(config, packed) {
    this.config = config;
    this.weights = {};
    for (const [name, weight] of Object.entries(packed)) this.weights[name] = unpack(weight);
    this.emptyCache();
  }

  /** The key-value cache: what the tokens in `ids` left behind, so that each is read only once. */
  emptyCache() {
    const { layers, heads } = this.config;
    const listOf = (length, make) => Array.from({ length }, make);
    this.ids = [];
    this.blocks = listOf(layers, () => ({ heads: listOf(heads, () => ({ keys: [], values: [] })) }));
    this.pointerKeys = [];
  }

  /** The next token's probabilities. When the context is full, its oldest third is dropped. */
  predict(ids) {
    const third = Math.max(Math.floor(this.config.context / 3), 1);
    const thirdsDropped = Math.max(Math.ceil((ids.length - this.config.context) / third), 0);
    const visible = ids.slice(thirdsDropped * third);
    const goesOn = visible.length > this.ids.length && this.ids.every((id, i) => id === visible[i]);
    if (!goesOn) this.emptyCache();
    const x = visible.slice(this.ids.length).map((id) => this.read(id)).at(-1);
    const probabilities = softmax(this.logits(x));
    return this.config.pointer ? this.mixInCopying(probabilities, x) : probabilities;
  }

  /** One more token's hidden state: all but the output layer. */
  read(id) {
    const position = this.ids.push(id) - 1;
    let x = this.weights["token_embedding.weight"][id];
    if (this.config.positions === "learned") {
      x = add(x, this.weights["position_embedding.weight"][position]);
    }
    if (this.config.embedding_norm) x = this.norm("embedding_norm", x);
    for (const [number, cache] of this.blocks.entries()) {
      const block = `blocks.${number}`;
      x = add(x, this.attention(block, this.norm(`${block}.attention_norm`, x), position, cache));
      x = add(x, this.feedForward(block, this.norm(`${block}.feed_forward_norm`, x), cache));
    }
    x = this.norm("final_norm", x);
    if (this.config.pointer) this.pointerKeys.push(this.pointerParts(x).key);
    return x;
  }

  linear(name, x) {
    return multiply(this.weights[`${name}.weight`], x, this.weights[`${name}.bias`]);
  }

  norm(name, x) {
    const mean = sum(x) / x.length;
    const centred = x.map((number) => number - mean);
    const deviation = Math.sqrt(dot(centred, centred) / x.length + 1e-5);
    const [gain, bias] = [this.weights[`${name}.weight`], this.weights[`${name}.bias`]];
    return centred.map((number, i) => (number / deviation) * (gain?.[i] ?? 1) + (bias?.[i] ?? 0));
  }

  attention(block, x, position, cache) {
    const { width, heads } = this.config;
    const size = width / heads;
    const projected = this.linear(`${block}.attention.query_key_value`, x);
    const attended = new Float32Array(width);
    for (const [head, { keys, values }] of cache.heads.entries()) {
      const start = head * size;
      const part = (n) => projected.subarray(n * width + start, n * width + start + size);
      const query = this.rotate(part(0), position);
      keys.push(this.rotate(part(1), position));
      values.push(part(2));
      const weights = softmax(multiply(keys, query), Math.sqrt(size));
      for (let token = 0; token < values.length; token++) {
        const weight = weights[token], value = values[token];
        for (let i = 0; i < size; i++) attended[start + i] += weight * value[i];
      }
    }
    return this.linear(`${block}.attention.output`, attended);
  }

  rotate(x, position) {
    if (this.config.positions !== "rotary") return x;
    const turned = new Float32Array(x.length);
    for (let i = 0; i < x.length; i += 2) {
      const angle = position * 1000 ** (-i / x.length);
      const [cos, sin] = [Math.cos(angle), Math.sin(angle)];
      turned[i] = x[i] * cos - x[i + 1] * sin;
      turned[i + 1] = x[i] * sin + x[i + 1] * cos;
    }
    return turned;
  }

  feedForward(block, x, cache) {
    const previous = cache.lastInput;
    cache.lastInput = x;
    if (this.config.token_shift && previous) {
      const mix = this.weights[`${block}.feed_forward.token_shift.mix`];
      x = x.map((number, i) => number + mix[i] * previous[i]);
    }
    const hidden = this.linear(`${block}.feed_forward.expand`, x);
    const activation = ACTIVATIONS[this.config.activation];
    return this.linear(`${block}.feed_forward.output`, hidden.map(activation));
  }

  logits(x) {
    if (!this.config.tied_output) return this.linear("output", x);
    const gained = x.map((number, i) => number * this.weights["output.gain"][i]);
    return multiply(this.weights["token_embedding.weight"], gained, this.weights["output.bias"]);
  }

  pointerParts(x) {
    const parts = this.linear("pointer.query_key_sentinel", x);
    const size = (parts.length - 1) / 2;
    return { query: parts.subarray(0, size), key: parts.subarray(size, -1), sentinel: parts.at(-1) };
  }

  /** p = gate · softmax(logits) + copy */
  mixInCopying(probabilities, x) {
    const { query, sentinel } = this.pointerParts(x);
    const scores = multiply(this.pointerKeys, query).map((score) => score / Math.sqrt(query.length));
    const shares = softmax(Float32Array.of(...scores, sentinel));
    const gate = shares.at(-1);
    for (let id = 0; id < probabilities.length; id++) probabilities[id] *= gate;
    for (const [position, id] of this.ids.entries()) probabilities[id] += shares[position];
    return probabilities;
  }
}
