"""Typst expressions, built as strings in its code mode so that no text needs escaping as markup."""

import json


def call(function: str, /, *positional: object, **named: object) -> str:
    """Named arguments that are None are left out."""
    options = [f"{key.replace('_', '-')}: {_literal(value)}" for key, value in named.items() if value is not None]
    return f"{function}({', '.join([*options, *map(_literal, positional)])})"


def _literal(value: object) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)


def quoted(text: str) -> str:
    return json.dumps("".join(c for c in text if c >= " "), ensure_ascii=False)


def join(*parts: str) -> str:
    return "{[]\n" + "\n".join(filter(None, parts)) + "}"


def array(*items: object) -> str:
    return f"({', '.join(map(str, items))},)"


def pt(length: float) -> str:
    return f"{length:.2f}pt"


def em(length: float) -> str:
    return f"{length:.2f}em"


def at(x: float, y: float, body: str, anchor: str = "left + top") -> str:
    """`body` with its anchor at a point of the container."""
    return call(
        "place", "left + top", call("box", call("place", anchor, body), width="0pt", height="0pt"), dx=pt(x), dy=pt(y)
    )


def lines(*parts: str) -> str:
    return join("\nlinebreak()\n".join(parts))


def picture(width: float, height: float) -> str:
    pixels = '(encoding: "luma8", width: 2, height: 2)'
    return call(
        "image", "bytes((90, 140, 170, 200))", format=pixels, width=pt(width), height=pt(height), fit='"stretch"'
    )
