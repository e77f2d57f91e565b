"""Generate Signal: data from formulas."""
