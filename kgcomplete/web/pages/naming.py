"""Reading the names that people type into forms and addresses."""

from kgcomplete.api.search import Found, meaning, meanings, summaries
from kgcomplete.model.errors import RequestError
from kgcomplete.model.terms import Term
from kgcomplete.web.context import current_kb, required

_MOST_CHOICES = 20


class UnclearNameError(RequestError):
    """A name is partial, mistyped or ambiguous."""

    def __init__(self, message: str, field: str, choices: list[Found]) -> None:
        super().__init__(message)
        self.field = field
        self.choices = choices


def asked_term(field: str, is_property: bool = False) -> Term:
    generation = current_kb().generation
    text = required(field)
    try:
        return meaning(generation, text, is_property)
    except RequestError as error:
        terms = meanings(generation, text, is_property)
        message = f"Which do you mean by '{text[:200]}'?" if terms else str(error)
        raise UnclearNameError(message, field, summaries(generation, terms[:_MOST_CHOICES], text)) from None
