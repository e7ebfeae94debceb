"""A league's website. `static_site` writes its pages to a folder, and `live` serves them."""
