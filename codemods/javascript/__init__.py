"""How JavaScript and TypeScript code is rewritten."""
