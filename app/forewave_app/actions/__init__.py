"""What the menus and the toolbar do: plain functions of the window."""
