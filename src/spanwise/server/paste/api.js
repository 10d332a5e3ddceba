// The server's routes, with its refusals and warnings as sentences for someone in a browser.

const byId = (id) => document.getElementById(id);
const MEGABYTES = Number(document.body.dataset.megabytes);
const TOO_LARGE = `That is more than the ${MEGABYTES} MB that this server takes. Try a part of it.`;
const REFUSALS = {
  401: "This server needs its token. Enter it under Token, and try again.",
  408: "The text did not arrive in time. Try again.",
  413: TOO_LARGE,
  503: "The server is busy. Try again in a moment.",
};

// Advice about the command's flags is of no use here.
function forThePage(message) {
  const bare = message.replace(/^(Input|--relation): /, "").replaceAll("`", "");
  const [first, ...rest] = bare.split(/(?<=\.) (?=[A-Z])/);
  const kept = [first, ...rest.filter((sentence) => !/ --[a-z]/.test(sentence))].join(" ");
  return kept.replace(/^the /, "The ");
}

// `body` is a file, or fields to send as JSON.
async function post(route, body, signal) {
  const isFile = body instanceof Blob;
  if (isFile && body.size > MEGABYTES * 1e6) throw new Error(TOO_LARGE);
  const headers = { "Content-Type": isFile ? "application/octet-stream" : "application/json" };
  const token = byId("token").value.trim();
  // A header holds bytes, and the server compares those of UTF-8.
  if (token) headers.Authorization = `Bearer ${String.fromCharCode(...new TextEncoder().encode(token))}`;
  const request = { method: "POST", headers, signal, body: isFile ? body : JSON.stringify(body) };
  const reply = await fetch(route, request).catch(() => null);
  const fields = await reply?.json().catch(() => null);
  signal.throwIfAborted();
  if (!reply) throw new Error("The server cannot be reached. Is it still running?");
  if (reply.ok && fields) return { ...fields, warnings: (fields.warnings ?? []).map(forThePage) };
  const stated = typeof fields?.detail === "string" && forThePage(fields.detail);
  throw new Error(REFUSALS[reply.status] ?? (stated || "The server gave no result. Try again."));
}
