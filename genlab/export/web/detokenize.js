// Words -> prose, by the rules learned from the book. This follows vocab/detokenize.py, spacing.py
// and quotes.py.

const [OPENING, CLOSING, NEITHER] = [0, 1, 2];
const ROLES = [OPENING, CLOSING, NEITHER];
const APOSTROPHES = ["'", "’"];
const UNSURE = "?";
const QUOTE_FAMILIES = [[...'"“”„«»'], [..."'‘’‚`"]];
const BEFORE_OPENING_QUOTE = [BREAK, GAP, "(", "[", "—", "-", "--"];

/** A prompt's token, or the book's own mark in place of a quote that the book hardly uses. */
function inOwnQuotes(written, i, quotes) {
  const token = written[i].replace(/^ /, "");
  const family = QUOTE_FAMILIES.find((marks) => marks.includes(token));
  if (!family) return token;
  const touchesText = i > 0 && !written[i].startsWith(" ");
  const before = touchesText ? written[i - 1].replace(/^ /, "") : BREAK;
  const endsWord = before !== BREAK && /^[ \n]/.test(written[i + 1] ?? " ");
  const role = endsWord || !BEFORE_OPENING_QUOTE.includes(before) ? CLOSING : OPENING;
  const uses = (mark) => quotes[mark] ?? [0, 0];
  const own = best(family, (mark) => uses(mark)[role]);
  return 20 * sum(uses(token)) < uses(own)[role] ? own : token;
}

/** The roles that each apostrophe between two words may have, by position. */
function apostropheRoles(tokens, rules) {
  const roles = new Map();
  for (const [i, token] of tokens.entries()) {
    if (!rules.length || !APOSTROPHES.includes(token)) continue;
    if (neighbours(tokens, i).some((word) => tokenClass(word) !== WORD)) continue;
    const [before, after] = neighbours(tokens, i).map((word) => word.toLowerCase());
    const guess = firstGuessAtApostrophe(before, after);
    const contexts = [`${after}|${guess}`, `${before}|${guess}`, `${before}|${after}`];
    const answer = applyRules(rules, guess, contexts);
    roles.set(i, answer === UNSURE ? [CLOSING, OPENING] : [Number(answer)]);
  }
  return roles;
}

function firstGuessAtApostrophe(before, after) {
  const { joined_endings: endings, joined_beginnings: beginnings, clipped_words: clipped } = SHARED;
  if (endings.includes(after) || beginnings.includes(before)) return NEITHER;
  if (clipped.includes(after)) return OPENING;
  return before.endsWith("s") ? CLOSING : UNSURE;
}

/** The role of each paired mark, by position: Viterbi's algorithm, for each mark in turn. */
function guessRoles(tokens, evidence, apostrophes) {
  const allowed = apostropheRoles(tokens, apostrophes);
  const roles = new Map([...allowed].map(([i, choices]) => [i, choices[0]]));
  for (const mark of "\"'_*") {
    const transitions = [
      chances(evidence[`${mark}0`], [0.8, 0.1, 0.1]),
      chances(evidence[`${mark}1`], [0.1, 0.8, 0.1]),
    ];
    // The best reading so far that ends outside a quotation, and inside one.
    let readings = [
      { score: 0, roles: [], inside: 0 },
      { score: -1, roles: [], inside: 1 },
    ];
    for (const [i, token] of tokens.entries()) {
      if (token !== mark) continue;
      const support = supportFor(tokens, i, evidence);
      const moves = readings.flatMap(({ inside, ...reading }) =>
        (allowed.get(i) ?? ROLES).map((role) => ({
          score: reading.score + Math.log(transitions[inside][role]) + support[role],
          roles: [...reading.roles, [i, role]],
          inside: role === NEITHER ? inside : Number(role === OPENING),
        })),
      );
      const into = (inside) => moves.filter((move) => move.inside === inside).reverse();
      const reached = [into(0), into(1)].filter((ways) => ways.length);
      readings = reached.map((ways) => best(ways, (move) => move.score));
    }
    for (const [i, role] of best(readings, (reading) => reading.score).roles) roles.set(i, role);
  }
  return roles;
}

/** Naive Bayes: for each role, the log of how much likelier the mark's neighbours make it. */
function supportFor(tokens, i, evidence) {
  const mark = tokens[i];
  const [before, after] = neighbours(tokens, i);
  const prior = chances(evidence[mark], [1 / 3, 1 / 3, 1 / 3]);
  const clues = [
    `${mark}|${tokenClass(before)}|${tokenClass(after)}`,
    `${mark}|<${tokens[i - 2] ?? BREAK}`,
    `${mark}|>${after}`,
  ].map((clue) => chances(evidence[clue], prior));
  const support = ROLES.map((role) => sum(clues.map((clue) => Math.log(clue[role] / prior[role]))));
  if (before === BREAK) support[OPENING] += 100; // there is nothing to close
  else if (mark === "'" && after === BREAK) support[CLOSING] += 5; // and here nothing to open
  return support;
}

function chances(counts = [0, 0, 0], prior) {
  return counts.map((count, role) => (count + 2 * prior[role]) / (sum(counts) + 2));
}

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
