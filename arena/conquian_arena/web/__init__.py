"""A league's website. `site` writes the pages of `pages` to a folder, and `server` serves them."""
