"""Street maps of towns that do not exist, for the same builder as real ones."""
