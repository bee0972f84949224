import { TIMELINE_SECONDS, drawCards, drawPicture, drawTimeline, drawTraces } from "./draw.js";
import { ServerError, about, codeMap, findFaces, openStream, preview } from "./server.js";

const FRAME_MS = 1000 / 30;
const CODE_MAP_SIDE = 128;
const $ = (id) => document.getElementById(id);

let photo = null;
let camera = null;
// Goes up with each new photo or camera, so that a late answer to an older one is dropped.
let turn = 0;
let justPicked = false;

function say(text, failed = false) {
  if ($("status").textContent !== text) $("status").textContent = text;
  $("status").classList.toggle("failed", failed);
}

// The server may have been started again with another model.
async function credit() {
  const { model, patterns } = await about();
  $("model").textContent = model;
  if ($("pattern").length > 1) return;
  $("pattern").append(...Object.entries(patterns).map(([name, title]) => new Option(`${name}: ${title}`, name)));
}

function show(picture, faces) {
  $("view").hidden = !picture;
  $("hint").hidden = Boolean(picture);
  if (picture) drawPicture($("view"), picture, faces);
  drawCards($("faces"), picture, faces);
}

const count = (faces) => (faces.length === 1 ? "1 face" : `${faces.length || "no"} faces`);

async function showCodes(file) {
  const [pattern, asked] = [$("pattern").value, turn];
  let picture = null;
  let failure = "";
  try {
    if (file && pattern) picture = await codeMap(file, pattern);
  } catch (error) {
    failure = `The code map could not be made. ${error.message}`;
  }
  if (asked !== turn || pattern !== $("pattern").value) return;
  $("codes-status").textContent = failure;
  $("codes-status").hidden = !failure;
  if (!picture) $("code-maps").hidden = true;
  else $("codes").src = URL.createObjectURL(picture);
}

// Shows a code map once it has loaded, so that no name ever stands under another pattern's map.
function captionCodes() {
  const maps = $("codes").naturalWidth / CODE_MAP_SIDE - 1;
  const name = $("pattern").value;
  const texts = ["the face", ...(maps > 1 ? [`${name}, map 1`, `${name}, map 2`] : [`${name} codes`])];
  $("code-names").replaceChildren(...texts.map((textContent) => Object.assign(document.createElement("span"), { textContent })));
  URL.revokeObjectURL($("codes").src);
  $("code-maps").hidden = false;
  if (justPicked) $("code-maps").scrollIntoView({ block: "nearest" });
  justPicked = false;
}

function pickPattern() {
  $("code-maps").hidden = justPicked = true;
  if (!camera) showCodes(photo);
}

const isReadable = (file) => file.slice(0, 1).arrayBuffer().then(() => true, () => false);

// `transfer` is what was dropped or pasted.
async function openFirst(transfer) {
  const [file, ...others] = transfer.files;
  const entry = [...transfer.items].find((item) => item.kind === "file")?.webkitGetAsEntry();
  if (!file) return;
  if (entry?.isDirectory || !(await isReadable(file))) {
    return say(`${file.name} is a folder, or cannot be read. Drop one photo here, or use mien predict.`, true);
  }
  await openPhoto(file, others.length ? ` Only the first of ${others.length + 1} files is shown.` : "");
}

async function openPhoto(file, remark = "") {
  if (!file) return;
  stopCamera();
  const asked = ++turn;
  say(`Reading ${file.name}…`);
  $("history").hidden = $("code-maps").hidden = true;
  try {
    const [faces, picture] = await Promise.all([findFaces(file), preview(file), credit()]);
    if (asked !== turn) return;
    show(picture, faces);
    say(`${file.name}: ${count(faces)}.${remark}`);
    photo = faces.length ? file : null;
  } catch (error) {
    if (asked !== turn) return;
    show(null, []);
    say(error.message, true);
    photo = null;
  }
  await showCodes(photo);
}

function setCamera(stream) {
  camera = stream;
  $("camera").setAttribute("aria-pressed", Boolean(stream));
  $("camera").textContent = stream ? "Stop the camera" : "Start the camera";
}

function stopCamera() {
  camera?.getTracks().forEach((track) => track.stop());
  setCamera(null);
}

// The next frame is taken only when the last is answered, so frames are skipped, never queued.
async function watch(stream, server) {
  const video = Object.assign(document.createElement("video"), { srcObject: stream, muted: true, playsInline: true });
  await video.play();
  const frame = document.createElement("canvas");
  let history = [];
  $("history").hidden = false;
  while (camera === stream) {
    if (!stream.active) throw new Error("it was unplugged or turned off");
    const paced = new Promise((resolve) => setTimeout(resolve, FRAME_MS));
    [frame.width, frame.height] = [video.videoWidth, video.videoHeight];
    frame.getContext("2d").drawImage(video, 0, 0);
    const jpeg = await new Promise((resolve) => frame.toBlob(resolve, "image/jpeg", 0.85));
    const faces = await server.follow(jpeg);
    if (camera !== stream) return;
    const time = performance.now() / 1000;
    const [largest] = faces.toSorted((a, b) => b.width - a.width);
    history = [...history.filter((past) => time - past.time < TIMELINE_SECONDS), { time, face: largest?.readable && largest }];
    show({ image: frame, width: frame.width }, faces);
    drawTimeline($("timeline"), $("class-names"), history);
    drawTraces($("traces"), $("trace-names"), history);
    say(`Camera: ${count(faces)}.`);
    photo = faces.length ? jpeg : null;
    await Promise.all([showCodes(photo), paced]);
  }
}

async function toggleCamera() {
  const asked = ++turn;
  if (camera) {
    stopCamera();
    return say("The camera is off.");
  }
  try {
    if (!navigator.mediaDevices) throw new Error("browsers allow it only on localhost or over HTTPS");
    const stream = await navigator.mediaDevices.getUserMedia({ video: { width: 640, height: 480 } });
    if (asked !== turn) return stream.getTracks().forEach((track) => track.stop());
    setCamera(stream);
    await credit();
    const server = await openStream();
    await watch(stream, server).finally(server.close);
  } catch (error) {
    stopCamera();
    say(error instanceof ServerError ? error.message : `The camera cannot be used: ${error.message}.`, true);
  }
}

$("choose").onclick = () => $("file").click();
$("file").onchange = () => {
  openPhoto($("file").files[0]);
  $("file").value = "";
};
$("camera").onclick = toggleCamera;
$("pattern").onchange = pickPattern;
$("codes").onload = captionCodes;
document.onpaste = (event) => openFirst(event.clipboardData);
document.ondragover = document.ondragleave = document.ondrop = (event) => {
  event.preventDefault();
  document.body.classList.toggle("dragging", event.type === "dragover");
  if (event.type === "drop") openFirst(event.dataTransfer);
};

await credit();
