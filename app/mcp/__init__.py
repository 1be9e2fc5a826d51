"""The MCP server, through which an agent uses aitboard. Only `aitboard mcp` loads it."""
