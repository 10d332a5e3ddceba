"""The task `glue`: a class or a number for one text or a pair, from BERT's pooled first subword."""
