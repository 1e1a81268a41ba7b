"""Ways to guess links between resources."""

from kgcomplete.methods.entry import TaskEntry

ENTRY = TaskEntry(
    task=f"{__name__}.task:Links",
    methods={
        "paths": f"{__name__}.paths:Paths",
        "embedding": f"{__name__}.embedding:Embedding",
        "constants": f"{__name__}.constants:Constants",
        "context": f"{__name__}.context:Context",
        "encoder": f"{__name__}.encoder:LinkEncoder",
    },
)
