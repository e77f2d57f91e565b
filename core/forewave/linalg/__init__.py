"""Array mathematics: the lagged factorisation, roots and recursions."""
