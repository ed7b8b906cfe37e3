"""The MCP server: the engine's use cases as tools for agents."""
