"""The verdict on a setting, and the report that presents it."""
