"""Users' code, from their files and modules. No game imports this."""
