"""Ways to guess the parents of a class."""

from kgcomplete.methods.entry import TaskEntry

ENTRY = TaskEntry(
    task=f"{__name__}.task:Subclasses",
    methods={
        "names": f"{__name__}.names:NameMatching",
        "definitions": f"{__name__}.definitions:Definitions",
        "resemblance": f"{__name__}.resemblance:Resemblance",
        "properties": f"{__name__}.properties:Properties",
        "instances": f"{__name__}.instances:Instances",
        "position": f"{__name__}.position:Position",
        "spaces": f"{__name__}.spaces:ClassSpaces",
        "encoder": f"{__name__}.encoder:SubclassEncoder",
    },
    optional=("spaces",),  # It takes several times as long as all the others together.
    properties=lambda settings: settings.hierarchy_properties,
)
