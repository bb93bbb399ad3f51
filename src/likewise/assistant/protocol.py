"""The MCP server: it refuses unknown arguments, answers in JSON, and reports progress."""

import asyncio
import functools
import json
from collections.abc import Callable
from contextvars import ContextVar
from typing import Any

from mcp.server.mcpserver import Context, MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import CallToolResult, InputRequiredResult, Tool, ToolAnnotations

from likewise import LikewiseError
from likewise.common.messages import displayed

PROGRESS_SECONDS = 1.0
#: What the running call is doing. Its thread writes the one item, and the event loop reads it.
_doing: ContextVar[list[str]] = ContextVar("doing")


def report(stage: str, done: int, total: int) -> None:
    """The `Progress` of the call that this thread serves."""
    _doing.get([""])[0] = f"{stage}: {done:,} of {total:,}"


class ToolServer(MCPServer):
    def offer(self, method: Callable[..., object], *, only_reads: bool) -> None:
        """It answers in JSON, and its errors reach the assistant in their own words."""

        @functools.wraps(method)
        def run(**arguments: object) -> object:
            try:
                answer = method(**arguments)
            except LikewiseError as error:
                raise ToolError(displayed(error)) from error
            if isinstance(answer, dict):
                return displayed(json.dumps(answer, ensure_ascii=False))
            return answer

        hints = ToolAnnotations(
            title=method.__name__.replace("_", " ").capitalize(),
            read_only_hint=only_reads,
            idempotent_hint=only_reads,
            destructive_hint=False,
            open_world_hint=False,
        )
        self.add_tool(run, annotations=hints, structured_output=False)

    async def list_tools(self) -> list[Tool]:
        for tool in (tools := await super().list_tools()):
            tool.input_schema = tool.input_schema | {"additionalProperties": False}
        return tools

    async def call_tool(
        self, name: str, arguments: dict[str, Any], context: Context[Any, Any] | None = None
    ) -> CallToolResult | InputRequiredResult:
        """The SDK would drop an unknown argument, and with it the answers that it holds."""
        for tool in await self.list_tools():
            known = tool.input_schema["properties"]
            if tool.name == name and (unknown := arguments.keys() - known):
                raise ToolError(
                    f"{name} has no argument {min(unknown)!r}, so nothing was done. "
                    f"It takes: {', '.join(known)}."
                )
        _doing.set(doing := ["Working"])
        call, signs = asyncio.create_task(super().call_tool(name, arguments, context)), 0
        # The figure must rise with each report, so it counts reports and not a stage's steps.
        while context and not (await asyncio.wait([call], timeout=PROGRESS_SECONDS))[0]:
            await context.report_progress(signs := signs + 1, message=doing[0])
        return await call
