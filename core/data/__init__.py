"""From the analyst's files to a split Dataset."""
