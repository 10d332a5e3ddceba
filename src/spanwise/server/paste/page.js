// The form, and the viewer's frame beside it. `view/viewer/scripts/host.js` has their messages.

const SURE = 0.5; // an answer that scores less is offered as a guess
const HOPELESS = 0.02; // and one that scores less than this is not offered
const SAMPLE_QUESTION = "Where did Marie Curie study?";
const EMPTY = {
  relations: "Write a relation, such as: {person} studied at {organization}",
  labels: "Name a type of entity, such as: ship",
  toml: "Write a schema, or drop a .toml file.",
};

let shown = null; // the result in the frame: { key, files, frame, marks, unsaved }
let opened = null; // the file that the text came from: { name, text, warnings }
let running = new AbortController(); // the server drops a request that is aborted

function wanted() {
  const [text, mode] = [byId("text").value, byId("mode").value];
  if (!text.trim()) throw new Error("There is no text yet. Paste one, open a file or try the sample.");
  const fields = { text, id: opened?.text === text ? opened.name : null };
  if (mode.startsWith("schema:")) fields.schema = mode.slice("schema:".length);
  if (mode in EMPTY) {
    const own = byId(mode).value;
    const parts = own.split(mode === "labels" ? "," : "\n").map((part) => part.trim()).filter(Boolean);
    if (!parts.length) throw new Error(EMPTY[mode]);
    fields[mode] = mode === "toml" ? own : [...new Set(parts)];
  }
  return fields;
}

function showWarnings(sentences) {
  const item = (textContent) => Object.assign(document.createElement("li"), { textContent });
  byId("warnings").replaceChildren(...sentences.map(item));
}

function showAnswer(sentence, { className = "", spans = [], label = "Answer" } = {}) {
  Object.assign(byId("answer"), { textContent: sentence, className });
  if (!shown) return;
  shown.marks = { spanwise: "mark", spans: spans.map(({ start, end }) => ({ start, end })), label };
  shown.frame.contentWindow.postMessage(shown.marks, "*");
}

function clearResult() {
  shown?.frame.remove();
  shown = null;
  byId("downloads").hidden = byId("corrected").hidden = true;
  showWarnings([]);
  showAnswer("");
}

function mayClear() {
  return !shown?.unsaved || confirm("Your corrections are not saved, and will be lost. Go on?");
}

// Whether there is a result for the form as it now is.
async function read(signal) {
  let fields;
  try {
    fields = wanted();
  } catch (error) {
    if (!shown?.unsaved) clearResult();
    throw error;
  }
  const key = JSON.stringify(fields);
  if (shown?.key === key) return true;
  if (!mayClear()) return false;
  clearResult();
  byId("status").textContent = "Reading…";
  const { files, warnings } = await post("page/read", fields, signal);
  const frame = Object.assign(document.createElement("iframe"), { title: "Result" });
  frame.sandbox = "allow-scripts allow-downloads";
  frame.srcdoc = files.html;
  shown = { key, files, frame, name: fields.id?.replace(/\.\w+$/, "") };
  byId("result").append(frame);
  byId("downloads").hidden = false;
  showWarnings([...(fields.id ? opened.warnings : []), ...warnings]);
  // On a phone the result lies below the form.
  if (frame.getBoundingClientRect().top > 0) byId("read").scrollIntoView({ behavior: "smooth" });
  return true;
}

async function ask(signal) {
  const fields = { text: byId("text").value, question: byId("question").value.trim() };
  showAnswer("");
  if (!fields.question) return;
  byId("status").textContent = "Asking…";
  const best = async (more) => (await post("ask", { ...fields, ...more }, signal)).answers[0];
  const found = await best();
  const answer = found ?? (await best({ always_answer: true }));
  if (!answer || (!found && answer.score < HOPELESS)) {
    return showAnswer("The text does not seem to say.", { className: "doubtful" });
  }
  const spans = [answer, ...(answer.parts ?? [])];
  const words = `${spans.map((span) => span.text).join(" | ")} (score\u00a0${answer.score.toFixed(2)})`;
  if (found && answer.score >= SURE) return showAnswer(`Answer: ${words}`, { spans });
  const doubt = found ? "Not sure. Perhaps:" : "The text does not seem to say. The best guess:";
  showAnswer(`${doubt} ${words}`, { className: "doubtful", spans, label: "Doubtful answer" });
}

