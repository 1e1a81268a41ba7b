"""The syntaxes of OWL that are not RDF. Each is parsed into OWL's constructs, and `mapping` makes those triples."""
