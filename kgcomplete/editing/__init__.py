"""Reviewers' decisions as changes to triples, and those changes as edits to the text of a user's file."""
