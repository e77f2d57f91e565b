"""Which views a procedure's result can be drawn in. It imports no Qt."""

from forewave.errors import ForewaveError
from forewave_app.views.catalog import PAGES


def views_of(procedure: str) -> list[str]:
    """Its main graph first. A page that shows one of another page's views has a result that suits them all."""
    page = PAGES[procedure]
    shown = {page.graph, *page.tabs}
    lent = (view for other in PAGES.values() if shown & other.views.keys() for view in other.views)
    return list(dict.fromkeys([page.graph, *lent]))


def check_view(procedure: str, view: str) -> None:
    if view not in (views := views_of(procedure)):
        raise ForewaveError(f"There is no view {view!r} for {procedure}. The views are {', '.join(views)}.", "view")
