"""Learns to guess: trials that hide facts, a combiner of the methods, and the chance that each guess is true."""
