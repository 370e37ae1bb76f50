"""The shared state and the anywidget classes."""

from modpres_widgets.widgets.quick_import import import_jsonschema

import_jsonschema()
