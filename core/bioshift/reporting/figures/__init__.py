"""DataFrames to Plotly figures."""
