"""Finding damage, and filling it. Every procedure fills its gaps here."""
