"""Finding the blocks of a model that comes without any."""
