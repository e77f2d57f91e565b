"""A result's scores in a few words, for the terminal and the pins."""

from forewave.result import Result


def scores(result: Result) -> list[str]:
    parts = [] if result.r2 is None else [f"r² {result.r2:.4f}"]
    if held := result.held_out:
        parts.append(f"hold-out RMSE {held.rmse:.4g}, MAE {held.mae:.4g}")
    return parts
