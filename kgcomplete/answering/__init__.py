"""Questions put to the stored models: what is likely, and why."""
