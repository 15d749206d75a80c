// The agent's view, with the agent at the bottom and facing up.

function drawViews(run, step) {
  $("#sight").hidden = !run.view_size;
  $("#hindsight").hidden = !run.looks_back;
  if (!run.view_size) return;
  const reason = at(run.reasons, step);
  const visited = at(run.memories, step)?.visited;
  $("#visits").hidden = !run.memories.table.some((memory) => memory.visited.length);
  drawView($("#view"), run, step, { read: reason?.cells, recalled: reason?.recalled_cells, visited });
  if (run.looks_back)
    drawView($("#previous-view"), run, Math.max(step - 1, 0), { read: reason?.previous_cells });
}

/** `marks` lists, under each class name, the cells that get it, as distances ahead and to the right. */
function drawView(grid, run, step, marks) {
  const size = run.view_size;
  grid.style.setProperty("--size", size);
  grid.style.setProperty("--tiles", run.tiles.length);
  grid.style.setProperty("--sprites", `url(${run.sprites})`);
  const cells = at(run.views, step).map((tile) => {
    const cell = make("div", "cell");
    cell.title = run.tiles[tile];
    cell.style.backgroundPositionX = `${(100 * tile) / Math.max(run.tiles.length - 1, 1)}%`;
    return cell;
  });
  const cellAt = ([ahead, right]) => cells[(size - 1 - ahead) * size + (size - 1) / 2 + right];
  for (const [name, places] of Object.entries(marks))
    places?.forEach((place) => cellAt(place).classList.add(name));
  const own = cellAt([0, 0]);
  own.classList.add("agent");
  own.classList.toggle("laden", own.title !== "empty");
  grid.replaceChildren(...cells);
}
