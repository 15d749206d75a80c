// What does not change from step to step: the title, the figures, the disagreements and the failures.

/** `open` takes an episode's index on the page, whose run to follow, and a step. */
function drawSummary(open) {
  const { name, tests, env, oracle, mode, episodes, distinct_starts: starts } = summary;
  document.title = `${name} · Retort`;
  $("#name").textContent = name;
  const beside =
    oracle === null
      ? ""
      : summary.is_recorded
        ? ` against a recording of ${oracle}`
        : ` against ${oracle} (${mode})`;
  const distinct = starts < episodes ? `, ${count(starts, "distinct start")}` : "";
  const intervals = episodes > 1 ? " · 95% intervals" : "";
  $("#about").textContent =
    `${count(tests, "test")}${beside}${env ? ` on ${env}` : ""} · ${count(episodes, "episode")}${distinct}${intervals}`;

  const row = ({ side, label, value, interval }) =>
    make(
      "div",
      side ?? "",
      make("b", "", value),
      " ",
      make("span", "", label),
      make("small", "", interval ?? ""),
    );
  const card = ({ name, rows }) =>
    make("div", "card", make("h2", "", name), make("div", "figure", ...rows.map(row)));
  $("#figures").append(...summary.figures.map(card));
  $("#caveats").textContent = summary.caveats.join(" ");
  $("#text").textContent = summary.text;
  $("#origin").textContent = summary.distilled_from ? `Distilled from ${summary.distilled_from}` : "";
  drawDisagreements(open);
  drawFailures(open);
}

function drawDisagreements(open) {
  $("#disagreements").hidden = summary.oracle === null;
  const items = summary.disagreements.map(({ line, program, oracle, share, example }) => {
    const words = make(
      "div",
      "",
      "The program takes ",
      make("b", "program", program),
      " where the oracle takes ",
      make("b", "oracle", oracle),
      make("code", "", `line ${line + 1}: ${summary.lines[line].phrases.join("")}`),
    );
    const show = example ? button("", () => open(example.episode, example.driver, example.step), "Show") : "";
    return make("li", "", make("span", "", percent(share)), words, show);
  });
  $("#disagreements ol").append(...items);
  $("#disagreements").append(
    items.length
      ? make("p", "note", "Each is a share of all steps, with the rule that acted.")
      : make("p", "", "None: the program takes the oracle's most likely action at every step."),
  );
}

function drawFailures(open) {
  const panel = $("#failures");
  panel.hidden = !summary.failures.length;
  for (const { side, count: failed, listed } of summary.failures) {
    const some = failed ? failed.toLocaleString("en") : "none";
    panel.append(make("p", "", `The ${side} fails ${some} of ${count(summary.episodes, "episode")}.`));
    const chips = listed.map(({ name, episode }) =>
      episode === null ? make("span", "", name) : button("", () => open(episode, side, 0), name),
    );
    if (failed > listed.length) chips.push(make("span", "", `and ${failed - listed.length} more`));
    if (failed) panel.append(make("div", `seeds ${side}`, ...chips));
  }
  if (panel.querySelector(".seeds span")) {
    const option = summary.is_recorded ? "--episode" : "--seed";
    panel.append(
      make("p", "note", `Those in colour play here. For another, run the command again with ${option}.`),
    );
  }
}
