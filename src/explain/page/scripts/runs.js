// The two runs side by side: each a button, with its level and path or the environment's own picture.

/** Levels are dark in either theme. */
const TRAILS = { program: "#6ea0ff", oracle: "#ffa94d" };
const HEADINGS = [
  [1, 0],
  [0, 1],
  [-1, 0],
  [0, -1],
];
const LEVEL_PIXELS = 680;

/** Adds a run's card, and returns the function that draws a step on it. */
function addRunCard(run, follow) {
  const recorded = summary.is_recorded && run.driver === "oracle";
  const title = recorded ? "Recorded run" : run.driver === "oracle" ? "Oracle drives" : "Program drives";
  const card = button(`run ${run.driver}`, follow, make("b", "", title), make("small", "", run.ending));
  $("#runs").append(card);
  const paint = run.map ? addLevel(card, run) : run.pictures.length ? addPictures(card, run) : () => {};
  return (step, isFollowed) => {
    card.setAttribute("aria-pressed", isFollowed);
    paint(Math.min(step, run.taken.length), isFollowed);
  };
}

function addPictures(card, run) {
  const image = card.appendChild(make("img", ""));
  const note = card.appendChild(make("small", ""));
  note.hidden = run.pictures.length > run.taken.length;
  return (step) => {
    const [taken, address] = run.pictures.findLast(([taken]) => taken <= step) ?? run.pictures[0];
    image.src = address;
    image.alt = note.textContent = `picture of step ${taken}`;
  };
}

function addLevel(card, run) {
  const { width, cells, changes, places, directions, trail } = run.map;
  const height = cells.length / width;
  const size = Math.min(64, Math.ceil(LEVEL_PIXELS / Math.max(width, height)));
  const [canvas, ground] = [card.appendChild(make("canvas", "")), make("canvas", "")];
  for (const own of [canvas, ground]) Object.assign(own, { width: width * size, height: height * size });
  const context = canvas.getContext("2d");
  const corner = (cell) => [(cell % width) * size, Math.floor(cell / width) * size];
  const middle = (cell) => corner(cell).map((edge) => edge + size / 2);
  const side = run.sheet.height;
  // Small cells leave out the lines between them, which would flicker.
  const line = size < 64 ? side / 16 : 0;
  const paintTile = (on, cell, tile) =>
    on.drawImage(run.sheet, tile * side + line, line, side - line, side - line, ...corner(cell), size, size);
  const stroke = size / (size < 64 ? 4 : 8);
  cells.forEach((tile, cell) => paintTile(ground.getContext("2d"), cell, tile));

  const disputed = new Set(run.disagreements.map((when) => places[when]));

  function paintRead(step) {
    const [dx, dy] = HEADINGS[directions[step]];
    const [left, top] = corner(places[step]);
    const rim = size / 7;
    Object.assign(context, { strokeStyle: "#ffd60a", fillStyle: "#ffd60a40", lineWidth: rim });
    context.beginPath();
    for (const [ahead, right] of at(run.reasons, step)?.cells ?? []) {
      const [x, y] = [left + (ahead * dx - right * dy) * size, top + (ahead * dy + right * dx) * size];
      context.rect(x + rim / 2, y + rim / 2, size - rim, size - rim);
    }
    context.fill();
    context.stroke();
  }

  /** The whole path faintly, and over it the part walked so far. */
  function paintTrail(step) {
    Object.assign(context, { strokeStyle: TRAILS[run.driver], lineCap: "round", lineWidth: stroke });
    for (const [until, alpha] of [
      [Infinity, 0.35],
      [step, 1],
    ]) {
      context.globalAlpha = alpha;
      context.beginPath();
      for (const [, from, to] of trail.filter(([when]) => when <= until)) {
        context.moveTo(...middle(from));
        context.lineTo(...middle(to));
      }
      context.stroke();
    }
    context.fillStyle = "#ff4d5e";
    for (const cell of disputed) {
      context.beginPath();
      context.arc(...middle(cell), stroke, 0, 2 * Math.PI);
      context.fill();
    }
  }

  function paintAgent(step) {
    const reach = Math.max(size, LEVEL_PIXELS / 24) / 2;
    context.translate(...middle(places[step]));
    context.rotate((directions[step] * Math.PI) / 2);
    context.scale(reach, reach);
    context.fillStyle = "#2563eb";
    context.fillRect(-1, -1, 2, 2);
    context.fillStyle = "#fff";
    context.fill(new Path2D("M-.58 -.65 L.72 0 L-.58 .65 Z"));
    context.resetTransform();
  }

  return (step, isFollowed) => {
    context.drawImage(ground, 0, 0);
    const changed = new Map(changes.filter(([when]) => when <= step).map(([, cell, tile]) => [cell, tile]));
    changed.forEach((tile, cell) => paintTile(context, cell, tile));
    if (isFollowed) paintRead(step);
    paintTrail(step);
    paintAgent(step);
  };
}
