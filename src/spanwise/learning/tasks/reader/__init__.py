"""The Pre-trained Machine Reader: every task as a query against a text (Xu et al.)."""
