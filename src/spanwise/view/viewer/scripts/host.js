// What a page that shows the viewer in a frame may ask of it, by `postMessage`.
//
// To the viewer, from its parent, once the frame has loaded:
//   { spanwise: "mark", spans: [{ start, end }], label: "Answer" }
//     Marks these spans of the open document's text, and scrolls to the first. Offsets count code
//     points, as in the API's replies. `label` names them under the text. A new message replaces
//     the marks, and an empty list removes them.
//
// From the viewer, to its parent:
//   { spanwise: "ready" }            It now takes messages.
//   { spanwise: "unsaved", count }   So many documents have corrections that are not saved.
//
// A sandboxed frame needs `allow-scripts`, and `allow-downloads` for Save. It has no storage, so
// its corrections last only as long as the frame does.

const tellHost = (message) => window.parent !== window && window.parent.postMessage(message, "*");

function listenToHost(app) {
  window.addEventListener("message", ({ source, data }) => {
    if (source !== window.parent || data?.spanwise !== "mark") return;
    const { toUnits } = offsetsOf(app.doc.text);
    const spans = data.spans.map(({ start, end }) => ({
      start: toUnits(start),
      end: toUnits(end),
    }));
    app.markFromOutside(spans.sort(inTextOrder), String(data.label ?? "Marked"));
  });
  tellHost({ spanwise: "ready" });
}
