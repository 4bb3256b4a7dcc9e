- id: migrate-check
  name: migrate check
  description: Fail if an old API is used.
  entry: migrate check
  language: python
  types: [text]
  # Names are resolved against the whole repository, so one process is quicker than several.
  require_serial: true

- id: migrate-fix
  name: migrate check --fix
  description: Move uses of an old API to its replacement, and fail if any was found.
  entry: migrate check --fix
  language: python
  types: [text]
  require_serial: true
