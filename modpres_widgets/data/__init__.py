"""Reading files, matching ids, the input report and the example."""
