"""Wikipedia as it is distributed: XML dumps, wikitext and WikiExtractor's output."""
