// The buttons under the text, which follow the selection, and the menu of Save.

/** Each has a `name`, a `key` and `run`. One that is `unlisted` has no button just now. */
function actionsFor(app) {
  if (!EDITABLE) return [];
  const { doc, entity, relation, span, current, review } = app;
  const idle = !entity && !relation && !span;
  const mark = {
    name: span ? "Mark" : "Mark words",
    key: "m",
    run: () => markWords(app),
    unlisted: !idle && !span,
  };
  const complete = {
    name: "Nothing is missing",
    key: "c",
    run: () => toggleComplete(app),
    hint: "You have read the whole text, and added every relation that was missing",
    pressed: doc.complete,
    className: "check",
    unlisted: !idle,
  };
  const onMention = Boolean(entity) && current?.entity === entity;
  const added = relation?.review === "added";
  let own = [];
  if (span) {
    own = [mark, relation && { name: "Use as evidence", key: "e", run: () => citeSelection(app) }];
  } else if (relation) {
    own = [
      {
        name: "Accept",
        key: "a",
        run: () => judgeRelation(app, "accept"),
        pressed: isConfirmed(relation),
        className: "good",
      },
      {
        name: added ? "Remove" : "Reject",
        key: "x",
        run: () => judgeRelation(app, "reject"),
        pressed: isRejected(relation),
        className: "bad",
      },
      { name: "Reverse", key: "r", run: () => reverseRelation(app) },
      { name: "Relabel", key: "l", run: () => relabelRelation(app) },
      VOCABULARY.details.length && { name: "Set detail", key: "d", run: () => setDetail(app) },
      relation.details.length && {
        name: "Drop detail",
        key: "Delete",
        run: () => dropDetail(app),
      },
    ];
  } else if (entity) {
    own = [
      doc.entities.length > 1 && {
        name: "Relate",
        key: "a",
        run: () => addRelation(app),
        hint: "Add a relation from this entity",
      },
      { name: "Rename", key: "r", run: () => renameEntity(app) },
      { name: "Retype", key: "l", run: () => retypeEntity(app) },
      doc.entities.length > 1 && {
        name: "Join",
        key: "o",
        run: () => joinEntity(app),
        hint: "It is one with another entity",
      },
      onMention &&
        entity.mentions.length > 1 && {
          name: "Split",
          key: "s",
          run: () => splitEntity(app),
          hint: "This mention is of another entity",
        },
      onMention && {
        name: "Unmark",
        key: "x",
        run: () => unmarkMention(app),
        hint: "These words are no mention",
      },
      entity.mentions.length > 1 && {
        name: "Remove all",
        key: "Delete",
        run: () => removeEntity(app),
        hint: "Remove the entity, with all its mentions",
      },
    ];
  }
  const onward = idle && review.isOn && app.documentTable.neighbour(1);
  const next = onward && { name: "Next document", key: "]", run: () => app.open(onward) };
  return [...own, !span && mark, complete, next].filter(Boolean);
}

function drawActions(app) {
  const root = byId("actions");
  const focused = [...root.children].indexOf(document.activeElement);
  const buttons = actionsFor(app)
    .filter(({ unlisted }) => !unlisted)
    .map((action) => {
      const { name, key, run, hint = "", pressed = null, className = "" } = action;
      const shortcut = element("kbd", { ariaHidden: "true" }, key === "Delete" ? "Del" : key);
      const properties = {
        onclick: run,
        title: hint,
        className,
        ariaPressed: pressed,
        ariaKeyShortcuts: key,
      };
      return element("button", properties, name, shortcut);
    });
  root.replaceChildren(...buttons);
  if (focused >= 0) (buttons[focused] ?? buttons[0]).focus({ preventScroll: true });

  const { review } = app;
  byId("review").ariaPressed = review.isOn;
  byId("review-bar").hidden = !review.isOn;
  if (!review.isOn) return;
  const { done, total } = review.progress;
  Object.assign(byId("progress"), { max: total || 1, value: total ? done : 1 });
  byId("reviewed").textContent = `${formatNumber(done)} of ${formatNumber(total)} reviewed`;
}

function drawHistory({ length, canRedo, unsaved }) {
  byId("undo").disabled = !length;
  byId("redo").disabled = !canRedo;
  byId("save").classList.toggle("unsaved", unsaved > 0);
  byId("save").title = unsaved
    ? `${counted(unsaved, "document")} with unsaved corrections`
    : "Download the results";
  tellHost({ spanwise: "unsaved", count: unsaved });
}

function saveDocuments({ history }, documents = DOCUMENTS) {
  saveJsonLines(documents);
  history.markSaved();
  drawHistory(history);
  notify(`Saved ${counted(documents.length, "document")} as corrected.jsonl`);
}

async function offerToSave(app) {
  const { editor, picker } = app;
  // A reopened file may have reviews from before this page was made.
  const isReviewed = ({ complete, relations }) =>
    complete || relations.some(({ review }) => review);
  const corrected = DOCUMENTS.filter((stored) => stored.edited || isReviewed(stored.record));
  const corrections = counted(editor.history.length, "correction");
  const option = (name, note, value) => ({ nodes: [name], note, value });
  const menu = (title, ...options) =>
    picker.ask({ title, options: () => options.filter(Boolean), beside: byId("save") });
  const chosen = await menu(
    "Save",
    option("JSON Lines", "for train and every command", () => saveDocuments(editor)),
    corrected.length &&
      corrected.length < DOCUMENTS.length &&
      option("JSON Lines", `only the ${formatNumber(corrected.length)} that you corrected`, () =>
        saveDocuments(editor, corrected),
      ),
    option("CSV", "the relations, for a spreadsheet", () => saveCsv(DOCUMENTS)),
    editor.history.length &&
      option("Start again", `discard ${corrections}`, async () => {
        if (
          !(await menu(
            `Discard ${corrections}?`,
            option("Keep them", "", false),
            option("Discard", "cannot be undone", true),
          ))
        )
          return;
        editor.history.discard();
        app.refresh({});
      }),
  );
  chosen?.();
}
