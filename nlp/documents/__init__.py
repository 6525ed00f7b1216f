"""A community's own documents: read from folders and sites, cut into passages, searched and quoted."""
