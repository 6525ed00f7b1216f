"""YAML within limits. Every value is read as text, so an intent called `yes` or `no` keeps its name."""

from typing import Any

from nlp import InputError
from nlp.faq.decoding import MAX_BYTES, MAX_DEPTH, too_deep

MAX_VALUES = 1_000_000


def load_yaml(text: str, name: str) -> Any:
    import yaml

    loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
    try:
        _check_size(yaml.parse(text, loader), name)
        return yaml.load(text, loader)
    except yaml.MarkedYAMLError as error:
        number = error.problem_mark.line if error.problem_mark else 0
        line = "".join(text.split("\n")[number : number + 1])
        cause = "indent with spaces, not tabs" if line.lstrip(" ").startswith("\t") else error.problem
        raise InputError(f"{name}, line {number + 1}: not valid YAML: {cause}.") from None
    except yaml.YAMLError as error:
        raise InputError(f"{name} is not valid YAML: {str(error).splitlines()[0]}.") from None


def _check_size(events: Any, name: str) -> None:
    """Before anything is built. An alias counts as all that it stands for: a few lines of them can mean gigabytes."""
    import yaml

    values = characters = 0
    anchors: dict[str | None, tuple[int, int]] = {}
    opened: list[tuple[str | None, int, int]] = []
    for event in events:
        if isinstance(event, yaml.CollectionStartEvent):
            opened.append((event.anchor, values, characters))
            values += 1
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, values_before, characters_before = opened.pop()
            anchors[anchor] = values - values_before, characters - characters_before
        elif isinstance(event, (yaml.ScalarEvent, yaml.AliasEvent)):
            if isinstance(event, yaml.ScalarEvent):
                anchors[event.anchor] = 1, len(event.value)
            more_values, more_characters = anchors.get(event.anchor, (1, 0))
            values, characters = values + more_values, characters + more_characters
        if len(opened) > MAX_DEPTH:
            raise too_deep(name)
        if values > MAX_VALUES or characters > MAX_BYTES:
            raise InputError(
                f"{name}, with its aliases written out, is over the limit of {MAX_VALUES:,} values "
                f"or {MAX_BYTES // 1_000_000} MB."
            )
