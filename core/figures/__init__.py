"""Engine results as things to look at: Plotly figures as plain dictionaries, and escaped HTML."""
