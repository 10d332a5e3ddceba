"""The task `qa`: the start/end head, CorefBERT's head for Quoref, and TASE."""
