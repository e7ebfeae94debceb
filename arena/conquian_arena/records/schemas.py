"""Checks on values that come from files, and their errors in plain words.

The schemas are pydantic-core's. It reports an error as a location and a kind, as pydantic does,
and takes a fifth of the time to import.
"""

import json
from collections.abc import Callable, Mapping
from typing import Any

from pydantic_core import CoreSchema, ErrorDetails, SchemaValidator, ValidationError, core_schema

LARGEST = 2**63 - 1  # that SQLite stores


class Invalid(Exception):
    """The first value that did not fit its schema."""

    def __init__(self, error: ErrorDetails) -> None:
        self.location = error["loc"]  # the keys and indexes that lead to the value
        self._error = error

    def sentence(self, subject: str) -> str:
        """What is wrong, with `subject` as the value's name."""
        context, found = self._error.get("ctx", {}), _quoted(self._error["input"])
        match self._error["type"]:
            case "missing":
                return f"{subject} is missing."
            case "expected":
                return f"{subject} must be {context['wanted']}, not {found}."
            case "dict_type":
                return f"{subject} must be an object, not {found}."
            case "tuple_type":
                return f"{subject} must be a list, not {found}."
            case "too_short" | "too_long":
                length = context.get("min_length") or context["max_length"]
                return f"{subject} must have {length} items, not {len(self._error['input'])}."
        reason = str(context.get("error", self._error["msg"]))[:300]
        return f"{subject}: {reason}{'' if reason.endswith(('.', '?')) else '.'}"


def validate(validator: SchemaValidator, value: object) -> Any:
    """What the schema makes of `value`. Raises Invalid."""
    try:
        return validator.validate_python(value)
    except ValidationError as error:
        raise Invalid(error.errors(include_url=False)[0]) from None


def expected(wanted: str, schema: CoreSchema) -> CoreSchema:
    """`schema`, with every refusal worded as "… must be `wanted`"."""
    return core_schema.custom_error_schema(
        schema, "expected", custom_error_message="{wanted}", custom_error_context={"wanted": wanted}
    )


def parsed(parse: Callable[[Any], object], schema: CoreSchema | None = None) -> CoreSchema:
    """What `parse` makes of a value that fits `schema`. Its ValueError gives the reason."""
    return core_schema.no_info_after_validator_function(parse, schema or core_schema.any_schema())


def record(make: Callable[..., object], **fields: CoreSchema) -> CoreSchema:
    """An object whose `fields` are passed to `make` by name. Other fields are ignored."""
    typed = {key: core_schema.typed_dict_field(schema) for key, schema in fields.items()}
    return parsed(lambda values: make(**values), core_schema.typed_dict_schema(typed))


def items(schema: CoreSchema, length: int | None = None) -> CoreSchema:
    """A list, as a tuple."""
    return core_schema.tuple_schema(
        [schema], variadic_item_index=0, min_length=length, max_length=length, fail_fast=True
    )


def optional(schema: CoreSchema) -> CoreSchema:
    """None where the value is null or left out."""
    return core_schema.with_default_schema(core_schema.nullable_schema(schema), default=None)


def whole_number(most: int = LARGEST) -> CoreSchema:
    """1.0 counts as 1, since pandas writes it so in a column that has a null."""
    number = core_schema.union_schema(
        [core_schema.int_schema(strict=True), core_schema.float_schema(strict=True)]
    )
    wanted = "a whole number" + (f" from 0 to {most}" if most < LARGEST else ", 0 or more")
    return expected(
        wanted, core_schema.chain_schema([number, core_schema.int_schema(ge=0, le=most)])
    )


# Not str_schema, which refuses the lone surrogates that a bot may have printed.
TEXT = expected("text in quotes", core_schema.is_instance_schema(str))


def _quoted(value: object) -> str:
    if isinstance(value, Mapping):
        return "an object"
    try:
        text = json.dumps(value, default=str)
    except (ValueError, RecursionError):
        return "a value so large"
    return text if len(text) <= 40 else f"{text[:40]}…"
