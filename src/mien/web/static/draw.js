// Everything that is shown. Text from files and models goes in as text, never as HTML.
// A picture is an image, which may be reduced, and the width that the faces' boxes refer to.

import { drawMarks } from "./marks.js";

const PALETTE = ["#8a8f98", "#e69f00", "#56b4e9", "#0072b2", "#d55e00", "#009e73", "#cc79a7", "#3d3d3d"];
const FACE_COLOURS = ["#0072b2", "#d55e00", "#008764", "#aa468c", "#8c6400", "#505050"];
// Colours that no class has, and a dash for each, since the two timelines lie one above the other.
const TRACES = {
  smile: ["#7b3294", []],
  brow_raise: ["#1f2a6b", [14, 8]],
  brow_lower: ["#7a4a12", [3, 6]],
  jaw_drop: ["#6b7a00", [14, 6, 3, 6]],
};
const CLASS = "p_";
const ACTION = "action_";
const SMALLEST_WIDTH = 640;
export const TIMELINE_SECONDS = 20;

const colour = (index) => PALETTE[index] ?? `hsl(${(270 + 137.5 * (index - PALETTE.length)) % 360} 60% 40%)`;
// In a stream a face keeps its person's number.
const numberOf = (face) => (face.person ?? face.face) + 1;
const faceColour = (face) => FACE_COLOURS[(numberOf(face) - 1) % FACE_COLOURS.length];
const percent = (fraction) => `${Math.round(100 * fraction)}%`;
const inWords = (name) => name.replace(ACTION, "").replaceAll("_", " ");
const copyOf = (id) => document.getElementById(id).content.cloneNode(true);

export function drawPicture(canvas, { image, width }, faces) {
  canvas.width = Math.max(image.width, Math.min(SMALLEST_WIDTH, (SMALLEST_WIDTH * image.width) / image.height));
  canvas.height = Math.max((image.height * canvas.width) / image.width, 1);
  canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
  const zoom = canvas.width / width;
  const marks = faces.map((face) => ({
    box: { x: face.x * zoom, y: face.y * zoom, width: face.width * zoom, height: face.height * zoom },
    colour: faceColour(face),
    long: `${numberOf(face)}: ${face.readable ? face.label : `(${face.obstacle})`}`,
    short: `${numberOf(face)}`,
  }));
  drawMarks(canvas, marks);
}

function bar(name, fraction, background) {
  const row = copyOf("bar");
  row.querySelector(".name").textContent = name;
  row.querySelector(".value").textContent = percent(fraction);
  Object.assign(row.querySelector(".fill").style, { width: percent(fraction), background });
  return row;
}

const columnsOf = (face, prefix) => Object.keys(face).filter((name) => name.startsWith(prefix));

function card({ image, width }, face) {
  const made = copyOf("face");
  const portrait = made.querySelector("canvas");
  const box = [face.x, face.y, face.width, face.height].map((value) => (value * image.width) / width);
  portrait.getContext("2d").drawImage(image, ...box, 0, 0, portrait.width, portrait.height);
  portrait.style.borderColor = faceColour(face);
  const verdict = face.readable ? face.label : `cannot be read (${face.obstacle})`;
  made.querySelector("h2").textContent = `Face ${numberOf(face)}: ${verdict}`;
  made.querySelector(".pose").textContent = ["yaw", "pitch", "roll"].map((name) => `${name} ${Math.round(face[name])}°`).join(", ");
  if (face.readable) {
    const [classes, actions] = [columnsOf(face, CLASS), columnsOf(face, ACTION)];
    made.querySelector(".classes").append(...classes.map((name, index) => bar(name.slice(CLASS.length), face[name], colour(index))));
    made.querySelector(".actions").append(...actions.map((name) => bar(inWords(name), face[name], "#565d66")));
  }
  return made;
}

export function drawCards(container, picture, faces) {
  container.replaceChildren(...faces.map((face) => card(picture, face)));
}

// Clears the canvas, and gives its pen and the x of each time, with the newest on the right.
function timeAxis(canvas, history) {
  const pen = canvas.getContext("2d");
  const now = history.at(-1).time;
  pen.clearRect(0, 0, canvas.width, canvas.height);
  return [pen, (time) => Math.round(canvas.width * (1 - (now - time) / TIMELINE_SECONDS))];
}

function key(name, background) {
  const entry = copyOf("key");
  entry.querySelector("i").style.background = background;
  entry.querySelector("span").append(name);
  return entry;
}

// Stacked probabilities. A moment with no readable face stays blank.
export function drawTimeline(canvas, legend, history) {
  const [pen, xOf] = timeAxis(canvas, history);
  const classes = columnsOf(history.findLast(({ face }) => face)?.face ?? {}, CLASS);
  legend.replaceChildren(...classes.map((name, index) => key(name.slice(CLASS.length), colour(index))));
  history.slice(1).forEach(({ time, face }, before) => {
    if (!face) return;
    const left = xOf(history[before].time);
    let y = canvas.height;
    columnsOf(face, CLASS).forEach((name, index) => {
      const height = canvas.height * face[name];
      pen.fillStyle = colour(index);
      pen.fillRect(left, (y -= height), xOf(time) - left, height);
    });
  });
}

export function drawTraces(canvas, legend, history) {
  const [pen, xOf] = timeAxis(canvas, history);
  legend.replaceChildren();
  for (const [name, [stroke, dash]] of Object.entries(TRACES)) {
    Object.assign(pen, { strokeStyle: stroke, lineWidth: 3 });
    pen.setLineDash(dash);
    pen.beginPath();
    history.forEach(({ time, face }, index) => {
      if (!face) return;
      const point = [xOf(time), 2 + (canvas.height - 4) * (1 - face[ACTION + name])];
      if (history[index - 1]?.face) pen.lineTo(...point);
      else pen.moveTo(...point);
    });
    pen.stroke();
    legend.append(key(inWords(name), stroke));
  }
}
