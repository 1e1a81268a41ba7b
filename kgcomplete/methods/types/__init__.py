"""Ways to guess the classes of a thing."""

METHODS = {
    "spaces": f"{__name__}.spaces:Spaces",
    "linear": f"{__name__}.linear:Linear",
    "neighbours": f"{__name__}.neighbours:Neighbours",
    "cues": f"{__name__}.cues:Cues",
    "companions": f"{__name__}.companions:Companions",
    "relatives": f"{__name__}.relatives:Relatives",
    "mentions": f"{__name__}.mentions:Mentions",
    "hierarchy": f"{__name__}.hierarchy:Hierarchy",
    "encoder": f"{__name__}.encoder:Encoder",
}
OPTIONAL = ("encoder",)  # It downloads a model.
SLOW = ("spaces",)  # It takes as long as all the others together.
