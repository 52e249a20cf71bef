"""Model files, from a local folder or the Hugging Face hub, and checked before they are used."""

from vaak.hub.cache import CACHE
from vaak.hub.client import Hub, commit_of, refreshing

__all__ = ["CACHE", "Hub", "commit_of", "refreshing"]
