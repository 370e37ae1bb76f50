"""What Vega really draws for a figure, read from its scene graph."""

import vl_convert


def live_spec(figure, width=None, **signals):
    """The figure as a page shows it: named data sets, signals, and a width that is given."""
    spec = figure.spec() | {"datasets": figure.datasets(), "width": width or figure.max_width}
    for param in spec["params"]:
        if param["name"] in figure.signals | signals:
            param["value"] = (figure.signals | signals)[param["name"]]
    return spec


def marks(spec, kind):
    """The visible items of the chart's own marks of a kind: not those of axes and legends."""
    (root,) = vl_convert.vegalite_to_scenegraph(spec)["scenegraph"]["items"]
    return [
        item
        for mark in root["items"]
        if mark["role"] == "mark" and mark["marktype"] == kind and "brush" not in mark["name"]
        for item in mark["items"]
        if item.get("opacity", 1) > 0
    ]


def paper_marks(figure, kind, **options):
    return marks(figure.to_altair(**options).to_dict(validate=False), kind)


def texts(figure, **options):
    return [str(item["text"]) for item in paper_marks(figure, "text", **options)]
