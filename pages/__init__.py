"""The screens. Each module has a `show(visit)`, and a line in `pages.ui.navigation`."""
