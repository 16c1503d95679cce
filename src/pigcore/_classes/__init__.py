"""Finding each student's bot in a folder or a zip, without running any."""
