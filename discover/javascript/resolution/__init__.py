"""Which file a specifier leads to, by Node's and TypeScript's rules. Only settings are read here, and never code."""
