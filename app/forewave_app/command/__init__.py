"""The subcommands. They import no Qt unless they are asked for a picture."""
