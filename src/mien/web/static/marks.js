// Boxes and tags on the picture. A tag stays inside the picture, and off every other tag.

const touch = (a, b) => a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height;

// Where a tag's top could be, best first: ever further above and below its box, and then on it.
function rows(box, height, canvas) {
  const tops = [];
  for (let step = 0; step * height < canvas.height; step++) {
    tops.push(box.y - (step + 1) * height, box.y + box.height + step * height);
  }
  const inside = (top) => top >= 0 && top + height <= canvas.height;
  return [...tops.filter(inside), Math.max(box.y, 0)];
}

// `tags` have a box, a width and a height. Gives each one's place.
export function placeTags(tags, canvas) {
  const places = [];
  for (const { box, width, height } of tags) {
    const x = Math.max(Math.min(box.x, canvas.width - width), 0);
    const options = rows(box, height, canvas).map((y) => ({ x, y, width, height }));
    places.push(options.find((option) => !places.some((other) => touch(option, other))) ?? options[0]);
  }
  return places;
}

// `marks` have a box, a colour, and a long and a short text. In a crowd, the short one is used.
export function drawMarks(canvas, marks) {
  const pen = canvas.getContext("2d");
  const height = Math.max(20, (18 * canvas.width) / (canvas.clientWidth || canvas.width));
  Object.assign(pen, { font: `${0.72 * height}px system-ui, sans-serif`, textBaseline: "middle", lineWidth: height / 9 });
  const widthOf = (text) => pen.measureText(text).width + height / 2;
  const crowded = marks.reduce((sum, mark) => sum + widthOf(mark.long), 0) > 2 * canvas.width;
  const tags = marks.map(({ box, long, short }) => {
    const text = crowded || widthOf(long) > canvas.width ? short : long;
    return { box, text, height, width: widthOf(text) };
  });
  const places = placeTags(tags, canvas);
  marks.forEach(({ box, colour }, index) => {
    pen.strokeStyle = colour;
    pen.strokeRect(box.x, box.y, box.width, box.height);
    pen.beginPath();
    pen.moveTo(box.x, box.y);
    pen.lineTo(Math.max(box.x, places[index].x), places[index].y);
    pen.stroke();
  });
  places.forEach(({ x, y, width }, index) => {
    pen.fillStyle = marks[index].colour;
    pen.fillRect(x, y, width, height);
    pen.fillStyle = "white";
    pen.fillText(tags[index].text, x + height / 4, y + height / 2);
  });
}
