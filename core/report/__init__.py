"""The report that presents a setting and its verdict."""
