// A review goes through the open document's relations from the least sure, then asks what is missing.

class Review {
  isOn = false;
  #app;
  #last = null; // the key of the queue's relation that was last selected
  #tab;

  constructor(app) {
    this.#app = app;
  }

  /** What the slider, the legend and the search let through, without what a person added. */
  get #queue() {
    const listed = this.#app.found.relations.filter(({ review }) => review !== "added");
    return listed.sort((a, b) => (a.score ?? 1) - (b.score ?? 1));
  }

  get progress() {
    const queue = this.#queue;
    return { done: queue.filter(({ review }) => review).length, total: queue.length };
  }

  toggle() {
    const app = this.#app;
    this.isOn = !this.isOn;
    app.relationTable.sortBy(this.isOn ? "Score" : null);
    byId("panes").classList.toggle("reviewing", this.isOn);
    if (this.isOn) this.#tab = app.panes.tab;
    app.panes.showTab(this.isOn ? "text" : this.#tab);
    if (this.isOn) this.begin();
    else app.pick();
  }

  begin() {
    this.#last = null;
    this.advance();
  }

  /** Go to the next relation that has no verdict. */
  advance() {
    const queue = this.#queue;
    this.#show(queue.slice(this.#placeIn(queue) + 1).find(({ review }) => !review));
  }

  /** Past the last relation, nothing is selected, and from there the skipped ones come again. */
  step(by) {
    const queue = this.#queue;
    const at = this.#placeIn(queue);
    if (at < 0 && by > 0) this.#show(queue.find(({ review }) => !review));
    else this.#show(at < 0 ? queue.at(-1) : queue[Math.max(0, at + by)]);
  }

  /** Remember the place, so that the review goes on from it after a correction. */
  follow(relation) {
    if (relation && relation.review !== "added") this.#last = relation.key;
  }

  #placeIn(queue) {
    return queue.findIndex(({ key }) => key === this.#last);
  }

  #show(relation = null) {
    if (!relation) this.#last = null;
    this.#app.pick({ relation });
  }
}
