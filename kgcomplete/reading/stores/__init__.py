"""Other SPARQL stores: a client for them, and their statements as a source."""
