"""Methods and starts that other packages register as entry points.

An entry point is a function of the text after the colon in NAME:ARGUMENT, or of None.
"""

from importlib.metadata import entry_points

METHOD_PLUGINS, START_PLUGINS = "lr_bundle.methods", "lr_bundle.starts"


def plugin_names(group: str) -> list[str]:
    return sorted(entry_points(group=group).names)


def load_plugin(group: str, text: str) -> object | None:
    name, _, argument = text.partition(":")
    for point in entry_points(group=group, name=name):
        made: object = point.load()(argument or None)
        return made
    return None
