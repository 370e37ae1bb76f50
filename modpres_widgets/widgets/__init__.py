"""The shared state and the anywidget classes."""