// A wrong question leaves the result as it is.
async function readAndAsk(signal) {
  if (!(await read(signal))) return;
  try {
    await ask(signal);
  } catch (error) {
    if (!signal.aborted) showAnswer(error.message, { className: "failed" });
  }
}

async function openFile(file, signal) {
  if (/\.toml$/i.test(file.name)) {
    [byId("toml").value, byId("mode").value] = [await file.text(), "toml"];
    showMode();
    return byId("text").value.trim() && readAndAsk(signal);
  }
  if (!mayClear()) return;
  clearResult();
  byId("status").textContent = "Opening…";
  const { text, warnings } = await post(`page/text?name=${encodeURIComponent(file.name)}`, file, signal);
  byId("text").value = text;
  opened = { name: file.name, text: byId("text").value, warnings }; // a textarea changes line ends
  return readAndAsk(signal);
}

// One task at a time: a new one takes the place of the last.
async function run(task) {
  running.abort();
  const own = (running = new AbortController());
  [byId("error").textContent, byId("stop").hidden] = ["", false];
  try {
    await task(own.signal);
  } catch (error) {
    if (!own.signal.aborted) byId("error").textContent = error.message;
  }
  if (running === own) [byId("status").textContent, byId("stop").hidden] = ["", true];
}

function openFiles(files) {
  if (!files.length) return;
  const [file, count] = [files[0], files.length];
  run(async (signal) => {
    if (count > 1) throw new Error("Drop one file at a time.");
    await openFile(file, signal);
  });
}

function showMode() {
  for (const part of document.querySelectorAll("[data-mode]")) {
    part.hidden = part.dataset.mode !== byId("mode").value;
  }
}

function download(suffix) {
  const href = URL.createObjectURL(new Blob([shown.files[suffix]]));
  const name = `${shown.name ? `${shown.name}-` : ""}spanwise.${suffix}`;
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

byId("reading").onsubmit = byId("asking").onsubmit = (event) => {
  event.preventDefault();
  run(readAndAsk);
};
byId("reading").onkeydown = (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) run(readAndAsk);
};
byId("sample").onclick = ({ target }) => {
  [byId("text").value, byId("question").value] = [target.dataset.text.trim(), SAMPLE_QUESTION];
  run(readAndAsk);
};
byId("stop").onclick = () => running.abort();
byId("mode").onchange = showMode;
byId("open").onclick = () => byId("file").click();
byId("file").onchange = ({ target }) => {
  openFiles(target.files);
  target.value = ""; // so that the same file can be opened again
};
byId("downloads").onclick = ({ target }) => target.dataset.file && download(target.dataset.file);

// While a file is dragged, the frame lets it through to this page.
function showDropping(isDropping) {
  document.body.classList.toggle("dropping", isDropping);
  byId("result").inert = isDropping;
}
window.ondragover = (event) => {
  if (!event.dataTransfer.types.includes("Files")) return;
  event.preventDefault();
  showDropping(true);
};
window.ondragleave = (event) => event.relatedTarget || showDropping(false);
window.ondrop = (event) => {
  showDropping(false);
  if (event.dataTransfer.files.length) event.preventDefault();
  openFiles(event.dataTransfer.files);
};

window.onmessage = ({ source, data }) => {
  if (!shown || source !== shown.frame.contentWindow) return;
  if (data.spanwise === "ready" && shown.marks) source.postMessage(shown.marks, "*");
  if (data.spanwise === "unsaved") shown.unsaved = data.count;
  if (shown.unsaved) byId("corrected").hidden = false;
};
window.onbeforeunload = (event) => {
  if (shown?.unsaved) event.preventDefault();
};
window.onpageshow = showMode; // a browser may restore the form
