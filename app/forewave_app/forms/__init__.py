"""Controls that are made from option declarations."""
