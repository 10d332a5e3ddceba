"""The task `coref`: coarse-to-fine coreference of whole noun phrases, as in SpanBERT."""
