// The player: which episode, run and step are shown, and the controls that change them.

const PLAY_INTERVAL_MS = 160;
const player = { runs: [], run: null, step: 0, timer: null, opening: 0 };

/** Parses an episode, which is left as text until it is chosen so that the page opens at once. */
async function loadRuns(episode) {
  const runs = readData(`story-${episode}`);
  for (const run of runs) {
    run.disagreements = run.oracle.flatMap((action, step) => (action === run.program[step] ? [] : [step]));
    if (!run.map) continue;
    run.sheet = Object.assign(new Image(), { src: run.sprites });
    await new Promise((loaded) => run.sheet.addEventListener("load", loaded));
  }
  return runs;
}

async function openEpisode(episode, driver, step) {
  const opening = ++player.opening;
  const runs = await loadRuns(episode);
  if (opening !== player.opening) return;
  $("#episode").value = episode;
  $("#runs").replaceChildren();
  $("#paths").hidden = !runs[0].map || runs.length < 2;
  $("#stage").classList.toggle("mapless", !runs[0].map);
  Object.assign(player, {
    runs,
    step,
    cards: runs.map((run) => addRunCard(run, () => follow(run))),
    drawPlots: addPlots(runs, seek),
  });
  follow(runs.find((run) => run.driver === driver) ?? runs[0]);
}

function follow(run) {
  Object.assign(player, { run, markRules: listRules(run, seekNextWhere) });
  $("#slider").max = run.taken.length;
  $("#timeline").className = run.driver;
  $("#jumps").hidden = !run.oracle.length;
  const isCut = run.taken.length < run.length;
  $("#cut").textContent = isCut
    ? `The page holds the first ${count(run.taken.length, "step")} of this run.`
    : "";
  setPlaying(false);
  redraw();
}

function redraw() {
  const { context, width, height } = freshContext($("#ticks"));
  const { disagreements, taken } = player.run;
  context.fillStyle = colour("differs");
  const columns = new Set(disagreements.map((step) => Math.round((step / taken.length) * (width - 2))));
  columns.forEach((column) => context.fillRect(column, 0, 2, height));
  show(player.step);
}

function show(wanted) {
  const { run, runs } = player;
  const step = (player.step = Math.max(0, Math.min(wanted, run.taken.length)));
  $("#slider").value = step;
  $("#position").textContent = `Step ${step} of ${run.length}`;
  $("#previous-disagreement").disabled = !(run.disagreements[0] < step);
  $("#next-disagreement").disabled = !(run.disagreements.at(-1) > step);
  player.cards.forEach((draw, index) => draw(step, runs[index] === run));
  player.drawPlots(run, step);
  drawViews(run, step);
  drawDecision(run, step);
  player.markRules(step);
}

/** Stops playing and goes to a step, if there is one. */
function seek(step) {
  setPlaying(false);
  if (step !== undefined) show(step);
}

/** Goes on to the next step that passes a test, starting again from the first if need be. */
function seekNextWhere(test) {
  const steps = [...player.run.taken.keys()];
  seek(steps.find((step) => step > player.step && test(step)) ?? steps.find(test));
}

function setPlaying(isPlaying) {
  clearInterval(player.timer);
  const isOver = () => player.step === player.run.taken.length;
  if (isPlaying && isOver()) show(0);
  const advance = () => (isOver() ? setPlaying(false) : show(player.step + 1));
  player.timer = isPlaying ? setInterval(advance, PLAY_INTERVAL_MS) : null;
  $("#play").setAttribute("aria-pressed", isPlaying);
}

const stride = (event) => (event.shiftKey ? 10 : 1);
const COMMANDS = {
  arrowleft: (event) => seek(player.step - stride(event)),
  arrowright: (event) => seek(player.step + stride(event)),
  home: () => seek(0),
  end: () => seek(Infinity),
  " ": () => setPlaying(player.timer === null),
  n: () => seek(player.run.disagreements.find((step) => step > player.step)),
  p: () => seek(player.run.disagreements.findLast((step) => step < player.step)),
  o: () => follow(player.runs.find((run) => run !== player.run) ?? player.run),
};

function onKey(event) {
  const command = COMMANDS[event.key.toLowerCase()];
  // A space still presses whatever the keyboard has moved to.
  const isTaken = event.key === " " && event.target.matches("select, summary, button");
  if (!command || isTaken || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  command(event);
}

function listen() {
  const buttons = {
    back: "arrowleft",
    forward: "arrowright",
    play: " ",
    "next-disagreement": "n",
    "previous-disagreement": "p",
  };
  for (const [id, key] of Object.entries(buttons)) $(`#${id}`).addEventListener("click", COMMANDS[key]);
  $("#slider").addEventListener("input", (event) => seek(event.target.valueAsNumber));
  $("#episode").addEventListener("change", (event) => openEpisode(event.target.value, player.run.driver, 0));
  addEventListener("keydown", onKey);
  // After a click with the mouse, the keys go back to the player.
  addEventListener("click", (event) => event.detail > 0 && event.target.closest("button")?.blur());
  addEventListener("resize", redraw);
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", redraw);
}

$("#episode").append(
  ...summary.stories.map(({ name, why }, index) => new Option(why ? `${name}: ${why}` : name, index)),
);
drawSummary((...place) => openEpisode(...place).then(() => $("#player").scrollIntoView({ block: "start" })));
openEpisode(0, summary.opening.driver, summary.opening.step).then(listen);
