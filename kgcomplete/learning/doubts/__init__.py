"""Which stated facts are probably wrong: the methods that guess are asked about each as if it were not stated."""
