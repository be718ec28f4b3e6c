"""YAML in, validated models out, and one line that says what to fix when that fails."""

import re
from pathlib import Path
from typing import Annotated, Any, TypeVar

import yaml
from pydantic import BaseModel, ConfigDict, StringConstraints, ValidationError, model_validator

from topotrial.errors import UserError, suggest

#: Names become parts of paths and shell commands. Free text belongs in titles.
Name = Annotated[str, StringConstraints(pattern=r"^[A-Za-z0-9][A-Za-z0-9_.+-]*$", max_length=64)]


class Settings(BaseModel):
    """A frozen model that refuses unknown keys and suggests the right one."""

    model_config = ConfigDict(
        extra="forbid", frozen=True, allow_inf_nan=False, coerce_numbers_to_str=True, defer_build=True
    )

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, given: Any) -> Any:
        for key in given if isinstance(given, dict) else ():
            if key not in cls.model_fields:
                raise ValueError(f"unknown key {key!r}. {suggest(str(key), cls.model_fields)}")
        return given


Model = TypeVar("Model", bound=BaseModel)


def validate(model: type[Model], content: Any, source: Path | str) -> Model:
    """Build ``model`` from ``content``, or raise a one-line error that names ``source`` and the key."""
    try:
        return model.model_validate(content)
    except ValidationError as error:
        raise UserError(f"{source}: {describe(error)}") from None


def describe(error: ValidationError) -> str:
    first = error.errors()[0]
    if first["type"] == "value_error":
        problem = str(first["ctx"]["error"])
    elif first["type"] == "missing":
        problem = "this key is required; add it."
    elif first["type"] == "string_pattern_mismatch":
        problem = f"{first['input']!r} is not a usable name; use letters, digits and _ . + - only."
    else:
        problem = f"{first['msg'].replace('Input should', 'should')}, not {first['input']!r}."
    key = ".".join(str(part) for part in first["loc"])
    return f"{key}: {problem}" if key else problem


class _UniqueKeyLoader(yaml.SafeLoader):
    """PyYAML keeps the last of two equal keys, which would silently drop a setting."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        seen = set()
        for key, _ in node.value:
            if isinstance(key, yaml.ScalarNode):
                if key.value in seen:
                    raise yaml.MarkedYAMLError(None, None, f"{key.value!r} is set twice", key.start_mark)
                seen.add(key.value)
        return super().construct_mapping(node, deep)


# PyYAML follows YAML 1.1, in which 1e-4 is text.
_UniqueKeyLoader.add_implicit_resolver(
    "tag:yaml.org,2002:float", re.compile(r"^[-+]?[0-9.]*[0-9][eE][-+][0-9]+$"), "-+.0123456789"
)


def read_yaml(path: Path) -> dict[str, Any]:
    try:
        content = yaml.load(path.read_bytes(), _UniqueKeyLoader)
    except OSError as error:
        raise UserError(f"{path}: {error.strerror}. Check the path.") from None
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        raise UserError(
            f"{path}{line}: {error.problem}. Use plain spaces (no tabs or no-break spaces), set each"
            " key once, and put paths and text with : or # in single quotes."
        ) from None
    except yaml.YAMLError:
        raise UserError(f"{path}: this is not UTF-8 or UTF-16 text. Save it as UTF-8.") from None
    if not isinstance(content, dict):
        raise UserError(f"{path}: expected lines of 'key: value', found {content!r:.40}.")
    return content


def key_values(pairs: list[str], source: str) -> dict[str, Any]:
    """Settings from a command line.

    >>> key_values(["limit=20", "label_names=*_mask", "no_data=[255, 255, 255]"], "--set")
    {'limit': '20', 'label_names': '*_mask', 'no_data': [255, 255, 255]}
    """
    settings: dict[str, Any] = {}
    for pair in pairs:
        key, equals, value = pair.partition("=")
        if not equals:
            raise UserError(f"{source} {pair}: write KEY=VALUE.")
        is_list = value.startswith("[") and value.endswith("]")
        settings[key] = [_list_item(item.strip()) for item in value[1:-1].split(",")] if is_list else value
    return settings


def _list_item(text: str) -> int | str:
    return int(text) if text.isdecimal() else text
