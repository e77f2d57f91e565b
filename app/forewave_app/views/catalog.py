"""The procedures in the order of the window's switch, and all their views. It imports no Qt."""

from forewave_app.views import forecast_pages, modes_page, repair_page, system_page

PAGES = {
    "predict": forecast_pages.AR,
    "arma": forecast_pages.ARMA,
    "auto": forecast_pages.AUTO,
    "system": system_page.SYSTEM,
    "modes": modes_page.PAGE,
    "fir": system_page.FIR,
    "repair": repair_page.PAGE,
}
VIEWS = {key: entry for page in PAGES.values() for key, entry in page.views.items()}
