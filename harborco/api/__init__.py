"""What `import harborco` offers."""
