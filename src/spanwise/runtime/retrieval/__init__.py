"""Which passages to read for a question: a full-text index, in a file or in memory."""
