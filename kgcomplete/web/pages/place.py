"""Where a term that is not in the graph would go."""

from flask import render_template, request

from kgcomplete.model.errors import RequestError
from kgcomplete.web.context import current_kb
from kgcomplete.web.failures import describe_failure
from kgcomplete.web.parameters import flag


def place() -> tuple[str, int]:
    label = request.args.get("label", "")
    if not label.strip():
        return render_template("place.html"), 200
    try:
        suggestion = current_kb().suggest(label, request.args.get("definition", ""), thing=flag(request.args, "thing"))
    except RequestError as error:
        message, status = describe_failure(error)
        return render_template("place.html", message=message), status
    return render_template("place.html", suggestion=suggestion, generation=current_kb().generation), 200
