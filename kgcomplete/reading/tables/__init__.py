"""Tables of triples and of records. `kinds` tells which a source is."""
