class NotFound(Exception):
    """The container is gone."""
