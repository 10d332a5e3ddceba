"""The `spanwise` command: parse, call a public function, print."""
