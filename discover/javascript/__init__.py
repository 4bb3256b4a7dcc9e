"""JavaScript and TypeScript: scopes, both module systems, components, and the dynamic forms."""
