"""The server for an assistant, over the Model Context Protocol."""

from likewise.assistant.tools import create_server

__all__ = ["create_server"]
