// Whether a quotation mark opens or closes. This follows vocab/quotes.py and vocab/prose.py.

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
