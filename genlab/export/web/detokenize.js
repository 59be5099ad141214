// Words -> prose. This follows vocab/detokenize.py, marks.py and capitals.py, which explain it.

const ROLE_PATTERNS = DEFAULT_ROLES.map(([pattern, role]) => [new RegExp(`^(?:${pattern})`, "u"), role]);

/** ["it", "’", "s", "anna", "."] -> ["It", "’", "s", " Anna", "."] */
function writeProse(words, prose, options) {
  const { tokens, roles } = readMarks(words, prose, options);
  const spaces = spacesBefore(tokens, roles, prose.spaces);
  const spelled = options.keep_case ? [] : withCapitals(words, tokens, spaces, prose, options);
  const shownAs = { [BREAK]: options.keep_lines ? BREAK : "\n\n", [GAP]: " " };
  return words.map((word, i) => (spaces[i] ? " " : "") + (lookUp(shownAs, word) ?? spelled[i] ?? word));
}

/** Each table names the facts that it looks at. The last one that has an answer decides. */
function applyRules(rules, facts) {
  const answerOf = ([names, answers]) => lookUp(answers, names.map((name) => facts[name]).join("\t"));
  return rules.map(answerOf).findLast((answer) => answer !== undefined) ?? facts.default;
}

/** Each mark's role by position, and the closing marks that are still awaited at the end. */
function readMarks(words, prose, options) {
  const tokens = words.map((word) => (options.markers.includes(word) ? MARKER : lower(word, prose.casing)));
  const roles = [];
  let [open, inDashes] = [[], false];
  for (const [i, mark] of tokens.entries()) {
    if (!isMark(mark)) continue;
    const [before, after, then] = [i - 1, i + 1, i + 2].map((place) => tokens[place] ?? BREAK);
    const facts = { mark, before, after, class_before: tokenClass(before), class_after: tokenClass(after) };
    const [isApostrophe, isDash] = [APOSTROPHES.includes(mark), DASHES.includes(mark)];
    const endings = (isApostrophe && lookUp(prose.endings, before)) || [];
    let [, shape] = ROLE_PATTERNS.find(([pattern]) => pattern.test(`${before} ${mark} ${after} ${then} `));
    if (endings.includes(after) || (mark === "." && tokens[i - 2] === "@")) shape = JOINS;
    else if (endings.includes("") && after !== "s") shape = CLOSES;

    const pair = open.findLast(({ closer }) => closer === mark);
    const isBetweenWords = facts.class_before === WORD && facts.class_after === WORD;
    const canClose = pair && (pair.isPhrase || !(isApostrophe && isBetweenWords));
    let usual = shape;
    if (shape === BY_PAIR) usual = canClose ? CLOSES : OPENS;
    else if (pair && !STRAIGHT.includes(mark) && shape !== JOINS) usual = CLOSES;
    else if (isDash && inDashes) usual = CLOSES;
    roles[i] = applyRules(prose.roles, { ...facts, shape, default: usual });

    const role = roles[i] === APART ? usual : roles[i];
    const closer = lookUp(prose.pairs, mark);
    if (mark === BREAK && (before === BREAK || !options.keep_lines)) [open, inDashes] = [[], false];
    else if (mark === "." || (isDash && role !== JOINS)) {
      inDashes = isDash && role === OPENS && ![".", BREAK].includes(before);
    } else if (role === CLOSES && canClose) open.length = open.indexOf(pair);
    else if (role === OPENS && closer && !(isApostrophe && CLIPPED.includes(after))) {
      const isPhrase = "'‘".includes(mark) && facts.class_before === WORD;
      const isOpen = open.some((other) => other.closer === closer && other.isPhrase === isPhrase);
      if (!isOpen) open.push({ closer, isPhrase });
    }
  }
  return { tokens, roles, awaited: open.map((pair) => pair.closer) };
}

function spacesBefore(tokens, roles, rules) {
  const classes = tokens.map(tokenClass);
  const looks = classes.map((kind, i) => ([BREAK, WIDE].includes(kind) ? JOINS : (roles[i] ?? APART)));
  return tokens.map((after, i) => {
    const pair = [classes[i - 1] ?? BREAK, classes[i]];
    if (pair.includes(BREAK)) return false;
    const usual = looks[i - 1].endsWith(" ") && looks[i].startsWith(" ");
    if (!(roles[i - 1] && roles[i]) && !pair.includes(WIDE)) return usual;
    const [left, right] = [pair[0] + (roles[i - 1] ?? ""), pair[1] + (roles[i] ?? "")];
    return applyRules(rules, { default: usual ? " " : "", left, right, before: tokens[i - 1], after }) === " ";
  });
}

/** Each word's spelling, at its position. Marks are left out. */
function withCapitals(words, tokens, spaces, prose, options) {
  const headings = options.keep_lines ? headingPlaces(tokens) : new Set();
  const spelled = [];
  let [before, place] = ["", options.keep_lines ? BREAK : `.${BREAK}`]; // a word, and the marks since
  for (const [i, word] of tokens.entries()) {
    place = [...place].slice(-5).join("") + (spaces[i] ? " " : "");
    if (isMark(word)) {
      place += word;
      continue;
    }
    const followsInitials = i > 3 && tokens[i - 3] === "." && [...before].length === 1 && !spaces[i - 2];
    if (headings.has(i)) place = "heading";
    else if (place === ". " && followsInitials) place = "initials";
    const usual = caseOf(lookUp(prose.spellings, word) ?? word);
    const startsSentence = place.match(SENTENCE_START) && !place.match(SPEECH_TAG);
    const isTitle = place === "heading" || (usual === SMALL && startsSentence);
    const facts = { default: isTitle ? TITLE : usual, word, usual, place, before, after: tokens[i + 1] ?? "" };
    const spelling = lookUp(prose.spellings, words[i]) ?? words[i];
    spelled[i] = inCase(spelling, applyRules(prose.capitals, facts), prose.casing);
    [before, place] = [word, ""];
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
