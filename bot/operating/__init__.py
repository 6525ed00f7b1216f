"""Setting a bot up, checking it, and keeping its data safe."""
