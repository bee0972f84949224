// Boxes and tags on the picture. A tag touches its own box, and no other face or tag.

const touch = (a, b) => a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height;
const grown = ({ x, y, width, height }, by) => ({ x: x - by, y: y - by, width: width + 2 * by, height: height + 2 * by });

// Where a tag could be, best first: above its box, or below it.
function placesFor(box, width, height, canvas) {
  const lefts = [box.x, box.x + box.width - width].map((x) => Math.max(Math.min(x, canvas.width - width), 0));
  const tops = [box.y - height, box.y + box.height];
  const places = tops.flatMap((y) => lefts.map((x) => ({ x, y, width, height })));
  return places.filter(({ x, y }) => y >= 0 && y + height <= canvas.height && x + width <= canvas.width);
}

// Each mark's tag: the first of its forms that has room, or else a small one in its box's corner.
function placeTags(marks, height, widthOf, canvas) {
  const tags = [];
  for (const { box, long, short } of marks) {
    const others = marks.filter((mark) => mark.box !== box).map((mark) => grown(mark.box, mark.box.width / 5));
    const small = Math.min(height, 0.4 * box.height, (0.8 * height * box.width) / widthOf(short, height));
    const forms = [[long, height], [short, height], [short, small]];
    const options = forms.flatMap(([text, size]) => placesFor(box, widthOf(text, size), size, canvas).map((place) => ({ ...place, text })));
    const isFree = (option) => ![...others, ...tags].some((other) => touch(option, other));
    tags.push(options.find(isFree) ?? { ...box, width: widthOf(short, small), height: small, text: short });
  }
  return tags;
}

// `marks` have a box, a colour, and a long and a short text.
export function drawMarks(canvas, marks) {
  const pen = canvas.getContext("2d");
  const height = Math.max(20, (18 * canvas.width) / (canvas.clientWidth || canvas.width));
  const setFont = (size) => (pen.font = `${0.72 * size}px system-ui, sans-serif`);
  const widthOf = (text, size) => setFont(size) && pen.measureText(text).width + size / 2;
  Object.assign(pen, { textBaseline: "middle", lineWidth: height / 9 });
  for (const { box, colour } of marks) {
    pen.strokeStyle = colour;
    pen.strokeRect(box.x, box.y, box.width, box.height);
  }
  placeTags(marks, height, widthOf, canvas).forEach((tag, index) => {
    pen.fillStyle = marks[index].colour;
    pen.fillRect(tag.x, tag.y, tag.width, tag.height);
    pen.fillStyle = "white";
    setFont(tag.height);
    pen.fillText(tag.text, tag.x + tag.height / 4, tag.y + tag.height / 2);
  });
}
