"""Moving a JavaScript or TypeScript definition to another module."""
