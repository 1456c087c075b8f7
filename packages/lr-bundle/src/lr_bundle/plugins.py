"""Methods, starts and η rules that other packages register as entry points.

An entry point is a function of the text after the colon in NAME:ARGUMENT, or of None.
"""

from importlib.metadata import entry_points

from lr_instances import InputError

METHOD_PLUGINS, START_PLUGINS, ETA_PLUGINS = "lr_bundle.methods", "lr_bundle.starts", "lr_bundle.eta_rules"


_OURS = {"gnn": "lr-gnn", "knn": "lr-gnn"} | dict.fromkeys(["bundlenet", "bundlenet-alone", "learned"], "lr-bundlenet")


def plugin_names(group: str) -> list[str]:
    return sorted(entry_points(group=group).names)


def load_plugin(group: str, text: str) -> object | None:
    name, _, argument = text.partition(":")
    for point in entry_points(group=group, name=name):
        made: object = point.load()(argument or None)
        return made
    if name in _OURS:
        raise InputError(f"{name} needs the package {_OURS[name]}, which `uv sync` installs in the workspace")
    return None
