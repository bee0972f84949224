import { TIMELINE_SECONDS, drawCards, drawPicture, drawTimeline, drawTraces } from "./draw.js";

const FRAME_MS = 1000 / 30;
const $ = (id) => document.getElementById(id);
class ServerError extends Error {}

let photo = null;
let camera = null;
// Goes up with each new photo or camera, so that a late answer to an older one is dropped.
let turn = 0;

function say(text, failed = false) {
  if ($("status").textContent !== text) $("status").textContent = text;
  $("status").classList.toggle("failed", failed);
}

async function ask(route, options) {
  const response = await fetch(route, options).catch(() => {
    throw new ServerError("The mien server does not answer. Start it again with: mien serve");
  });
  if (response.ok) return response;
  const answer = await response.json().catch(() => ({}));
  throw new ServerError(answer.detail ?? `The mien server failed, with the status ${response.status}.`);
}

function post(route, file) {
  const body = new FormData();
  body.append("file", file);
  return ask(route, { method: "POST", body });
}

// The server draws it, since browsers cannot show every format, and turn some the wrong way.
async function preview(file) {
  const response = await post("preview", file);
  return { image: await createImageBitmap(await response.blob()), width: Number(response.headers.get("X-Width")) };
}

async function findFaces(file) {
  const records = await (await post("predict", file)).json();
  return records.filter((record) => record.status === "ok");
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
  const route = `code-map?pattern=${encodeURIComponent(pattern)}`;
  let picture = null;
  let failure = "";
  try {
    if (file && pattern) picture = await (await post(route, file)).blob();
  } catch (error) {
    failure = `The code map could not be made. ${error.message}`;
  }
  if (asked !== turn || pattern !== $("pattern").value) return;
  $("codes-status").textContent = failure;
  $("codes-status").hidden = !failure;
  const earlier = $("codes").src;
  if (picture) $("codes").src = URL.createObjectURL(picture);
  $("codes").hidden = !picture;
  URL.revokeObjectURL(earlier);
}

async function openPhoto(file) {
  if (!file) return;
  stopCamera();
  const asked = ++turn;
  say(`Reading ${file.name}…`);
  $("history").hidden = true;
  try {
    const [faces, picture] = await Promise.all([findFaces(file), preview(file)]);
    if (asked !== turn) return;
    show(picture, faces);
    say(`${file.name}: ${count(faces)}.`);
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
async function watch(stream) {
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
    const faces = await findFaces(jpeg);
    if (camera !== stream) return;
    const time = performance.now() / 1000;
    history = [...history.filter((past) => time - past.time < TIMELINE_SECONDS), { time, face: faces[0]?.readable && faces[0] }];
    show({ image: frame, width: frame.width }, faces);
    drawTimeline($("timeline"), history);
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
    await watch(stream);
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
$("pattern").onchange = () => camera || showCodes(photo);
document.onpaste = (event) => openPhoto(event.clipboardData.files[0]);
document.ondragover = document.ondragleave = document.ondrop = (event) => {
  event.preventDefault();
  document.body.classList.toggle("dragging", event.type === "dragover");
  if (event.type === "drop") openPhoto(event.dataTransfer.files[0]);
};

const { model, patterns } = await (await ask("about")).json();
$("model").textContent = model;
$("pattern").append(...Object.entries(patterns).map(([name, title]) => new Option(`${name}: ${title}`, name)));
