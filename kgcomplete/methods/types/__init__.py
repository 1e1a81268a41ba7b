"""Ways to guess the classes of a thing."""

from kgcomplete.methods.entry import TaskEntry

ENTRY = TaskEntry(
    task=f"{__name__}.task:Types",
    methods={
        "spaces": f"{__name__}.spaces:Spaces",
        "linear": f"{__name__}.linear:Linear",
        "neighbours": f"{__name__}.neighbours:NearestNeighbours",
        "cues": f"{__name__}.cues:Cues",
        "companions": f"{__name__}.companions:Companions",
        "relatives": f"{__name__}.relatives:Relatives",
        "mentions": f"{__name__}.mentions:Mentions",
        "hierarchy": f"{__name__}.hierarchy:Hierarchy",
        "encoder": f"{__name__}.encoder:TypeEncoder",
    },
    slow=("spaces",),  # It takes as long as all the others together.
    properties=lambda settings: settings.type_properties,
)
