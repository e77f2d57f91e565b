"""The predicted points against the order, as a 3D surface or a colour map."""

from forewave_app.views.surface.view import SurfaceView

__all__ = ["SurfaceView"]
