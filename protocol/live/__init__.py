"""The real client and server, on asyncio."""
