"""Teaching a reader from corrected documents and the schema that they were extracted with."""
