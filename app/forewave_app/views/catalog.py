"""The procedures in the order of the window's switch, and all their views. It imports no Qt."""

from forewave_app.views import forecast_pages

PAGES = {
    "predict": forecast_pages.AR,
    "arma": forecast_pages.ARMA,
    "auto": forecast_pages.AUTO,
    "fir": forecast_pages.FIR,
}
VIEWS = {key: entry for page in PAGES.values() for key, entry in page.views.items()}
