// The state of the page: the open document, the filter and the selection. All views follow it.

class App {
  filter = new Filter();
  panes = new Panes();
  picker = new Picker();
  editor = new Editor(this);
  review = new Review(this);
  text = new TextView((mention) =>
    mention ? this.pickEntity(mention.entity, mention) : this.pick(),
  );
  graph = new GraphView({
    onEntity: (entity) => this.pickEntity(entity),
    // An edge with two arrows stands for two relations, which further clicks go through.
    onRelations: (group) => this.pickRelation(group[group.indexOf(this.relation) + 1] ?? group[0]),
    onNothing: () => this.pick(),
  });
  entityTable = new Table(byId("entities-pane"), (entity) => this.pickEntity(entity));
  relationTable = new Table(byId("relations-pane"), (relation) => this.pickRelation(relation));
  documentTable = new Table(byId("documents-pane"), (stored) => this.open(stored), 48);

  query = "";
  entity = null;
  relation = null;
  places = []; // the spans that "next" and "previous" go through
  current = null;
  span = null; // the words that the user has selected in the text
  outside = null; // what the page around the frame has marked

  constructor() {
    bindControls(this);
    byId("documents-pane").hidden = DOCUMENTS.length < 2;
    if (DOCUMENTS.length > 1 && innerWidth > 1000)
      byId("search").placeholder = "Search all documents";
    this.documentTable.setColumns(documentColumns(this.filter));
    this.documentTable.setRows(DOCUMENTS, DOCUMENTS.length, "");
    this.open(DOCUMENTS[0]);
    listenToHost(this);
    const { history } = this.editor;
    drawHistory(history);
    if (history.length)
      notify(`Restored ${counted(history.length, "correction")} from this browser`);
  }

  open(stored) {
    this.stored = stored;
    this.#load();
    const title = DOCUMENTS.length > 1 ? stored.title : (stored.summary.id ?? "spanwise");
    document.title = printable(title);
    byId("title").replaceChildren(...breakable(title));
    this.outside = { spans: [], label: "" };
    this.text.open(this.doc);
    this.documentTable.select(stored);
    this.#startAfresh();
    if (this.review.isOn && !this.matches.length) this.review.begin();
  }

  /** Show a document as it now stands. `focus` has the keys to select, and a `place` to go to. */
  refresh(focus, stored = this.stored) {
    if (stored !== this.stored) this.open(stored);
    this.#load();
    this.text.update(this.doc);
    this.found = this.filter.apply(this.doc);
    this.entity = withKey(this.doc.entities, focus.entity) ?? null;
    this.relation = withKey(this.doc.relations, focus.relation) ?? null;
    this.#update({ corrected: true });
    const next = this.places.find(({ start }) => start >= (focus.place?.start ?? 0));
    this.#goTo(this.lit.size ? (next ?? this.places.at(-1)) : null);
    this.documentTable.draw();
    drawHistory(this.editor.history);
  }

  #load() {
    const doc = (this.doc = this.stored.open());
    const unscored = ({ score }) => score === null;
    this.picker.close();
    byId("threshold").hidden = doc.mentions.every(unscored) && doc.relations.every(unscored);
    byId("graph-key").hidden = doc.relations.every(unscored);
    this.panes.arrange(doc);
    drawLegend(doc, this.filter.hiddenLabels, () => this.#refilter());
    this.entityTable.setColumns(entityColumns(doc, this.filter));
    this.relationTable.setColumns(relationColumns(doc, this.filter));
  }

  followSelection() {
    const span = EDITABLE && !this.picker.isOpen ? this.text.selectedSpan() : this.span;
    if (span === this.span || (span && this.span && sameSpan(span, this.span))) return;
    this.span = span;
    drawStatus(this);
    drawActions(this);
  }

  /** Returns whether the query is a new one. */
  searchFor(query) {
    if (query === this.query) return false;
    this.query = query;
    const pattern = (this.filter.pattern = patternOf(query));
    const found = pattern ? DOCUMENTS.filter((stored) => stored.matches(pattern)) : DOCUMENTS;
    this.documentTable.setRows(found, DOCUMENTS.length, "No document matches.");
    if (found.length && !found.includes(this.stored)) {
      this.open(found[0]);
    } else {
      this.documentTable.select(this.stored);
      this.#startAfresh();
    }
    return true;
  }

  markFromOutside(spans, label) {
    this.outside = { spans, label };
    this.pick();
    this.#goTo(spans[0]);
  }

  setMinScore(score) {
    this.filter.minScore = score;
    byId("score-value").textContent = score.toFixed(2);
    this.#refilter();
  }

  pickEntity(entity, mention) {
    if (!this.picker.offer(entity, mention)) this.pick({ entity, place: mention });
  }

  /** A selected entity stays if it takes part, so that its relations can be read in turn. */
  pickRelation(relation) {
    const entity = relation.members.has(this.entity) ? this.entity : null;
    this.pick({ entity, relation });
  }

  pick({ entity = null, relation = null, place } = {}) {
    this.picker.close();
    this.entity = entity;
    this.relation = relation;
    this.#update();
    this.#goTo(entity || relation ? (place ?? this.places[0]) : null);
  }

  clear() {
    if (this.span) this.#goTo(this.current, { scroll: false });
    else if (this.entity || this.relation) this.pick();
    else if (!this.searchFor((byId("search").value = "")) && this.review.isOn) this.review.toggle();
  }

