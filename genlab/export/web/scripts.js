// Classes of tokens, and their capitals. This follows vocab/scripts.py and vocab/casing.py.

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
