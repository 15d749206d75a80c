// What every part of the page uses. Text goes in through `make` and `textContent`, never as markup.

const $ = (selector) => document.querySelector(selector);
const readData = (id) => JSON.parse(document.getElementById(id).textContent);
const summary = readData("summary");

/** An element. Strings among its children become text nodes. */
function make(tag, className, ...children) {
  const element = document.createElement(tag);
  element.className = className;
  element.append(...children);
  return element;
}

function button(className, onClick, ...children) {
  const element = make("button", className, ...children);
  element.addEventListener("click", onClick);
  return element;
}

function bar(share, side = "") {
  const element = make("span", `bar ${side}`);
  element.style.setProperty("--share", `${100 * share}%`);
  return element;
}

/** Rounded down, as a check does, so that only a perfect share reads as 100%. */
function percent(share) {
  return share > 1e-12 && share < 0.001 ? "<0.1%" : `${(Math.floor(share * 1000 + 1e-6) / 10).toFixed(1)}%`;
}

const figure = (value) => (value === null ? "not finite" : String(Number(value.toPrecision(4))));
const count = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;

/** A column's value at a step, or undefined past its end. */
const at = (column, step) => column.table[column.at[step]];
const reading = (series, step) => series.labels[series.values[step]] ?? figure(series.values[step]);

/** One of the style sheet's colours, for a canvas. */
function colour(name) {
  const probe = $("noscript");
  probe.style.color = `var(--${name})`;
  return getComputedStyle(probe).color;
}

/** Clears a canvas and matches it to the screen's pixels. It is then drawn on in CSS pixels. */
function freshContext(canvas) {
  const { clientWidth: width, clientHeight: height } = canvas;
  canvas.width = Math.round(width * devicePixelRatio);
  canvas.height = Math.round(height * devicePixelRatio);
  const context = canvas.getContext("2d");
  context.scale(devicePixelRatio, devicePixelRatio);
  return { context, width, height };
}
