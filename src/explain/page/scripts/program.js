// The rules with their figures, the answers of the current step, and a Lisp program's calls.

/** A rule that agrees less often than this is marked. */
const POOR_AGREEMENT = 0.8;

/** Lists the rules with their use on one side's runs, and returns the function that marks a step. */
function listRules(run, goToNext) {
  const uses = new Map(
    summary.rules.filter((use) => use.driver === run.driver).map((use) => [use.line, use]),
  );
  const hasAgreement = run.oracle.length > 0;
  const fired = new Set(run.reasons.table.map((reason) => reason.line));
  const rows = summary.lines.map((line, index) => {
    const phrases = line.phrases.map((phrase) => make("span", "", phrase));
    const outcome = make("code", "", line.outcome === null ? "" : `→\u00a0${line.outcome}`);
    const element = make(
      "tr",
      "",
      make("td", "number", index + 1),
      make("td", "condition", make("code", "", ...phrases)),
      make("td", "outcome", outcome),
    );
    element.style.setProperty("--depth", line.depth);
    const { share, agreement = null } = uses.get(index) ?? {};
    element.append(
      make("td", "measure", ...(share === undefined ? [] : share ? [percent(share), bar(share)] : ["never"])),
    );
    const cells = agreement === null ? [] : [percent(agreement), bar(agreement)];
    if (hasAgreement)
      element.append(
        make("td", cells.length && agreement < POOR_AGREEMENT ? "measure poor" : "measure", ...cells),
      );
    if (fired.has(index)) {
      Object.assign(element, {
        className: "used",
        tabIndex: 0,
        title: "Go to the next step on which this rule acts",
      });
      const go = () => goToNext((step) => at(run.reasons, step).line === index);
      element.addEventListener("click", go);
      element.addEventListener("keydown", (event) => event.key === "Enter" && go());
    }
    return { element, phrases };
  });
  $("#rules tbody").replaceChildren(...rows.map((row) => row.element));
  $("#agreement-heading").hidden = !hasAgreement;
  const whose = run.driver === "oracle" && summary.is_recorded ? "in the dataset" : `of the ${run.driver}`;
  $("#rules-note").replaceChildren(
    "Tests asked at this step are ",
    make("span", "true", "true"),
    " or ",
    make("span", "false", "false"),
    `. Figures are over ${count(summary.episodes, "run")} ${whose}. Choose a rule to see it act.`,
  );
  listFunctions(run);

  let marked = [];
  return (step) => {
    const reason = at(run.reasons, step);
    for (const [element, name] of marked) element.classList.remove(name);
    marked = !reason
      ? []
      : [
          [rows[reason.line].element, "fired"],
          ...reason.marks.map(([line, phrase, holds]) => [rows[line].phrases[phrase], String(holds)]),
        ];
    for (const [element, name] of marked) element.classList.add(name);
    if (reason) keepInSight(rows[reason.line].element);
    if (summary.functions.length) listCalls(reason?.calls ?? []);
  };
}

/** Scrolls a long program, and never the page. */
function keepInSight(row) {
  const listing = $("#listing");
  const top = row.offsetTop - listing.scrollTop;
  if (top < row.offsetHeight || top + row.offsetHeight > listing.clientHeight) {
    listing.scrollTop = row.offsetTop - listing.clientHeight / 2;
  }
}

function listFunctions(run) {
  $("#calls").hidden = $("#functions").hidden = !summary.functions.length;
  $("#functions div").replaceChildren(...summary.functions.map((text) => make("code", "", text)));
  $("#calls").style.setProperty(
    "--rows",
    run.reasons.table.reduce((most, reason) => Math.max(most, reason.calls.length), 1),
  );
}

function listCalls(calls) {
  $("#calls ol").replaceChildren(
    ...calls.map(({ depth, text, result }) => {
      const kind = result === "true" || result === "false" ? result : "value";
      const item = make("li", "", make("code", "", text), make("span", "", "→"), make("code", kind, result));
      item.style.setProperty("--depth", depth);
      return item;
    }),
  );
}
