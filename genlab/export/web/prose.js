// Words -> prose, by the rules learned from the book. This follows vocab/prose.py, spacing.py
// and capitals.py.

const [OPENS, CLOSES, APART, JOINS] = [" x", "x ", " x ", "x"]; // a mark's spacing, as it looks
const [SMALL, TITLE, CAPITALS] = ["aa", "Aa", "AA"];
const MARKER = "<.>";
const IS_EMOJI = new RegExp(`^(?:${SHARED.emoji})`, "u");
const IS_HAN = /^\p{sc=Han}/u;
const IS_PARTICLE = new RegExp(`^(?:${SHARED.particle})`, "u");
const DOMAINS = ["com", "org", "edu", "gov", "io"];
const LONGEST_HEADING = 5;

/** ["it", "’", "s", "anna", "."] -> ["It", "’", "s", " Anna", "."] */
function writeProse(words, prose, options) {
  const tokens = words.map((word) => (options.markers.includes(word) ? MARKER : word));
  const spaces = spacesBefore(tokens, prose);
  const spelled = options.keep_case ? [] : withCapitals(tokens, spaces, prose, options);
  return words.map((word, i) => {
    if (word === BREAK && !options.keep_lines) return "\n\n";
    if (word === GAP) return " ";
    return (spaces[i] ? " " : "") + (spelled[i] ?? word);
  });
}

/** The rules go from general to specific, and the last one that knows its context decides. */
function applyRules(rules, guess, contexts) {
  return rules.reduce((answer, table, level) => lookUp(table, contexts[level]) ?? answer, guess);
}

function spacesBefore(tokens, prose) {
  const spaces = tokens.map(() => true);
  const roles = guessRoles(tokens, prose.pairing, prose.apostrophes);
  for (const [i, token] of tokens.entries()) {
    if (!isMark(token)) continue;
    const role = isInner(tokens, i, prose.joined) ? NEITHER : roles.get(i);
    const [before, after] = neighbours(tokens, i);
    const mark = `${token}|${role ?? "None"}`;
    const spacing = applyRules(prose.spacing, usualSpacing(token, role), [
      mark,
      `${mark}|${tokenClass(after)}`,
      `${mark}|${tokenClass(before)}`,
      `${mark}|${tokenClass(before)}|${tokenClass(after)}`,
      `${mark}|${tokenClass(before)}|${after}`,
      `${mark}|${before}|${tokenClass(after)}`,
    ]);
    spaces[i] = spacing.startsWith(" ");
    spaces[i + 1] = spacing.endsWith(" ");
  }
  const isKorean = /\p{sc=Hangul}/u.test(tokens.join(""));
  if (isKorean) setGapsBesideHan(tokens, spaces, prose.gaps);
  const isTight = (token = BREAK) =>
    token === BREAK || (tokenClass(token) === WIDE && !(isKorean && IS_HAN.test(token)));
  return tokens.map((token, i) => spaces[i] && !isTight(token) && !isTight(tokens[i - 1]));
}

/** Korean keeps its spaces beside Han characters. Chinese and Japanese have none. */
function setGapsBesideHan(tokens, spaces, rules) {
  for (let i = 1; i < tokens.length; i++) {
    const [before, after] = [tokens[i - 1], tokens[i]];
    if (!(IS_HAN.test(before) || IS_HAN.test(after)) || isMark(before) || isMark(after)) continue;
    const joins = IS_HAN.test(after) ? tokenClass(before) !== WORD : IS_PARTICLE.test(after);
    const guess = joins ? "" : " ";
    spaces[i] = Boolean(applyRules(rules, guess, [`${after}|${guess}`, `${before}|${after}`]));
  }
}

function usualSpacing(mark, role) {
  if (role !== undefined) return [OPENS, CLOSES, JOINS][role];
  if (mark === MARKER || IS_EMOJI.test(mark)) return APART;
  return /^[\p{Ps}\p{Pi}]/u.test(mark) ? OPENS : CLOSES;
}

/** Whether a mark stands inside something: 10:30, 3.50, 1,000, example.org or a.m. */
function isInner(tokens, i, joined) {
  const mark = tokens[i];
  const [before, after] = neighbours(tokens, i);
  if (tokenClass(before) === NUMBER && tokenClass(after) === NUMBER) {
    return [".", ":", "/"].includes(mark) || (mark === "," && after.length === 3);
  }
  if (mark === "." && !isMark(before) && (before === "www" || DOMAINS.includes(after))) return true;
  return Object.hasOwn(joined, before + mark + after);
}

/** Each word's spelling, at its position. Marks are left out. */
function withCapitals(tokens, spaces, prose, options) {
  const headings = options.keep_lines ? headingPlaces(tokens) : new Set();
  const spelled = [];
  let [before, gap] = ["", BREAK]; // the word before, and the marks and spaces since
  for (const [i, token] of tokens.entries()) {
    gap = [...gap].slice(-5).join("") + (spaces[i] ? " " : "");
    if (isMark(token)) {
      gap += token;
      continue;
    }
    const spelling = lookUp(prose.spellings, token);
    const usual = spelling ? caseOf(spelling) : SMALL;
    const isInnerDot = gap === "." && tokenClass(before) === WORD;
    const opens = usual === SMALL && /[.!?\n]/.test(gap) && !isInnerDot;
    const place = headings.has(i) ? "heading" : gap;
    const wanted = applyRules(prose.capitals, opens || headings.has(i) ? TITLE : usual, [
      `${place}|${usual}`,
      `${before}|${place}|${usual}`,
      `${place}|${token}`,
      `${before}|${place}|${token}`,
      `${place}|${token}|${tokens[i + 1] ?? ""}`,
    ]);
    spelled[i] = inCase(spelling ?? token, wanted, prose.casing);
    [before, gap] = [token, ""];
  }
  return spelled;
}

function caseOf(spelling) {
  if (spelling.length > 1 && /\p{Lu}/u.test(spelling) && !/\p{Ll}/u.test(spelling)) return CAPITALS;
  return /^\p{Lu}/u.test(spelling) ? TITLE : SMALL;
}

function inCase(usual, wanted, casing) {
  if (wanted === caseOf(usual) || usual.includes(UNK)) return usual; // McDonald stays McDonald
  return { [CAPITALS]: upper, [TITLE]: capitalise, [SMALL]: lower }[wanted](usual, casing);
}

/** The positions in a speaker's name: a few words after a blank line, up to a colon or stop. */
function headingPlaces(tokens) {
  const places = new Set();
  for (const start of tokens.keys()) {
    if (start && !(tokens[start - 1] === BREAK && tokens[start - 2] === BREAK)) continue;
    const length = tokens.slice(start, start + LONGEST_HEADING).findIndex(isMark);
    const [mark, next = BREAK] = tokens.slice(start + length);
    if (length > 0 && (mark === ":" || (mark === "." && next === BREAK))) {
      for (let i = start; i < start + length; i++) places.add(i);
    }
  }
  return places;
}