  /** Whether "next" goes on from a document's last match to the next document that has one. */
  get stepsAcross() {
    return this.noun === "match" && this.documentTable.length > 1;
  }

  step(by) {
    const at = this.places.indexOf(this.current);
    if (this.stepsAcross && (!this.places.length || (at >= 0 && !this.places[at + by]))) {
      this.open(this.documentTable.neighbour(by, { around: true }));
      if (by < 0 && this.matches.length) this.#goTo(this.matches.at(-1));
      return;
    }
    const to = at < 0 ? Math.min(0, by) : (at + by) % this.places.length;
    this.#goTo(this.places.at(to));
  }

  /** Go to the neighbouring mention, of whatever entity. */
  walk(by) {
    const mentions = this.doc.mentions.filter(this.filter.keepsMention);
    const at = mentions.indexOf(this.current);
    const mention = at < 0 ? this.text.firstMentionInSight() : mentions[at + by];
    if (mention) this.pickEntity(mention.entity, mention);
  }

  #startAfresh() {
    this.entity = this.relation = null;
    this.matches = this.filter.pattern ? matchesOf(this.filter.pattern, this.doc.text) : [];
    this.found = this.filter.apply(this.doc);
    this.#update();
    this.#goTo(this.matches[0]);
  }

  #refilter() {
    if (this.entity && !this.filter.keepsEntity(this.entity)) this.entity = null;
    if (this.relation && !this.filter.keepsRelation(this.relation)) this.relation = null;
    this.found = this.filter.apply(this.doc);
    this.#update();
    this.#goTo(this.places.includes(this.current) ? this.current : null, { scroll: false });
  }

  #update({ corrected = false } = {}) {
    const { doc, filter, entity, relation, found } = this;
    const relations = entity ? entity.relations.filter(filter.keepsRelation) : found.relations;
    const none = entity ? "This entity has no relation to show." : "No relation matches.";
    const noEntity = doc.entities.length ? "No entity matches." : "No entities were found.";
    this.entityTable.setRows(found.entities, doc.entities.length, noEntity, corrected);
    this.entityTable.select(entity);
    this.relationTable.setRows(relations, doc.relations.length, none, corrected);
    this.relationTable.select(relation);
    this.#updateGraph(relations, corrected);
    this.#findPlaces(relations);
    this.review.follow(relation);
  }

  /** A graph that fits keeps its layout. A larger one is redrawn around what the table lists. */
  #updateGraph(inTable, corrected) {
    const { doc, filter, entity, relation, graph } = this;
    const kept = (each) => each === relation || (filter.keepsRelation(each) && !isRejected(each));
    const listed = inTable.filter(kept);
    const narrowed = Boolean(entity || filter.pattern);
    let [drawn, stressed] = [doc.relations, narrowed ? listed : null];
    if (!fitsGraph(doc.relations)) {
      drawn = chooseRelations(listed);
      if (relation && !drawn.includes(relation)) drawn = chooseRelations(listed, relation);
      stressed = null;
    }
    if (relation && !entity) stressed = [relation];
    const shown = drawn.filter(kept);
    const entities = counted(endsOf(shown).size, "entity", "entities");
    byId("graph-pane").querySelector(".count").textContent = `${entities} with relations`;
    byId("graph-note").hidden = fitsGraph(doc.relations);
    byId("graph-note").textContent = graphNote(
      shown,
      listed,
      entity ? " of this entity" : filter.pattern ? " found" : "",
    );
    graph.draw(drawn, corrected);
    graph.show({ kept, stressed: stressed && new Set(stressed), entity, relation });
  }

  #findPlaces(listed) {
    const { entity, relation } = this;
    const details = relation ? this.filter.detailsOf(relation).map((each) => each.entity) : [];
    this.lit = new Set(
      relation ? [relation.head, relation.tail, ...details] : entity ? [entity] : [],
    );
    // An entity of a merged graph has no mentions, so its relations' evidence stands in.
    const cited = relation ? [relation] : entity && !entity.mentions.length ? listed : [];
    const spans = cited.flatMap(({ evidence }) => evidence);
    this.evidence = [...new Map(spans.map((s) => [`${s.start} ${s.end}`, s])).values()];
    this.evidence.sort(inTextOrder);
    const mentions = [...this.lit]
      .flatMap((each) => each.mentions)
      .filter(this.filter.keepsMention);
    if (this.evidence.length) [this.noun, this.places] = ["evidence", this.evidence];
    else if (this.lit.size) [this.noun, this.places] = ["mention", mentions.sort(inTextOrder)];
    else if (this.filter.pattern) [this.noun, this.places] = ["match", this.matches];
    else [this.noun, this.places] = ["place", this.outside.spans];
  }

  #goTo(place, { scroll = true } = {}) {
    const { lit, evidence, matches, places } = this;
    const current = (this.current = place ?? null);
    const [keeps, outside] = [this.filter.keepsMention, this.outside.spans];
    this.span = null;
    this.text.show({ keeps, lit, evidence, outside, matches, places, current });
    drawStatus(this);
    drawActions(this);
    if (current && scroll) this.text.reveal();
  }
}

if (DOCUMENTS.length) {
  byId("notice").hidden = true;
  byId("app").hidden = false;
  new App();
} else {
  byId("notice").textContent = "There are no documents to show.";
}
