// What the slider, the legend and the search let through.

class Filter {
  minScore = 0;
  hiddenLabels = new Set();
  pattern = null;

  #passes = ({ score }) => score === null || !this.minScore || score >= this.minScore;
  #typeShown = ({ label }) => !this.hiddenLabels.has(label);

  keepsMention = (mention) => this.#passes(mention) && this.#typeShown(mention.entity);

  keepsRelation = (relation) =>
    (this.#passes(relation) || isConfirmed(relation)) &&
    this.#typeShown(relation.head) &&
    this.#typeShown(relation.tail);

  detailsOf = ({ details }) => details.filter((d) => this.#passes(d) && this.#typeShown(d.entity));

  keepsEntity = (entity) =>
    this.#typeShown(entity) &&
    (!entity.mentions.length ||
      entity.mentions.some(this.#passes) ||
      entity.relations.some(this.keepsRelation));

  #finds = (string) => !this.pattern || this.pattern.test(string);

  findsEntity = ({ name, aliases, label }) =>
    this.#finds(name) || aliases.some(this.#finds) || (isOwnType(label) && this.#finds(label));

  /** The entities and relations that are kept and found. */
  apply(doc) {
    const found = new Set(doc.entities.filter(this.findsEntity));
    const findsRelation = (relation) =>
      found.has(relation.head) ||
      found.has(relation.tail) ||
      this.#finds(relation.label) ||
      this.detailsOf(relation).some(({ name, entity }) => found.has(entity) || this.#finds(name));
    return {
      entities: [...found].filter(this.keepsEntity),
      relations: doc.relations.filter(findsRelation).filter(this.keepsRelation),
    };
  }
}
