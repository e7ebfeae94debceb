"""What every page and server shares: templates, styles, the replay, and serving over HTTP."""
