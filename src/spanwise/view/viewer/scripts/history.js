// The corrections made so far: undo, redo, and a copy in the browser that outlasts a reload.

const STORAGE_VERSION = 1;
const STORAGE_KEY = `spanwise edits ${STORAGE_VERSION} ${dataBlock("digest")}`;

class History {
  #done = []; // each has an `edit`, its `stored` document and the record `before`
  #undone = [];
  #saved = new Map(); // the record of each document that was corrected when it was last saved
  #lastSaved = null;
  isKept = true; // false where the browser stores nothing, as in a sandboxed frame

  get length() {
    return this.#done.length;
  }

  get canRedo() {
    return this.#undone.length > 0;
  }

  /** How many documents differ from what was last saved. */
  get unsaved() {
    const touched = new Set([...this.#done.map(({ stored }) => stored), ...this.#saved.keys()]);
    return [...touched].filter(
      (stored) => stored.record !== (this.#saved.get(stored) ?? stored.original),
    ).length;
  }

  apply(stored, edit) {
    this.#undone = [];
    this.#run({ ...edit, document: stored.key });
    this.#store();
  }

  /** Returns the step, as `redo` does, or nothing if there is none. */
  undo() {
    const step = this.#done.pop();
    if (!step) return;
    step.stored.record = step.before;
    this.#undone.push(step);
    this.#store();
    return step;
  }

  redo() {
    const step = this.#undone.pop();
    if (!step) return;
    step.stored.record = step.after;
    this.#done.push(step);
    this.#store();
    return step;
  }

  discard() {
    this.#reset();
    this.#store();
  }

  markSaved() {
    this.#noteSaved();
    this.#store();
  }

  /** Take up what the browser has kept, from an earlier visit or another tab. */
  restore() {
    this.#reset();
    this.#saved.clear();
    try {
      const { edits = [], saved } = JSON.parse(localStorage.getItem(STORAGE_KEY)) ?? {};
      for (const edit of edits) {
        this.#run(edit);
        if (this.length === saved) this.#noteSaved();
      }
    } catch {
      this.isKept = false;
    }
  }

  #run(edit) {
    const stored = DOCUMENTS[edit.document];
    const before = stored.record;
    stored.record = EDITS[edit.kind](before, edit, stored.summary.text);
    this.#done.push({ edit, stored, before, after: stored.record });
  }

  #reset() {
    for (const { stored } of this.#done) stored.record = stored.original;
    [this.#done, this.#undone] = [[], []];
  }

  #noteSaved() {
    this.#saved = new Map(this.#done.map(({ stored }) => [stored, stored.record]));
    this.#lastSaved = this.#done.at(-1);
  }

  #store() {
    const edits = this.#done.map(({ edit }) => edit);
    const saved = this.#done.indexOf(this.#lastSaved) + 1;
    try {
      if (edits.length) localStorage.setItem(STORAGE_KEY, JSON.stringify({ edits, saved }));
      else localStorage.removeItem(STORAGE_KEY);
      this.isKept = true;
    } catch {
      this.isKept = false;
    }
  }
}
