"""The app: one process that serves the pages, the JSON API and the pictures."""
