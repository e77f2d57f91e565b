"""The side panel: the forms that come from the option declarations, and the read-outs."""
