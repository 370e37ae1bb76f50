"""One function a chart: tables in, Altair chart out."""
