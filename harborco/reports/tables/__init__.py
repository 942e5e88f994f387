"""Writing a report's table as HTML, LaTeX or Markdown, or for the terminal. Each format starts from `TableText`."""
