"""The window and the command. No mathematics lives here."""
