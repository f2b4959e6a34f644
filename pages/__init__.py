"""The screens. Each module has a `show(state)`, and a line in `pages.ui.navigation`."""
