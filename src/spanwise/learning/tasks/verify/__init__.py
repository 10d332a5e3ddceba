"""The task `verify`: KGAT (Liu et al. 2020), as CorefBERT uses it for FEVER."""
