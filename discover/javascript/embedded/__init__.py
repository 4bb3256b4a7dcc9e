"""JavaScript inside other text: Vue and Svelte components, and the types in JSDoc comments."""
