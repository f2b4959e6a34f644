"""Making a bundle from a dataset, and applying one to whole tables. `core/bundle/` reads them."""
