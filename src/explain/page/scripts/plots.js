// Numbers over time, with the program's thresholds drawn in. A long run is shown one stretch at a time.

const PLOTTED_STEPS = 120;
/** The room at the right for the thresholds' figures. */
const GUTTER = 44;

function stretchAt(step, runs) {
  const last = Math.max(...runs.map((run) => run.taken.length));
  const length = Math.min(last, PLOTTED_STEPS);
  return { first: Math.min(step - (step % length), last - length), length };
}

/** Adds a plot for each series, and returns the function that draws a step on them. */
function addPlots(runs, goTo) {
  let stretch;
  const plots = runs[0].series.flatMap((series, index) => {
    if (!series.is_plotted) return [];
    const [value, canvas] = [make("output", ""), make("canvas", "")];
    const heading = make("p", "", make("code", "", series.name), value);
    const element = make("div", series.is_tested ? "plot" : "plot untested", heading, canvas);
    canvas.addEventListener("click", (event) => {
      goTo(Math.round(stretch.first + (event.offsetX / (canvas.clientWidth - GUTTER)) * stretch.length));
    });
    return [{ index, element, value, canvas }];
  });
  const axis = make("p", "note");
  $("#plots").replaceChildren(...plots.map((plot) => plot.element), axis);
  $("#stage").classList.toggle("plotted", plots.length > 0 && !runs[0].view_size);

  return (followed, step) => {
    if (!plots.length) return;
    stretch = stretchAt(step, runs);
    const marks = followed.disagreements.length ? " Red ticks are disagreements." : "";
    axis.textContent = `Steps ${stretch.first} to ${stretch.first + stretch.length}. Dashed lines are the program's thresholds.${marks}`;
    for (const { index, element, value, canvas } of plots) {
      value.textContent = reading(followed.series[index], step);
      element.classList.toggle("read", at(followed.reasons, step)?.series.includes(index) ?? false);
      drawPlot(canvas, runs, followed, index, step, stretch);
    }
  };
}

function drawPlot(canvas, runs, followed, index, step, { first, length }) {
  const { context, width, height } = freshContext(canvas);
  const { thresholds, values } = followed.series[index];
  const bounds = runs.flatMap((run) => run.series[index].range);
  const [low, high] = [Math.min(...bounds), Math.max(...bounds)];
  const x = (when) => ((when - first) / length) * (width - GUTTER);
  const y = (value) => height - 6 - ((value - low) / (high - low)) * (height - 12);

  for (const run of [...runs.filter((run) => run !== followed), followed]) {
    Object.assign(context, {
      strokeStyle: colour(run.driver),
      globalAlpha: run === followed ? 1 : 0.35,
      lineWidth: 1.5,
      lineJoin: "round",
    });
    context.beginPath();
    run.series[index].values.slice(first, first + length + 1).forEach((value, offset, all) => {
      if (value !== null)
        context[all[offset - 1] === null ? "moveTo" : "lineTo"](x(first + offset), y(value));
    });
    context.stroke();
  }

  context.fillStyle = colour("differs");
  followed.disagreements
    .filter((when) => thresholds.length && when >= first && when <= first + length)
    .forEach((when) => context.fillRect(x(when) - 0.75, height - 4, 1.5, 4));

  Object.assign(context, {
    strokeStyle: colour("text"),
    lineWidth: 1,
    font: "11px sans-serif",
    textBaseline: "middle",
  });
  context.fillStyle = colour("text");
  context.setLineDash([5, 4]);
  let labelled = Infinity;
  for (const threshold of thresholds) {
    context.stroke(new Path2D(`M0 ${y(threshold)} H${width - GUTTER}`));
    if (labelled - y(threshold) < 12) continue;
    labelled = y(threshold);
    context.fillText(threshold, width - GUTTER + 4, labelled, GUTTER - 6);
  }

  context.fillStyle = colour("faint");
  context.fillRect(x(step) - 0.5, 0, 1, height);
  if (values[step] === null) return;
  context.fillStyle = colour(followed.driver);
  context.beginPath();
  context.arc(x(step), y(values[step]), 3.5, 0, 2 * Math.PI);
  context.fill();
}
