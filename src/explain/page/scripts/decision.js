// What each side chose at a step, the oracle's scores, and what the program remembered.

function drawDecision(run, step) {
  const isOver = step === run.taken.length;
  const [own, oracle, taken] = [run.program[step], run.oracle[step], run.taken[step]];
  const choice = (side, who, action) => make("span", side, `${who} `, make("b", "", run.actions[action]));
  const lines = [isOver ? make("span", "", `The end: ${run.ending}.`) : choice("program", "Program:", own)];
  if (isOver && step < run.length) lines[0].textContent = "The page holds no more of this run.";
  if (oracle !== undefined) {
    lines.push(choice("oracle", "Oracle:", oracle));
    if (oracle !== own) lines[1].append(make("mark", "", "differs"));
    if (run.driver === "oracle" && taken !== oracle) lines[1].append(` (it drew ${run.actions[taken]})`);
  }
  $("#verdict").replaceChildren(...lines);
  drawScores(run, step);

  const memory = [
    ...(at(run.memories, step)?.items ?? []),
    ...(run.has_clock && !isOver ? [["step", String(step)]] : []),
  ];
  drawPairs($("#memory"), memory);
  const read = at(run.reasons, step)?.series ?? [];
  const named = (series, index) =>
    series.is_plotted ? [] : [[series.name, reading(series, step), read.includes(index)]];
  drawPairs($("#readings"), run.series.flatMap(named));
}

function drawScores(run, step) {
  const width = run.actions.length;
  const scores = run.scores.slice(step * width, (step + 1) * width);
  // Probabilities fill their bars as they are. Values are stretched between the lowest and the highest.
  const finite = scores.filter((score, action) => score !== null && run.scored[action]);
  const [low, high] = summary.has_probabilities ? [0, 1] : [Math.min(...finite), Math.max(...finite)];
  const rows = scores.flatMap((score, action) => {
    if (score === null || !run.scored[action]) return [];
    const text = summary.has_probabilities ? `${Math.round(100 * score)}%` : figure(score);
    const side = action === run.oracle[step] ? "oracle" : "";
    return [
      make("span", "", run.actions[action]),
      bar((score - low) / (high - low || 1), side),
      make("output", "", text),
    ];
  });
  $("#scores").replaceChildren(...rows);
  $("#scores-note").textContent = rows.length
    ? `The oracle's ${summary.has_probabilities ? "probabilities" : "values"}`
    : "";
}

function drawPairs(panel, pairs) {
  panel.hidden = !pairs.length;
  const rows = pairs.flatMap(([name, value, isRead]) => [
    make("dt", "", name),
    make("dd", isRead ? "read" : "", value),
  ]);
  panel.querySelector("dl").replaceChildren(...rows);
}
