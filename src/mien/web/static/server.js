// Everything that is asked of the server.

export class ServerError extends Error {}

// Each camera frame is averaged with those of this many seconds before it.
const SMOOTHING = 0.5;
let command = null;

const gone = () => new ServerError(`The mien server does not answer. Start it again${command ? ` with: ${command}` : "."}`);

async function ask(route, options) {
  const response = await fetch(route, options).catch(() => {
    throw gone();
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

const facesIn = (records) => records.filter((record) => record.status === "ok");

export async function about() {
  const answer = await (await ask("about", { cache: "no-store" })).json();
  command = answer.command;
  return answer;
}

export const findFaces = async (file) => facesIn(await (await post("predict", file)).json());

export const codeMap = async (file, pattern) => (await post(`code-map?pattern=${encodeURIComponent(pattern)}`, file)).blob();

// The server draws it, since browsers cannot show every format, and turn some the wrong way.
export async function preview(file) {
  const response = await post("preview", file);
  return { image: await createImageBitmap(await response.blob()), width: Number(response.headers.get("X-Width")) };
}

// A connection on which people keep their numbers. `follow` takes one frame at a time.
export async function openStream() {
  const socket = new WebSocket(new URL(`stream?smoothing=${SMOOTHING}`, location.href.replace(/^http/, "ws")));
  let closed = null;
  const next = (event) =>
    new Promise((resolve, reject) => {
      if (socket.readyState > WebSocket.OPEN) reject(closed ?? gone());
      socket[event] = resolve;
      socket.onclose = ({ reason }) => reject((closed = reason ? new ServerError(reason) : gone()));
    });
  await next("onopen");
  return {
    async follow(frame) {
      const reply = next("onmessage");
      socket.send(frame);
      return facesIn(JSON.parse((await reply).data));
    },
    close: () => socket.close(),
  };
}
